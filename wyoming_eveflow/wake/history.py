"""The last few seconds of a stream."""

from collections import deque

import numpy as np

from ..audio import SAMPLE_RATE, Samples
from .engine import STEP

_KEPT_STEPS = 10 * SAMPLE_RATE // STEP
_SLICE = SAMPLE_RATE // 100
_EARLIEST_END, _LATEST_END = 20, 14  # in slices, around the estimate
_DB_PER_SLICE = 0.9
_DEEPEST_DIP_DB = 25


class History:
    def __init__(self, position: int) -> None:
        #: Where in the stream the next sample belongs.
        self.position = position
        self._steps: deque[Samples] = deque(maxlen=_KEPT_STEPS)

    def add(self, step: Samples) -> None:
        self._steps.append(step.copy())
        self.position += STEP

    def copy(self) -> "History":
        """For another thread to read while the stream moves on."""
        other = History(self.position)
        other._steps.extend(self._steps)
        return other

    def clip(self, position: int) -> int:
        """The nearest position that is remembered."""
        return min(max(position, self.position - STEP * len(self._steps)), self.position)

    def between(self, start: int, stop: int) -> Samples:
        """Silence stands in for what came before the stream, or is forgotten."""
        silence = np.zeros(max(0, self.clip(start) - start), np.float32)
        start, stop = self.clip(start), self.clip(stop)
        steps = [self._steps[back] for back in range((start - self.position) // STEP, 0)]
        audio = np.concatenate([silence[:0], *steps])[(start - self.position) % STEP :]
        return np.concatenate([silence, audio[: stop - start]])

    def span(self, start: int, end: int) -> tuple[int, int]:
        """A phrase's start and end, from a model's estimates."""
        end = self._word_boundary(end)
        return min(self.clip(start), end), end

    def _word_boundary(self, estimate: int) -> int:
        """The dip in the sound near an estimate, which is often 100 ms out."""
        start = self.clip(estimate - _EARLIEST_END * _SLICE)
        audio = np.diff(self.between(start, estimate + _LATEST_END * _SLICE), prepend=0)
        if len(audio) < 3 * _SLICE:
            return self.clip(estimate)
        slices = audio[: len(audio) // _SLICE * _SLICE].reshape(-1, _SLICE)
        power = np.convolve(np.square(slices).mean(axis=1), np.ones(3), "valid")
        levels = np.maximum(
            10 * np.log10((power + 1e-12) / (power.max() + 1e-12)), -_DEEPEST_DIP_DB
        )
        middles = start + _SLICE * np.arange(len(levels)) + 3 * _SLICE // 2
        return int(middles[np.argmin(levels + _DB_PER_SLICE * abs(middles - estimate) / _SLICE)])
