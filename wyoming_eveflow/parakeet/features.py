"""Parakeet's front end: normalised log-mel features."""

from functools import cache

import kaldi_native_fbank
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..audio import Samples
from .transducer import Floats

HOP = 160
_FFT_SIZE = 512
_PRE_EMPHASIS = 0.97
_LOG_GUARD = 2.0**-24
_WINDOW = np.pad(np.hanning(400), (_FFT_SIZE - 400) // 2).astype(np.float32)


@cache
def _slaney_filters(mels: int) -> Floats:
    options = kaldi_native_fbank.MelBanksOptions()
    options.num_bins = mels
    options.low_freq = 0
    options.is_librosa = True
    banks = kaldi_native_fbank.MelBanks(options, kaldi_native_fbank.FrameExtractionOptions())
    return np.ascontiguousarray(banks.get_matrix().T, np.float32)


def log_mel(samples: Samples, mels: int) -> Floats:
    """One row for each whole 10 ms. Normalising needs two rows at least."""
    padded = np.pad(samples, _FFT_SIZE // 2)
    padded[_FFT_SIZE // 2 + 1 : -_FFT_SIZE // 2] -= _PRE_EMPHASIS * samples[:-1]
    frames = sliding_window_view(padded, _FFT_SIZE)[::HOP][: len(samples) // HOP]
    spectrum = np.fft.rfft(frames * _WINDOW)
    power = spectrum.real**2 + spectrum.imag**2
    features = np.log(power @ _slaney_filters(mels) + _LOG_GUARD)
    features -= features.mean(axis=0, dtype=np.float64)
    normalised: Floats = features / (features.std(axis=0, ddof=1) + 1e-5)
    return normalised
