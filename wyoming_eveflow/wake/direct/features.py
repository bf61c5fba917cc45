"""The keyword model's front end: Kaldi's filter bank, with the logarithm left for last.

Energies can then be levelled and cleaned without going back to the audio.
"""

import kaldi_native_fbank
import numpy as np
import numpy.typing as npt
from numpy.lib.stride_tricks import sliding_window_view

from ...audio import Samples

Floats = npt.NDArray[np.float32]

MEL_BINS = 80
HOP = 160
WINDOW = 400
_FFT_SIZE = 512
_PRE_EMPHASIS = np.float32(0.97)
_POVEY = (np.hanning(WINDOW) ** 0.85).astype(np.float32)


def _filters() -> Floats:
    options = kaldi_native_fbank.MelBanksOptions()
    options.num_bins = MEL_BINS
    options.high_freq = -400
    banks = kaldi_native_fbank.MelBanks(options, kaldi_native_fbank.FrameExtractionOptions())
    return np.ascontiguousarray(banks.get_matrix().T, np.float32)


_FILTERS = _filters()


def mel_energies(samples: Samples) -> Floats:
    """A row for each whole 25 ms window, 10 ms apart."""
    if len(samples) < WINDOW:
        return np.zeros((0, MEL_BINS), np.float32)
    windows = sliding_window_view(samples, WINDOW)[::HOP]
    windows = windows - windows.mean(axis=1, keepdims=True)
    windows[:, 1:] -= _PRE_EMPHASIS * windows[:, :-1]
    spectrum = np.fft.rfft(windows * _POVEY, _FFT_SIZE)
    power = np.asarray(spectrum.real**2 + spectrum.imag**2, np.float32)
    return power @ _FILTERS


def logarithm(energies: Floats) -> Floats:
    logs: Floats = np.log(np.maximum(energies, np.finfo(np.float32).eps), dtype=np.float32)
    return logs
