"""Hotwords compiled for the search."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ...errors import EveflowError
from ...parakeet.spellings import spellings_of
from ...parakeet.trie import Trie
from ...parakeet.vocabulary import Vocabulary, spelling
from ...pronunciation import traits_of
from ...text import tidy
from ..lexicon import lexicon
from .hotwords import MAX_NAME_LENGTH, Hotword

# The model may break a name into this many more words.
_EXTRA_WORDS = 2


@dataclass(frozen=True)
class Refusal:
    text: str
    code: str
    reason: str


@dataclass(frozen=True, eq=False, slots=True)
class Name:
    text: str
    weight: float
    #: How it may be said: folded words separated by spaces, likeliest first.
    forms: tuple[str, ...]
    #: How the model may spell it.
    spellings: tuple[str, ...]


class NameIndex:
    """One list of names as one language says them, to be looked up by spelling or by sound."""

    def __init__(self, hotwords: Iterable[Hotword], vocabulary: Vocabulary, language: str) -> None:
        compiled = [_compile(hotword, vocabulary, language) for hotword in hotwords]
        self.names = [name for name in compiled if isinstance(name, Name)]
        self.refused = tuple(refusal for refusal in compiled if isinstance(refusal, Refusal))
        self.by_spelling = {s: name for name in self.names for s in name.spellings}
        # A name's usual form comes before another name's rarer one.
        self.by_spelling |= {name.spellings[0]: name for name in self.names}
        self._by_form = {name.forms[0]: name for name in self.names}
        self._by_text = {_identity(name.text): name for name in self.names}
        self.trie = Trie(self.by_spelling, vocabulary)
        self.forms = [(name, form) for name in self.names for form in name.forms]
        self.traits = traits_of([form for _, form in self.forms], language)
        if self.names:
            lexicon(language)  # loaded now, so that no request waits for it
        self.most_words = _EXTRA_WORDS + max(
            (len(form.split()) for _, form in self.forms), default=0
        )

    def spelled(self, written: str, said: str) -> Name | None:
        """Of names with the same letters, such as "Night light" and "Nightlight", the closest."""
        if (name := self.by_spelling.get(spelling(said))) is None:
            return None
        return self._by_text.get(_identity(written)) or self._by_form.get(said) or name


class HotwordSet:
    """Never changes, so all requests share it. A request's own names go in a set on top."""

    def __init__(
        self,
        hotwords: Iterable[Hotword],
        vocabulary: Vocabulary,
        strength: float,
        language: str,
        base: "HotwordSet | None" = None,
    ) -> None:
        self.strength = strength
        self.language = language
        self._vocabulary = vocabulary
        self._base = base
        self._hotwords: dict[str, Hotword] = {
            key: hotword
            for hotword in hotwords
            if (key := _identity(hotword.text)) and not (base and key in base._hotwords)
        }
        self._indexes: dict[str, NameIndex] = {}
        indexes = self.indexes(language)
        self.active = sum(len(index.names) for index in indexes)
        self.refused = tuple(refusal for index in indexes for refusal in index.refused)

    def indexes(self, language: str) -> Sequence[NameIndex]:
        """The base set's first."""
        if language not in self._indexes:
            wanted = (hotword for hotword in self._hotwords.values() if hotword.weight > 0)
            self._indexes[language] = NameIndex(wanted, self._vocabulary, language)
        return [*(self._base.indexes(language) if self._base else ()), self._indexes[language]]


def _identity(text: str) -> str:
    return tidy(text).casefold().replace("’", "'")


def _compile(hotword: Hotword, vocabulary: Vocabulary, language: str) -> Name | Refusal:
    text = tidy(hotword.text)
    if len(text) > MAX_NAME_LENGTH:
        reason = f"It is longer than {MAX_NAME_LENGTH} characters."
        return Refusal(text[:MAX_NAME_LENGTH], "too-long", reason)
    try:
        forms, spellings = spellings_of(text, hotword.sounds_like, vocabulary, language)
    except EveflowError as error:
        return Refusal(text, error.code, str(error))
    return Name(text, hotword.weight, forms, spellings)
