"""Energies to the keyword model's frames, at the level where the model hears best."""

import copy

import numpy as np

from ...audio import Samples
from .features import MEL_BINS, Floats, mel_energies
from .keyword_model import KeywordModel

# The loudest 50 ms are brought to this much energy in the speech band: about -22 dBFS.
_LEVEL = 30.0
_SPEECH_BINS = slice(5, 70)
# Enough for speech at -57 dBFS.
_MAX_GAIN = 10 ** (35 / 10)
# The gain holds for about a phrase, so that its soft end isn't raised above its start.
_LEVEL_CHUNKS = 3


def _loudness(energies: Floats) -> Floats:
    """Each row's energy in the speech band."""
    summed: Floats = energies[:, _SPEECH_BINS].sum(axis=1)
    return summed


def peak(energies: Floats) -> float:
    return float(np.convolve(_loudness(energies), np.full(5, 1 / 5)).max())


class FrameStream:
    """The encoder's state over one unbroken stretch of audio."""

    def __init__(self, model: KeywordModel, known_peak: float = 0) -> None:
        self._model = model
        self._state = model.start
        self._pending: Floats = np.zeros((0, MEL_BINS), np.float32)
        self._least_peak = max(known_peak, _LEVEL / _MAX_GAIN)
        self._peaks: tuple[float, ...] = ()

    @property
    def wanted(self) -> int:
        """How many more rows make a chunk."""
        return self._model.chunk - len(self._pending)

    def feed(self, energies: Floats) -> list[Floats]:
        """The frames of each chunk that is now whole."""
        model = self._model
        self._pending = np.concatenate([self._pending, energies])
        frames: list[Floats] = []
        while self.wanted <= 0:
            chunk, self._pending = self._pending[: model.chunk], self._pending[model.hop :]
            now = peak(chunk)
            gain = _LEVEL / max(self._least_peak, now, *self._peaks)
            # A bang that is over must not turn down the faint speech that follows it.
            self._peaks = (*self._peaks, min(now, _LEVEL))[-_LEVEL_CHUNKS:]
            encoded, self._state = model.encode(chunk * gain, self._state)
            frames.extend(encoded)
        return frames

    def peek(self, rows: int) -> list[Floats]:
        """The frames for what is pending and `rows` more, supposing that no more is said."""
        if not len(self._pending):
            return []
        chunks = -(-(len(self._pending) + rows) // self._model.hop)
        background = np.percentile(self._pending, 10, axis=0).astype(np.float32)
        missing = self.wanted + (chunks - 1) * self._model.hop
        return copy.copy(self).feed(np.tile(background, (missing, 1)))


def frames_of(model: KeywordModel, audio: Samples) -> Floats:
    """Of a whole clip."""
    stream = FrameStream(model)
    return np.array(stream.feed(mel_energies(audio)) + stream.peek(0))
