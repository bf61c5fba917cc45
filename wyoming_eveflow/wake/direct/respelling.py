"""The other ways in which English writes a phrase's sounds.

The keyword model writes what it hears, so it says "raspy" for Rhasspy and "snow boy" for Snowboy.
A cost, in nats, is how much less likely a respelling is to sound like what was typed. The costs
only rank them: the decision is fitted on whatever scores they give.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

_CONSONANT = "[b-df-hj-np-tvxz]"
# A whole run of vowels, and the w or y that may end it.
_ALONE = r"(?<![aeiou])(?:{})(?![aeiou]|[wy](?![aeiou]))"
_SILENT_E = rf"(?:(?<=[aeiouy]{_CONSONANT})|(?<=[aeiouy]{_CONSONANT}{{2}}))e(?=s?\b)"
_SOUNDED = rf"(?!{_SILENT_E})"
_LATER_SYLLABLE = r"(?:(?<=[aeiouy][^aeiou ])|(?<=[aeiouy][^aeiou ]{2}))"


def _vowel(spellings: str) -> str:
    return _SOUNDED + _ALONE.format(spellings)


# What was typed, what the model may write for it ("-" is nothing, "_" a space), and the cost.
_RULES = (
    (r"(?<=.) ", "-", 0.5),
    (r"'", "-", 0),
    (r"\bok\b", "okay o_k", 0),
    (r"\bokay\b", "ok o_k", 0),
    (r"(?<= )r\b", "are", 0),
    (r"(?<= )u\b", "you", 0),
    (r"\btwo\b", "to too", 1),
    (r"\bfour\b", "for", 1),
    # Consonants
    (rf"({_CONSONANT})\1", r"\1", 0.3),
    (rf"(?<=[aeiou])({_CONSONANT})(?!\1)", r"\1\1", 0.7),
    (r"c(?![eiyhk])|ck|(?<!c)k|q|ch(?=[rl])", "c k ck", 0.5),
    (r"(?<=[aeiou])ch(?=[aeiou])", "c k ck", 1.5),
    (r"qu", "kw", 0.5),
    (r"c(?=[eiy])|ss|s(?!h)", "s ss", 0.5),
    (r"s(?=[eiy])", "c", 1),
    (r"(?:ce|se|ss|s)\b", "ce se s 's", 1),
    (r"z+", "s z", 1),
    (r"(?<=[aeiou])s(?![hs])", "z", 1.5),
    (r"ph|f+", "f ph", 0.5),
    (r"x", "ks cks cs", 0.7),
    (r"c?ks", "x", 0.7),
    (r"j", "g dg", 2.5),
    (r"g(?=[eiy])", "j gu", 1.5),
    (r"(?<=[rwgkdbj])h|\bk(?=n)|\bw(?=r)|(?<=m)b\b|(?<=[aeiou])h\b", "-", 0.3),
    (r"(?<=[aeiour])t+(?=[aeiouyl])", "d dd", 1.5),
    (r"(?<=[aeiour])d+(?=[aeiouy])", "t tt", 2),
    (r"(?<=[aou])r(?![aeiouyr])", "-", 2),
    (_SILENT_E, "-", 1.5),
    # Vowels
    (_vowel("ee|ea|ie"), "ee ea ie e i", 1),
    (_vowel("e|i"), "ee ea", 2),
    (_vowel("e|i|y") + r"\B", "e i y", 1.5),
    (_LATER_SYLLABLE + _vowel("ee|ie|ey|y|i") + r"\b", "ee ie ey y i", 0.5),
    (_vowel("ay|ey|ai|ei"), "ay ey ai ei", 0.5),
    (_vowel("ay|ey|ai|ei"), "a", 2),
    (_vowel("igh|ie|ye|y|i"), "igh ie y i", 1.5),
    (_vowel("oa|ow|oe|o"), "oa ow oe oh o", 1),
    (_vowel("oo|ew|ue|ou|u"), "oo ew ue ou u", 1),
    (_vowel("oi|oy"), "oi oy", 0.3),
    (_vowel("au|aw"), "au aw o a", 1),
    (_vowel("a|o"), "a ah o", 2),
    (_vowel("e|i|u") + "(?=r)", "e i u", 1),
    (_LATER_SYLLABLE + r"(?:a|ah|er|or|ar)\b", "a ah er or ar", 1.5),
    (_LATER_SYLLABLE + _vowel("[aeiou]") + r"\B", "a e i o u", 2),
    (r"(?<=[ei])[aou](?=[nms]\b)", "a o u", 1),
    (_vowel("[aeiou]"), "a i o u", 3.5),
    (_vowel("[aiou]") + r"\B", "e", 3.5),
)
_COMPILED = [(re.compile(pattern), written.split(), cost) for pattern, written, cost in _RULES]
# The model splits a word that it doesn't know into ones that it does.
_SPLIT_COST = 1.0


class Respelling(NamedTuple):
    """`text[start:stop]` may be written as `written`."""

    start: int
    stop: int
    written: str
    cost: float


def respellings(text: str) -> Iterator[Respelling]:
    """For folded words, each after a space. The text's own letters are among them, for free."""
    for start, letter in enumerate(text):
        yield Respelling(start, start + 1, letter, 0)
        if start and " " not in text[start - 1 : start + 1]:
            yield Respelling(start, start, " ", _SPLIT_COST)
        for pattern, alternatives, cost in _COMPILED:
            if match := pattern.match(text, start):
                for template in alternatives:
                    written = match.expand(template).replace("-", "").replace("_", " ")
                    yield Respelling(start, match.end(), written, cost)
