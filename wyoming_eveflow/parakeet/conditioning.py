"""Prepares audio so that Parakeet hears it well."""

import numpy as np

from ..audio import SAMPLE_RATE, Samples

_PEAK = 0.5
_HISS = np.random.default_rng(0).standard_normal(SAMPLE_RATE, np.float32)
_FLOOR = _HISS * 5e-4  # 60 dB down, as in a good recording
# The quiet that a short recording gets at least, and around its loud part.
_MARGIN = SAMPLE_RATE // 20
_QUIET_BEFORE, _QUIET_AFTER = round(0.3 * SAMPLE_RATE), round(0.35 * SAMPLE_RATE)
# From this length on, speech is heard best as recorded, with only its digital silence filled.
_LONG = 3 * SAMPLE_RATE
_BLOCK, _SILENT_PEAK = 256, 1e-4  # below what 16 bits hold, once the level is raised

# An excerpt fades over half of the margin around its words, and its floor hides the faintest of
# the other voice. With these, a quarter as many short commands are lost to a television.
_FADE = np.linspace(0, 1, 1024, dtype=np.float32) ** 2
_EXCERPT_QUIET = round(0.4 * SAMPLE_RATE)
_EXCERPT_FLOOR = _HISS * 4e-3


def condition(samples: Samples) -> Samples:
    """The audio at one level, with a faint noise floor where the model needs one.

    Features are normalised over the whole input, so digital silence or a very low level squeezes
    the speech into a range that the model has never heard, and it writes nothing.
    """
    levelled = _levelled(samples)
    if len(samples) < _LONG:
        padded = _with_quiet_around(np.trim_zeros(levelled))
        return padded + np.resize(_FLOOR, len(padded))
    peaks = np.maximum.reduceat(np.abs(levelled), np.arange(0, len(samples), _BLOCK))
    silent = np.repeat(peaks < _SILENT_PEAK, _BLOCK)[: len(samples)]
    filled: Samples = levelled + np.resize(_FLOOR, len(samples)) * silent
    return filled


def condition_excerpt(samples: Samples) -> Samples:
    """Like `condition`, for speech that was cut out of other sound.

    A cut through another voice sounds like the middle of a sentence, and the model then follows
    that voice or writes nothing. So the excerpt is made to begin and end in quiet.
    """
    faded = _levelled(samples)
    faded[: len(_FADE)] *= _FADE[: len(faded)]
    faded[-len(_FADE) :] *= _FADE[: len(faded)][::-1]
    padded = np.pad(faded, _EXCERPT_QUIET)
    return padded + np.resize(_EXCERPT_FLOOR, len(padded))


def _levelled(samples: Samples) -> Samples:
    levelled: Samples = samples * np.float32(_PEAK / np.abs(samples).max(initial=1e-9))
    return levelled


def _with_quiet_around(sound: Samples) -> Samples:
    """Without it, short speech passes for part of a sentence, and the model invents the rest."""
    loud = np.flatnonzero(np.abs(sound) > _PEAK / 10)
    before, after = (loud[0], len(sound) - loud[-1]) if len(loud) else (0, 0)
    return np.pad(sound, np.maximum((_QUIET_BEFORE - before, _QUIET_AFTER - after), _MARGIN))
