"""How loud the last few seconds were, in a few bands."""

import numpy as np
import numpy.typing as npt

from ..audio import SAMPLE_RATE, Samples
from .engine import STEP, Signs

Powers = npt.NDArray[np.float64]

FRAME = STEP // 2
#: A band's power when the last bit of 16-bit audio flickers.
NOTHING = 1e-5
# In bands, so that neither a hum nor a hiss can hide speech.
_BINS = np.array([100, 400, 1000, 2500, 7000]) * FRAME // SAMPLE_RATE
_WINDOW = np.hanning(FRAME).astype(np.float32)
# The longest phrase, and the room before it.
_KEPT_SECONDS = 12
# A greater contrast than this says no more about who is speaking.
_MOST_DB = 30.0


def frames_in(seconds: float) -> int:
    return round(seconds * SAMPLE_RATE / FRAME)


def from_db(decibels: float) -> float:
    return float(10 ** (decibels / 10))


def quantile(powers: Powers, share: float) -> Powers:
    """Along time. It is many times quicker than numpy's own, which matters at every step."""
    rank = int(share * (len(powers) - 1))
    ranked: Powers = np.partition(powers, rank, axis=0)[rank]
    return ranked


class Levels:
    def __init__(self, position: int) -> None:
        #: Where in the stream the last frame ends.
        self.position = position
        #: A row for each frame, the oldest first, and a column for each band.
        self.powers: Powers = np.zeros((0, len(_BINS) - 1))

    def add(self, step: Samples) -> None:
        spectrum = np.abs(np.fft.rfft(step.reshape(-1, FRAME) * _WINDOW)[:, : _BINS[-1]])
        powers = np.add.reduceat(spectrum * spectrum, _BINS[:-1], axis=1) + NOTHING
        self.powers = np.concatenate([self.powers[-frames_in(_KEPT_SECONDS) :], powers])
        self.position += STEP

    def position_of(self, frame: int) -> int:
        return self.position - (len(self.powers) - frame) * FRAME

    def signs(self, start: int, end: int) -> Signs:
        """How a span stands out from the sound around it, as a voice near the microphone does."""
        total = self.powers.sum(axis=1)
        first, last = (len(total) - (self.position - at) // FRAME for at in (start, end))
        first = min(max(0, first), len(total) - 1)
        peak = total[first : max(first + 1, last)].max()

        def above(powers: Powers, share: float = 1) -> float:
            if not len(powers):  # the stream began here, which tells nothing either way
                return _MOST_DB / 2
            decibels = 10 * np.log10(peak / quantile(powers, share))
            return float(np.clip(decibels, -_MOST_DB / 3, _MOST_DB))

        def before(seconds: float) -> Powers:
            # A start is never exact, so the frames next to it are left out.
            earlier: Powers = total[: max(0, first - 2)]
            return earlier[-frames_in(seconds) :]

        return {
            "above_just_before": above(before(0.3)),
            "above_second_before": above(before(1)),
            "above_room": above(before(4), 0.9),
            "above_floor": above(total[-frames_in(4) :], 0.15),
            "above_now": above(total[-frames_in(0.16) :]),
        }
