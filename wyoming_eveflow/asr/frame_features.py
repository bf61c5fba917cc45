"""What is measured of each 32 ms, to tell the speaker from other voices and from noise."""

from itertools import pairwise

import numpy as np

from ..audio import SAMPLE_RATE, Samples
from ..voice_activity import FRAME

BANDS = 14
#: The columns. The whole frame's level and each band's come first, in decibels.
LEVEL, LEVELS = 0, slice(0, 1 + BANDS)
FALL, PITCH, PERIODICITY, SPEECH_CHANCE = range(LEVELS.stop, LEVELS.stop + 4)
COLUMNS = SPEECH_CHANCE + 1

_FFT_SIZE = 2 * FRAME  # so that the autocorrelation doesn't wrap around
_WINDOW = np.hanning(FRAME).astype(np.float32)
_EDGES = np.geomspace(90, 7600, BANDS + 1) * _FFT_SIZE / SAMPLE_RATE
_BINS = np.arange(_FFT_SIZE // 2 + 1)
_FILTERS = np.array([(low <= _BINS) & (high > _BINS) for low, high in pairwise(_EDGES)], "f4").T
# Pitch is sought from 70 to 400 Hz, in the lower half of the spectrum.
_PITCH_RATE = SAMPLE_RATE // 2
_LAGS = slice(_PITCH_RATE // 400, _PITCH_RATE // 70)
_SILENT = 1e-12


def frame_features(frames: Samples, speech_chances: Samples) -> Samples:
    """A row for each row of `frames`, which depends on no other."""
    spectrum = np.abs(np.fft.rfft(frames * _WINDOW, _FFT_SIZE))
    halves = frames.reshape(-1, 2, FRAME // 2).var(axis=2) + _SILENT
    correlation = np.fft.irfft(spectrum[:, : _FFT_SIZE // 4 + 1])
    features = np.empty((len(frames), COLUMNS), np.float32)
    features[:, LEVEL] = 10 * np.log10(halves.mean(axis=1))
    features[:, 1 : LEVELS.stop] = 10 * np.log10(spectrum**2 @ _FILTERS / FRAME**2 + _SILENT)
    # An echo keeps a sound from dying away quickly.
    features[:, FALL] = np.tanh(np.log10(halves[:, 0] / halves[:, 1]))
    features[:, PITCH] = np.log2(_LAGS.start + correlation[:, _LAGS].argmax(axis=1))
    features[:, PERIODICITY] = correlation[:, _LAGS].max(axis=1) / (correlation[:, 0] + _SILENT)
    features[:, SPEECH_CHANCE] = speech_chances
    return features
