"""Tells an empty room from one where something is happening, for almost no computation."""

import numpy as np

from .engine import STEP
from .levels import FRAME, NOTHING, Levels, frames_in, from_db, quantile

_ROOM = frames_in(4)
# A steady hiss never rises by the first of these, in dB, and speech always by the second. Between
# them, the rise must be clear of the room's own flutter, which noise suppression makes large.
_LEAST_RISE, _MOST_RISE, _FLUTTERS = from_db(5), from_db(17), 2.0
# Longer than a pause within a phrase, and than the keyword model takes to write its last piece.
_HOLD_STEPS = 12


class Gate:
    """Opens when any band rises clear of its usual level, and closes a while after."""

    def __init__(self) -> None:
        self._quiet_steps = _HOLD_STEPS

    def is_open(self, levels: Levels) -> bool:
        """To be asked once after each step."""
        recent, bar = levels.powers[-_ROOM:], np.array(_LEAST_RISE * NOTHING)
        # A stream may begin in mid-speech, so at first the room is taken to be silent.
        if len(recent) >= frames_in(1):
            usual = quantile(recent, 0.4)
            flutter = quantile(recent, 0.85) / usual
            bar = usual * np.minimum(_LEAST_RISE * flutter**_FLUTTERS, _MOST_RISE)
        risen = (recent[-STEP // FRAME :].mean(axis=0) > bar).any()
        self._quiet_steps = 0 if risen else self._quiet_steps + 1
        return self._quiet_steps < _HOLD_STEPS
