"""From audio to text."""

import numpy as np

from ..audio import SAMPLE_RATE, Samples
from ..runtime import Cancellation
from .decoder import Decoder, SearchKind
from .hotword_set import HotwordSet
from .path import best_path
from .segmenter import Segment, Segmenter
from .transducer import Floats, Model

_PEAK = 0.5
_FLOOR = np.random.default_rng(0).standard_normal(SAMPLE_RATE, np.float32) * 1e-4
_MARGIN = SAMPLE_RATE // 20
# A word counts for its letters, less this many for each nat of the model's doubt about it.
_LETTERS_PER_DOUBT = 3
_CONVINCING_LETTERS = 3


def condition(samples: Samples) -> Samples:
    """The audio at one level, over a faint noise floor.

    Features are normalised over the whole input, so digital silence or a very low level squeezes
    the speech into a range that the model has never heard, and it writes nothing.
    """
    sound = np.trim_zeros(samples)
    levelled = sound * np.float32(_PEAK / np.abs(sound).max(initial=1e-9))
    padded = np.pad(levelled, _MARGIN)
    return padded + np.resize(_FLOOR, len(padded))


class Recognizer:
    def __init__(self, model: Model, search: SearchKind = "beam") -> None:
        self.model = model
        self.decoder = Decoder(model, search)

    def encode(self, samples: Samples, cancellation: Cancellation) -> Floats:
        """A segment's frames."""
        return self.model.encode(condition(samples), cancellation)

    def transcribe_segment(
        self,
        segment: Segment,
        hotwords: HotwordSet | None,
        language: str | None,
        cancellation: Cancellation,
    ) -> str:
        frames = self.encode(segment.samples, cancellation)
        if not segment.surely_speech and not self._hears_words(frames, cancellation):
            return ""
        return self.decoder.decode(frames, hotwords, language, cancellation)

    def transcribe(
        self, samples: Samples, hotwords: HotwordSet | None = None, language: str | None = None
    ) -> str:
        segmenter = Segmenter()
        texts = (
            self.transcribe_segment(segment, hotwords, language, Cancellation())
            for segment in (*segmenter.feed(samples), *segmenter.finish())
        )
        return " ".join(filter(None, texts))

    def _hears_words(self, frames: Floats, cancellation: Cancellation) -> bool:
        """The model writes "Yeah." or "Oh" for many a noise, but briefly and without conviction."""
        vocabulary = self.decoder.vocabulary
        words = [0.0]
        for step in best_path(self.model, frames, vocabulary.mask(None), cancellation):
            if vocabulary.starts_word[step.token]:
                words.append(0.0)
            if letters := vocabulary.lengths[step.token]:
                words[-1] += letters - _LETTERS_PER_DOUBT * step.doubt
        return sum(max(word, 0) for word in words) >= _CONVINCING_LETTERS
