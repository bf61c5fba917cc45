"""Prepares audio so that Parakeet hears it well."""

import numpy as np

from ..audio import SAMPLE_RATE, Samples

_PEAK = 0.5
_FLOOR = np.random.default_rng(0).standard_normal(SAMPLE_RATE, np.float32) * 5e-4
_MARGIN = SAMPLE_RATE // 20
_QUIET_BEFORE, _QUIET_AFTER = round(0.3 * SAMPLE_RATE), round(0.35 * SAMPLE_RATE)
# From this length on, speech is heard best as recorded, with only its digital silence filled.
_LONG = 3 * SAMPLE_RATE
_BLOCK, _SILENT_PEAK = 256, 1e-4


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
