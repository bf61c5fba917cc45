"""Finds the stretches of an utterance that are worth transcribing.

Every decision depends only on whole frames already heard. So the segments are the same however
the audio is chunked, and one that is transcribed early is the one that would be in the end.
"""

from dataclasses import dataclass, field

import numpy as np

from ..audio import SAMPLE_RATE, Samples
from ..voice_activity import FRAME, VoiceActivity


def _frames(seconds: float) -> int:
    return round(seconds * SAMPLE_RATE / FRAME)


# A segment needs likely speech, and reaches as far as anything that may be speech.
_POSSIBLE = 0.15
_LIKELY, _LIKELY_FRAMES = 0.3, 2
_SURE, _SURE_FRAMES = 0.95, 6
_LEAD = _frames(0.4)
_TAIL = _frames(0.16)
# From each length on, this much of a pause ends a segment. A command stays in one piece.
_CLOSING_PAUSES = [
    (_frames(length), _frames(pause)) for length, pause in ((14, 0.25), (8, 0.6), (0, 3))
]
_LONGEST = _frames(24)
# Early work waits for a pause of this share of the segment, which keeps its total cost linear.
_PENDING_PAUSE_SHARE = 1 / 25


@dataclass(frozen=True)
class Segment:
    """Within an utterance, equal places mean equal audio. Places are in samples."""

    start: int
    end: int
    samples: Samples = field(compare=False, repr=False)
    #: If not, it may be a bark, a sneeze or music.
    surely_speech: bool = field(compare=False)


class Segmenter:
    def __init__(self) -> None:
        self._activity = VoiceActivity()
        self._unframed: Samples = np.zeros(0, np.float32)
        self._started = False
        self._offset = 0  # of the first frame kept, in samples
        self._frames: list[Samples] = []
        self._chances: list[float] = []
        self._active_end = 0  # frames kept up to the last that may be speech

    def feed(self, samples: Samples) -> list[Segment]:
        """The segments that this audio completes."""
        if not self._started:
            # Frames count from the first sound, so that digital silence before it changes nothing.
            sound = np.trim_zeros(samples, "f")
            self._offset += len(samples) - len(sound)
            samples, self._started = sound, len(sound) > 0
        audio = np.concatenate([self._unframed, samples])
        whole = len(audio) // FRAME * FRAME
        self._unframed = audio[whole:]
        closed = (self._advance(frame) for frame in audio[:whole].reshape(-1, FRAME))
        return [segment for segment in closed if segment]

    @property
    def pending(self) -> Segment | None:
        """The last segment, if the speaker has paused and says no more."""
        if self._pause < max(_TAIL, self._active_end * _PENDING_PAUSE_SHARE):
            return None
        return self._segment(self._active_end + _TAIL)

    def finish(self) -> list[Segment]:
        closed = []
        if self._pause < _TAIL and self._started:
            # As if silence followed, so that a last word cut short ends like any other.
            closed = self.feed(np.zeros((_TAIL + 4) * FRAME, np.float32))
        last = self._segment(self._active_end + _TAIL)
        return [*closed, last] if last else closed

    @property
    def _pause(self) -> int:
        return len(self._frames) - self._active_end

    def _advance(self, frame: Samples) -> Segment | None:
        chance = self._activity(frame)
        self._frames.append(frame)
        self._chances.append(chance)
        if chance >= _POSSIBLE:
            self._active_end = len(self._frames)
        if not self._active_end:
            self._drop(max(0, len(self._frames) - _LEAD))
            return None
        closing = next(pause for length, pause in _CLOSING_PAUSES if self._active_end >= length)
        if self._pause >= closing:
            return self._close(self._active_end + _TAIL)
        if len(self._frames) >= _LONGEST:
            return self._close(self._quietest_place())
        return None

    def _quietest_place(self) -> int:
        """The likeliest gap between words in the second half."""
        first, width = _LONGEST // 2, 5
        loudness = np.std(self._frames[first:], axis=1)
        activity = np.array(self._chances[first:]) + loudness / max(loudness.max(), 1e-9)
        return first + int(np.convolve(activity, np.ones(width), "valid").argmin()) + width // 2

    def _close(self, count: int) -> Segment | None:
        segment = self._segment(count)
        self._drop(count)
        if not self._active_end:
            self._drop(max(0, len(self._frames) - _LEAD))
        return segment

    def _segment(self, count: int) -> Segment | None:
        chances = np.array(self._chances[:count])
        if (chances >= _LIKELY).sum() < _LIKELY_FRAMES:
            return None
        sure = bool((chances >= _SURE).sum() >= _SURE_FRAMES)
        samples = np.concatenate(self._frames[:count])
        return Segment(self._offset, self._offset + len(samples), samples, sure)

    def _drop(self, count: int) -> None:
        del self._frames[:count], self._chances[:count]
        self._offset += count * FRAME
        self._active_end = max(0, self._active_end - count)
