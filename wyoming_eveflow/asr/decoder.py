"""From encoder frames to text."""

import re
from collections.abc import Iterable
from typing import Literal

from ..errors import EveflowError
from ..runtime import Cancellation
from .hotword_set import HotwordSet
from .hotwords import Hotword
from .languages import LANGUAGES
from .languages import language as language_of
from .path import best_path
from .search import spelled_names
from .transcript import Transcript
from .transducer import Floats, Transducer
from .vocabulary import Vocabulary

SearchKind = Literal["beam", "greedy"]


class Decoder:
    def __init__(self, model: Transducer, search: SearchKind = "beam") -> None:
        self._model = model
        self._search = search
        self._vocabulary = Vocabulary(model.pieces)
        # Model files don't list their languages, and only the multilingual ones have Cyrillic.
        self.languages = LANGUAGES if "CYRILLIC" in self._vocabulary.alphabets else ("en",)

    def resolve_language(self, tag: str | None) -> str | None:
        """ "en" for "en-GB" or "en_US"."""
        if not tag:
            return None
        code = re.split("[-_]", tag.strip().lower())[0]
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
        return HotwordSet(hotwords, self._vocabulary, strength, code)

    def extend(
        self, hotwords: HotwordSet, names: Iterable[str] | None, terms: Iterable[str] | None
    ) -> HotwordSet:
        """Add one request's names. Those that the set already has keep their settings."""
        added = [Hotword(text) for text in (*(names or ()), *(terms or ()))]
        if not added:
            return hotwords
        return HotwordSet(added, self._vocabulary, hotwords.strength, hotwords.language, hotwords)

    def decode(
        self,
        frames: Floats,
        hotwords: HotwordSet | None,
        language: str | None,
        cancellation: Cancellation,
    ) -> str:
        code = self.resolve_language(language)
        spoken = language_of(code or (hotwords.language if hotwords else "en"))
        mask = self._vocabulary.mask(spoken.alphabet if code else None)
        steps = best_path(self._model, frames, mask, cancellation)
        transcript = Transcript(steps, self._vocabulary, spoken.code)
        if hotwords is None or not hotwords.active or hotwords.strength <= 0:
            return transcript.text
        matches = spelled_names(transcript, hotwords.indexes(spoken.code), spoken)
        return transcript.written_with((match.span, match.name.text) for match in matches)
