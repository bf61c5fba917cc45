"""From audio to text."""

import numpy as np

from ..audio import SAMPLE_RATE, Samples
from ..parakeet.best_path import best_path
from ..parakeet.transducer import Floats, Model
from ..runtime import Cancellation
from .decoder import Decoder, SearchKind
from .names.hotword_set import HotwordSet
from .segmenter import Segment, Segmenter

_PEAK = 0.5
_FLOOR = np.random.default_rng(0).standard_normal(SAMPLE_RATE, np.float32) * 5e-4
_MARGIN = SAMPLE_RATE // 20
_QUIET_BEFORE, _QUIET_AFTER = round(0.3 * SAMPLE_RATE), round(0.35 * SAMPLE_RATE)
# From this length on, speech is heard best as recorded, with only its digital silence filled.
_LONG = 3 * SAMPLE_RATE
_BLOCK, _SILENT_PEAK = 256, 1e-4
# A word counts for its letters, less this many for each nat of the model's doubt about it.
_LETTERS_PER_DOUBT = 3
_CONVINCING_LETTERS = 3


def condition(samples: Samples) -> Samples:
    """The audio at one level, with a faint noise floor where the model needs one.

    Features are normalised over the whole input, so digital silence or a very low level squeezes
    the speech into a range that the model has never heard, and it writes nothing.
    """
    levelled = samples * np.float32(_PEAK / np.abs(samples).max(initial=1e-9))
    if len(samples) < _LONG:
        padded = _with_quiet_around(np.trim_zeros(levelled))
        return padded + np.resize(_FLOOR, len(padded))
    peaks = np.maximum.reduceat(np.abs(levelled), np.arange(0, len(samples), _BLOCK))
    silent = np.repeat(peaks < _SILENT_PEAK, _BLOCK)[: len(samples)]
    filled: Samples = levelled + np.resize(_FLOOR, len(samples)) * silent
    return filled


def _with_quiet_around(sound: Samples) -> Samples:
    """Without it, short speech passes for part of a sentence, and the model invents the rest."""
    loud = np.flatnonzero(np.abs(sound) > _PEAK / 10)
    before, after = (loud[0], len(sound) - loud[-1]) if len(loud) else (0, 0)
    return np.pad(sound, np.maximum((_QUIET_BEFORE - before, _QUIET_AFTER - after), _MARGIN))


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
                # Not the step's doubt, which a hesitation in the silence before the word inflates.
                logits = self.model.join(frames[step.frame][None], [step.prediction])[0]
                doubt = np.logaddexp.reduce(logits[: vocabulary.blank + 1]) - logits[step.token]
                words[-1] += letters - _LETTERS_PER_DOUBT * doubt
        return sum(max(word, 0) for word in words) >= _CONVINCING_LETTERS
