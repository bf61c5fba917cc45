"""From encoder frames to text."""

from collections.abc import Iterable
from typing import Literal

from ..parakeet.best_path import best_path
from ..parakeet.lattice import Lattice
from ..parakeet.speech_model import Parakeet
from ..parakeet.transducer import Floats
from ..runtime import Cancellation
from .names.boosting import Booster, boosted_names
from .names.command_words import language as language_of
from .names.hotword_set import HotwordSet
from .names.hotwords import Hotword
from .names.name_search import NameSearch
from .transcript import Transcript

SearchKind = Literal["beam", "greedy"]


class Decoder:
    def __init__(self, parakeet: Parakeet, search: SearchKind = "beam") -> None:
        self.parakeet = parakeet
        self._model = parakeet.model
        self._search = search
        self.vocabulary = parakeet.vocabulary

    def compile(
        self, hotwords: Iterable[Hotword], strength: float = 1.0, language: str = "en"
    ) -> HotwordSet:
        """Of two hotwords with one text, the later counts."""
        code = self.parakeet.resolve_language(language) or "en"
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
        code = self.parakeet.resolve_language(language)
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
