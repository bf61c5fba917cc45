"""From audio to text."""

import numpy as np

from ..audio import SAMPLE_RATE, Samples
from ..runtime import Cancellation
from .decoder import Decoder, SearchKind
from .hotword_set import HotwordSet
from .segmenter import Segmenter
from .transducer import Floats, Model

_PEAK = 0.5
_FLOOR = np.random.default_rng(0).standard_normal(SAMPLE_RATE, np.float32) * 1e-4
_MARGIN = SAMPLE_RATE // 20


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
        samples: Samples,
        hotwords: HotwordSet | None,
        language: str | None,
        cancellation: Cancellation,
    ) -> str:
        frames = self.encode(samples, cancellation)
        return self.decoder.decode(frames, hotwords, language, cancellation)

    def transcribe(
        self, samples: Samples, hotwords: HotwordSet | None = None, language: str | None = None
    ) -> str:
        segmenter = Segmenter()
        texts = (
            self.transcribe_segment(segment.samples, hotwords, language, Cancellation())
            for segment in (*segmenter.feed(samples), *segmenter.finish())
        )
        return " ".join(filter(None, texts))
