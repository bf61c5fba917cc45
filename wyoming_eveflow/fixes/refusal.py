"""Why a fix isn't made, and the test for everyday words that names and phrases share."""

from ..asr.lexicon import lexicon

# On the Zipf scale, three times in a million words: "garage" and "kettle", but not "deacon".
_EVERYDAY_ZIPF = 3.5
# The scale's value for a word that was every word.
_CERTAIN_ZIPF = 9
# Words that are said together are about ten times as common as chance would make them.
_TOGETHER_ZIPF = 1
# Two of the thousand commonest words may be a set phrase, such as "hey there", and far commoner.
_COMMONEST_ZIPF = 5.0


class Refused(Exception):
    """`code` is for translation. The words are private, so they stay out of the message."""

    def __init__(self, code: str, heard: str = "", other: str = "") -> None:
        super().__init__(code)
        self.code = code
        self.heard = heard
        #: The name or phrase that the fix would have captured.
        self.other = other

    def to_json(self) -> dict[str, str]:
        return {"code": self.code, "heard": self.heard, "other": self.other}


def is_everyday(said: str, language: str) -> bool:
    """Whether these folded words, in this order, are common in ordinary talk."""
    zipfs = [lexicon(language).zipf(word) for word in said.split()]
    if len(zipfs) == 2 and min(zipfs) >= _COMMONEST_ZIPF:
        return True
    return sum(zipfs) - (len(zipfs) - 1) * (_CERTAIN_ZIPF - _TOGETHER_ZIPF) >= _EVERYDAY_ZIPF
