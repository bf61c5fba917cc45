"""Hotwords compiled for the search."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ...errors import EveflowError
from ...parakeet.languages import LANGUAGES_KEPT
from ...parakeet.spellings import spellings_of
from ...parakeet.trie import Trie
from ...parakeet.vocabulary import Vocabulary, spelling
from ...pronunciation import traits_of
from ...runtime import Cancellation
from ...text import tidy
from ..lexicon import lexicon
from .hotwords import MAX_NAME_LENGTH, Hotword, Refusal

# The model may break a name into this many more words.
_EXTRA_WORDS = 2
# A longer name is found only if the model spells it. This bounds the work on any one name.
_MOST_SOUNDED_WORDS, _MOST_SOUNDED_LETTERS = 8, 60


@dataclass(frozen=True, eq=False, slots=True)
class Name:
    """A hotword that the model can write."""

    text: str
    weight: float
    #: How it may be said: folded words separated by spaces, likeliest first.
    forms: tuple[str, ...]
    #: How the model may spell it.
    spellings: tuple[str, ...]


class NameIndex:
    """One list of names as one language says them, to be looked up by spelling or by sound."""

    def __init__(
        self,
        hotwords: Iterable[Hotword],
        vocabulary: Vocabulary,
        language: str,
        cancellation: Cancellation,
    ) -> None:
        compiled = []
        for hotword in hotwords:
            cancellation.check()
            compiled.append(_compile(hotword, vocabulary, language))
        self.names = [name for name in compiled if isinstance(name, Name)]
        self.refused = tuple(refusal for refusal in compiled if isinstance(refusal, Refusal))
        self.by_spelling = {s: name for name in self.names for s in name.spellings}
        # A name's usual form comes before another name's rarer one.
        self.by_spelling |= {name.spellings[0]: name for name in self.names}
        self._by_form = {name.forms[0]: name for name in self.names}
        self._by_text = {_identity(name.text): name for name in self.names}
        self.trie = Trie(self.by_spelling, vocabulary)
        self.forms = [(name, form) for name in self.names for form in name.forms if _is_short(form)]
        self.texts = [name.text for name, _ in self.forms]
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
        cancellation: Cancellation | None = None,
    ) -> None:
        """Of two hotwords with one text the later counts, with the earlier's notes as defaults."""
        self.strength = strength
        self.language = language
        self._vocabulary = vocabulary
        self._base = base
        self._hotwords: dict[str, Hotword] = {}
        for hotword in hotwords:
            if (key := _identity(hotword.text)) and not (base and key in base._hotwords):
                self._hotwords[key] = hotword.over(self._hotwords.get(key))
        self._own_index = self._index(language, cancellation)
        self._other_indexes: dict[str, NameIndex] = {}
        indexes = self.indexes(language)
        self.active = sum(len(index.names) for index in indexes)
        self.refused = tuple(refusal for index in indexes for refusal in index.refused)

    def extended(
        self, hotwords: Iterable[Hotword], language: str, cancellation: Cancellation
    ) -> "HotwordSet":
        """With one request's names. Those that the set already has keep their settings."""
        return HotwordSet(hotwords, self._vocabulary, self.strength, language, self, cancellation)

    def find(self, text: str) -> Hotword | None:
        """The hotword that is listed under this text, in whatever case."""
        return self._hotwords.get(_identity(text))

    def changed(self, hotword: Hotword) -> "HotwordSet":
        """With one more hotword, or new notes for a listed one."""
        every = [*self._hotwords.values(), hotword]
        return HotwordSet(every, self._vocabulary, self.strength, self.language, self._base)

    def indexes(self, language: str) -> Sequence[NameIndex]:
        """The base set's first."""
        index = self._own_index if language == self.language else self._other_indexes.get(language)
        if index is None:
            index = self._index(language, None)
            latest = [*self._other_indexes.items(), (language, index)][1 - LANGUAGES_KEPT :]
            self._other_indexes = dict(latest)
        return [*(self._base.indexes(language) if self._base else ()), index]

    def _index(self, language: str, cancellation: Cancellation | None) -> NameIndex:
        wanted = (hotword for hotword in self._hotwords.values() if hotword.strength > 0)
        return NameIndex(wanted, self._vocabulary, language, cancellation or Cancellation())


def _is_short(form: str) -> bool:
    return len(form) <= _MOST_SOUNDED_LETTERS and form.count(" ") < _MOST_SOUNDED_WORDS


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
    return Name(text, hotword.strength, forms, spellings)
