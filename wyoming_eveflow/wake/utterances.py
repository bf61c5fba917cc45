"""Finds where the nearest voice starts and stops, by its level alone.

A television never pauses for the speaker, so a pause here is only a return to the room's level.
"""

from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from .engine import STEP
from .levels import FRAME, Levels, Powers, frames_in, from_db, quantile

# The nearest voice is whatever was loudest in about the time that a phrase takes.
_RECENT = frames_in(1.2)
# Stressed syllables lie within the first of these below the peak, and faint sounds the second.
_STRESSED, _FAINT = from_db(-9), from_db(-30)
# A sound stands out if it clears nearly all that the room did before, by this much.
_ROOM, _ROOM_SHARE, _ABOVE_ROOM = frames_in(3), 0.9, from_db(7)
# A burst of sound that stays further below the peak than this is someone else's.
_SAME_VOICE = from_db(-12)
# Gaps: longer than a stop consonant, longer than an unstressed syllable, and a comma.
_SILENT_GAP, _MASKED_GAP, _COMMA = frames_in(0.16), frames_in(0.28), frames_in(0.52)
# Down this far, a gap is silence and not a syllable that the room has masked.
_SILENT = from_db(-20)


class Utterance(NamedTuple):
    #: None if the voice has gone on for too long to be a phrase.
    start: int | None
    end: int
    #: If not, it is still going on, but has had the time to say a phrase.
    paused: bool


class _Voice(NamedTuple):
    #: The frames that hold it: never none.
    frames: npt.NDArray[np.intp]
    stands_out: bool
    #: Whether the last few frames are silence.
    silent: bool


class UtteranceFinder:
    def __init__(self) -> None:
        #: Where the voice last began after a gap, as far back as a phrase could reach.
        self.start: int | None = None
        self._reported_end = self._reported_start = -1

    def step(self, levels: Levels, longest: int, ended: bool = False) -> Utterance | None:
        """Each pause is reported once. `longest` is how many samples a phrase may take."""
        voice = _nearest_voice(levels.powers)
        gaps = np.diff(voice.frames, prepend=-_COMMA - 1) - 1
        end = levels.position_of(int(voice.frames[-1]) + 1)
        self.start, fresh = None, False
        for index in np.flatnonzero(gaps >= _MASKED_GAP)[::-1]:
            onset = levels.position_of(int(voice.frames[index]))
            if end - onset > longest:
                break
            self.start = onset
            if fresh := gaps[index] >= _COMMA:
                break
        start = self.start if fresh or voice.stands_out else None
        gap = len(levels.powers) - 1 - voice.frames[-1]
        if ended or (_SILENT_GAP if voice.silent else _MASKED_GAP) <= gap < _COMMA:
            if end <= self._reported_end + _SILENT_GAP * FRAME:
                return None
            self._reported_end = end
            return Utterance(start, end, paused=True)
        if start is None or not fresh or start <= self._reported_start or end <= self._reported_end:
            return None
        if levels.position + STEP <= start + longest:
            return None
        self._reported_start = start
        return Utterance(start, end, paused=False)


def _nearest_voice(powers: Powers) -> _Voice:
    floor = quantile(powers[-_ROOM:], 0.15)
    excess = np.maximum(powers - floor, 0).sum(axis=1)
    peak = excess[-_RECENT:].max()
    stressed = excess >= _STRESSED * peak
    frames = np.flatnonzero(stressed)
    apart = _COMMA + _MASKED_GAP  # stressed syllables on either side of a comma
    first = frames[np.flatnonzero(np.diff(frames, prepend=-apart - 1) > apart)[-1]]
    before = powers[: max(0, first - _MASKED_GAP)][-_ROOM:]
    bar = _ABOVE_ROOM * (quantile(before, _ROOM_SHARE) if len(before) else floor)
    faint = (powers > bar).any(axis=1) & (excess > _FAINT * peak)
    frames = np.flatnonzero(stressed | faint)
    bursts = np.cumsum(np.diff(frames, prepend=0) > _SILENT_GAP)
    loud = stressed[frames] | (excess[frames] > max(_SAME_VOICE * peak, bar.sum()))
    total = powers[-_RECENT:].sum(axis=1)
    return _Voice(
        frames[np.bincount(bursts, loud)[bursts] > 0],
        stands_out=bool(peak > bar.sum()),
        silent=bool(total[-_SILENT_GAP:].max() < _SILENT * total.max()),
    )
