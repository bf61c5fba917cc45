"""From audio to text."""

import numpy as np

from ..audio import Samples
from ..parakeet.best_path import best_path
from ..parakeet.conditioning import condition
from ..parakeet.speech_model import Parakeet
from ..parakeet.transducer import Floats, Model
from ..runtime import Cancellation
from .decoder import Decoded, Decoder, SearchKind
from .guides import Guides
from .segmenter import Segment, Segmenter

# A word counts for its letters, less this many for each nat of the model's doubt about it.
_LETTERS_PER_DOUBT = 3
_CONVINCING_LETTERS = 3


class Recognizer:
    def __init__(self, model: Model, search: SearchKind = "beam") -> None:
        self.model = model
        self.parakeet = Parakeet(model)
        self.decoder = Decoder(self.parakeet, search)

    def encode(self, samples: Samples, cancellation: Cancellation) -> Floats:
        """A segment's frames."""
        return self.model.encode(condition(samples), cancellation)

    def transcribe_segment(
        self,
        segment: Segment,
        guides: Guides | None,
        language: str | None,
        cancellation: Cancellation,
    ) -> Decoded:
        frames = self.encode(segment.samples, cancellation)
        if not segment.surely_speech and not self._hears_words(frames, cancellation):
            return Decoded("", "", "")
        return self.decoder.decode(frames, guides, language, cancellation)

    def transcribe(
        self, samples: Samples, guides: Guides | None = None, language: str | None = None
    ) -> str:
        segmenter = Segmenter()
        parts = (
            self.transcribe_segment(segment, guides, language, Cancellation())
            for segment in (*segmenter.feed(samples), *segmenter.finish())
        )
        return Decoded.joined(parts).text

    def _hears_words(self, frames: Floats, cancellation: Cancellation) -> bool:
        """The model writes "Yeah." or "Oh" for many a noise, but briefly and without conviction."""
        vocabulary = self.decoder.vocabulary
        words = [0.0]
        for step in best_path(self.model, frames, vocabulary.mask(None), cancellation):
            if vocabulary.starts_word[step.token]:
                words.append(0.0)
            if letters := vocabulary.lengths[step.token]:
                # Not the step's doubt, which a hesitation in the silence before the word inflates.
                logits = self.model.join(frames[step.frame][None], [step.prediction])[0]
                doubt = np.logaddexp.reduce(logits[: vocabulary.blank + 1]) - logits[step.token]
                words[-1] += letters - _LETTERS_PER_DOUBT * doubt
        return sum(max(word, 0) for word in words) >= _CONVINCING_LETTERS
