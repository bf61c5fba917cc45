"""Prepares audio so that Parakeet hears it well."""

import numpy as np

from ..audio import SAMPLE_RATE, Samples

_PEAK = 0.5
_HISS = np.random.default_rng(0).standard_normal(SAMPLE_RATE, np.float32)
_FLOOR = _HISS * 5e-4  # 60 dB down, as in a good recording
# The quiet that a short recording gets at least, and around its loud part.
_MARGIN = SAMPLE_RATE // 20
_QUIET_BEFORE, _QUIET_AFTER = round(0.3 * SAMPLE_RATE), round(0.35 * SAMPLE_RATE)
# From this length on, speech is heard best as recorded, bar digital silence and an abrupt end.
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
        sound = np.trim_zeros(levelled)
        padded = np.pad(sound, np.maximum(_missing_quiet(sound), _MARGIN))
        return padded + np.resize(_FLOOR, len(padded))
    padded = np.pad(levelled, (0, max(_missing_quiet(levelled)[1], 0)))
    peaks = np.maximum.reduceat(np.abs(padded), np.arange(0, len(padded), _BLOCK))
    silent = np.repeat(peaks < _SILENT_PEAK, _BLOCK)[: len(padded)]
    filled: Samples = padded + np.resize(_FLOOR, len(padded)) * silent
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


def _missing_quiet(sound: Samples) -> tuple[int, int]:
    """Before and after. Without it, speech passes for part of a sentence, and gains words."""
    loud = np.flatnonzero(np.abs(sound) > _PEAK / 10)
    before, after = (loud[0], len(sound) - loud[-1]) if len(loud) else (0, 0)
    return _QUIET_BEFORE - before, _QUIET_AFTER - after
