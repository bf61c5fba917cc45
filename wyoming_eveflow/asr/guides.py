"""What a transcription expects to hear: names, and sentences."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from ..runtime import Cancellation
from .names.hotword_set import HotwordSet
from .names.hotwords import Hotword
from .sentences.grammar import Grammars


@dataclass(frozen=True)
class Guides:
    """Never changes, so all requests share it."""

    hotwords: HotwordSet | None = None
    sentences: Grammars | None = None

    def is_for(self, language: str | None) -> bool:
        """Whether they are already compiled for a request's language."""
        return self.hotwords is None or language in (None, self.hotwords.language)

    def for_request(
        self, names: Iterable[str], language: str | None, cancellation: Cancellation
    ) -> "Guides":
        """With a request's own names, and compiled for its language, which may take a second."""
        if self.hotwords is None:
            return self
        code = language or self.hotwords.language
        if self.sentences:
            self.sentences.automaton(code)
        hotwords = self.hotwords.extended(map(Hotword, names), code, cancellation)
        return replace(self, hotwords=hotwords)

    def without_sentences(self) -> "Guides":
        return replace(self, sentences=None)
