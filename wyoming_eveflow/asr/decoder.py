"""From encoder frames to text."""

from collections.abc import Iterable, Sequence
from typing import Literal

from ..errors import EveflowError
from ..parakeet.best_path import best_path
from ..parakeet.lattice import Lattice, Spelled, Window
from ..parakeet.spelling_search import SpellingSearch
from ..parakeet.transducer import Floats, Transducer
from ..parakeet.trie import Trie
from ..parakeet.vocabulary import Vocabulary
from ..runtime import Cancellation
from ..text import language_code
from .names.boosting import Booster, boosted_names
from .names.command_words import LANGUAGES
from .names.command_words import language as language_of
from .names.hotword_set import HotwordSet, NameIndex
from .names.hotwords import Hotword
from .names.name_search import NameSearch
from .transcript import Transcript

SearchKind = Literal["beam", "greedy"]

_RUSSIAN_LETTERS = frozenset("абвгдежзиклмнопрстуфхцчшщыэюя")

_PHRASE_COST_LIMIT = 30.0
_PHRASE_BEAM = 4


class Decoder:
    def __init__(self, model: Transducer, search: SearchKind = "beam") -> None:
        self._model = model
        self._search = search
        self.vocabulary = Vocabulary(model.pieces)
        # Model files don't list their languages. English ones have only stray Cyrillic letters.
        self.languages = LANGUAGES if self.vocabulary.letters >= _RUSSIAN_LETTERS else ("en",)

    def resolve_language(self, tag: str | None) -> str | None:
        if not tag:
            return None
        code = language_code(tag)
        if code not in self.languages:
            raise EveflowError(
                f"The speech model doesn't know the language {tag[:40]!r}. "
                f"It knows: {', '.join(self.languages)}",
                "unsupported-language",
            )
        return code

    def compile(
        self, hotwords: Iterable[Hotword], strength: float = 1.0, language: str = "en"
    ) -> HotwordSet:
        """Of two hotwords with one text, the later counts."""
        code = self.resolve_language(language) or "en"
        return HotwordSet(hotwords, self.vocabulary, strength, code)

    def extend(
        self, hotwords: HotwordSet, names: Iterable[str] | None, terms: Iterable[str] | None
    ) -> HotwordSet:
        """Add one request's names. Those that the set already has keep their settings."""
        added = [Hotword(text) for text in (*(names or ()), *(terms or ()))]
        if not added:
            return hotwords
        return HotwordSet(added, self.vocabulary, hotwords.strength, hotwords.language, hotwords)

    def decode(
        self,
        frames: Floats,
        hotwords: HotwordSet | None,
        language: str | None,
        cancellation: Cancellation,
    ) -> str:
        code = self.resolve_language(language)
        spoken = language_of(code or (hotwords.language if hotwords else "en"))
        mask = self.vocabulary.mask(spoken.alphabet if code else None)
        steps = best_path(self._model, frames, mask, cancellation)
        transcript = Transcript(steps, self.vocabulary, spoken.code)
        if hotwords is None or not hotwords.active or hotwords.strength <= 0:
            return transcript.text
        indexes, strength = hotwords.indexes(spoken.code), hotwords.strength
        if self._search == "greedy":
            booster = Booster([index.trie for index in indexes], self.vocabulary, strength)
            steps = best_path(self._model, frames, mask, cancellation, booster.choose)
            boosted = Transcript(steps, self.vocabulary, spoken.code)
            matches = boosted_names(transcript, boosted, indexes, spoken, strength)
        else:
            lattice = Lattice(self._model, self.vocabulary, frames, cancellation)
            matches = NameSearch(transcript, indexes, spoken, lattice).names(strength)
        return transcript.written_with((match.span, match.name.text) for match in matches)

    def compile_phrase(self, text: str, language: str) -> Trie:
        """The spellings of a phrase, for `find_phrases`."""
        index = NameIndex([Hotword(text)], self.vocabulary, self.resolve_language(language) or "en")
        if index.refused:
            raise EveflowError(index.refused[0].reason, index.refused[0].code)
        return index.trie

    def find_phrases(
        self, frames: Floats, phrases: Sequence[Trie], cancellation: Cancellation
    ) -> list[Spelled | None]:
        """Each phrase's likeliest spelling anywhere in the frames, up to the end of a word."""
        anywhere = range(len(frames))
        window = Window(self._model.start, anywhere, anywhere, self.vocabulary.after_word, True)
        searches = [
            SpellingSearch(window, phrase, self.vocabulary, _PHRASE_COST_LIMIT, _PHRASE_BEAM)
            for phrase in phrases
        ]
        if anywhere:
            Lattice(self._model, self.vocabulary, frames, cancellation).run(searches)
        return [search.best for search in searches]
