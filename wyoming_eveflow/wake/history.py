"""The last few seconds of a stream's audio."""

from collections import deque

import numpy as np

from ..audio import SAMPLE_RATE, Samples
from .engine import STEP

# Enough for a phrase of the greatest length allowed.
_KEPT_STEPS = 10 * SAMPLE_RATE // STEP


class History:
    def __init__(self, position: int) -> None:
        #: Where in the stream the next sample belongs.
        self.position = position
        self._steps: deque[Samples] = deque(maxlen=_KEPT_STEPS)

    def add(self, step: Samples) -> None:
        self._steps.append(step.copy())
        self.position += STEP

    def since(self, start: int) -> Samples:
        """Silence stands in for what came before the stream, or is forgotten."""
        wanted = max(0, self.position - start)
        count = min(-(-wanted // STEP), len(self._steps))
        silence = np.zeros(max(0, wanted - count * STEP), np.float32)
        audio: Samples = np.concatenate([silence, *(self._steps[i] for i in range(-count, 0))])
        return audio[len(audio) - wanted :]
