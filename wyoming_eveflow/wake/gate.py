"""Tells a quiet room from one where something is happening, for almost no computation."""

import numpy as np

from ..audio import SAMPLE_RATE, Samples
from .engine import STEP

# In bands, so that neither a hum nor a hiss can hide speech.
BAND_EDGES_HZ = np.array([100, 400, 1000, 2500, 6000])
RISE = 10 ** (7 / 10)
BACKGROUND_STEPS = 25
HOLD_STEPS = 15
# A band's power when the last bit of 16-bit audio flickers.
NOTHING = 1e-5

_BINS = BAND_EDGES_HZ * STEP // SAMPLE_RATE
_WINDOW = np.hanning(STEP).astype(np.float32)


class Gate:
    """Opens when any band rises above its recent low, and closes a while after the last rise."""

    def __init__(self) -> None:
        self._recent = np.zeros((BACKGROUND_STEPS, len(_BINS) - 1), np.float32)
        self._steps = 0
        self._quiet_steps = HOLD_STEPS

    def is_open(self, step: Samples) -> bool:
        spectrum = np.abs(np.fft.rfft(step * _WINDOW)[: _BINS[-1]])
        power = np.add.reduceat(spectrum * spectrum, _BINS[:-1])
        self._recent[self._steps % BACKGROUND_STEPS] = power
        self._steps += 1
        risen = (power > RISE * self._recent.min(axis=0) + NOTHING).any()
        self._quiet_steps = 0 if risen else self._quiet_steps + 1
        return self._quiet_steps < HOLD_STEPS
