"""Audio to the keyword model's frames, at the level where the model hears best."""

from collections import deque

import numpy as np

from ..audio import Samples
from .acoustic import Floats, KeywordModel

TARGET_DBFS = -22
MAX_GAIN_DB = 35
LEVEL_CHUNKS = 4
LEVEL_WINDOW = 512


def gain_for(samples: Samples) -> float:
    """What brings the loudest 32 ms to the target level."""
    windows = samples[: len(samples) // LEVEL_WINDOW * LEVEL_WINDOW].reshape(-1, LEVEL_WINDOW)
    power = float(np.square(windows).mean(axis=1).max(initial=1e-12))
    return float(10 ** (min(MAX_GAIN_DB, round(TARGET_DBFS - 10 * np.log10(power))) / 20))


class FrameStream:
    """The encoder's state over one unbroken stretch of audio."""

    def __init__(self, model: KeywordModel) -> None:
        self._model = model
        self._state = model.start
        self._audio: Samples = np.zeros(0, np.float32)
        self._gains: deque[float] = deque(maxlen=LEVEL_CHUNKS)

    def feed(self, samples: Samples) -> list[Floats]:
        """The frames of each chunk that is now whole."""
        model = self._model
        self._audio = np.concatenate([self._audio, samples])
        chunks = []
        while len(self._audio) >= model.chunk:
            chunk, self._audio = self._audio[: model.chunk], self._audio[model.hop :]
            self._gains.append(gain_for(chunk))
            frames, self._state = model.encode(chunk * min(self._gains), self._state)
            chunks.append(frames)
        return chunks
