"""Finds the stretches of an utterance that are worth transcribing.

Every decision depends only on whole frames already heard. So the segments are the same however
the audio is chunked, and one that is transcribed early is the one that would be in the end.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from ..audio import Samples
from ..voice_activity import FRAME, frames_in
from .frame_stream import FrameStream

# A segment reaches as far as anything that may be speech. Silero's own threshold of 0.5 would
# cut off soft words. Below "likely" Parakeet isn't asked, which saves its time on plain noise.
POSSIBLE = 0.15
_LIKELY, _LIKELY_FRAMES = 0.3, 2
# The audio kept around the speech. Silero hears a word begin late, and also end late.
LEAD = frames_in(0.4)
TAIL = frames_in(0.16)
#: Follows the audio's end, so that a last word cut short ends like any other.
FINAL_SILENCE = np.zeros((TAIL + 4) * FRAME, np.float32)
# From each length on, this much of a pause ends a segment. A sentence stays in one piece, and
# a cut inside speech, at the most that the encoder takes, is rarely needed.
_CLOSING_PAUSES = [
    (frames_in(length), frames_in(pause)) for length, pause in ((14, 0.25), (8, 0.6), (0, 3))
]
_LONGEST = frames_in(24)
# Early work waits for a pause of this share of the segment, which keeps its total cost linear.
_PENDING_PAUSE_SHARE = 1 / 25


@dataclass(frozen=True)
class Segment:
    """A stretch of an utterance. Its places are in samples, and equal places mean equal audio."""

    start: int
    end: int
    samples: Samples = field(compare=False, repr=False)
    #: For each frame, the chance that it holds speech.
    chances: Samples = field(compare=False, repr=False)
    #: It was cut out of other voices or noise, and so doesn't begin and end in quiet.
    is_excerpt: bool = field(default=False, compare=False)
    #: The audio ended in the middle of a word.
    is_cut_off: bool = field(default=False, compare=False)


def likely_speech(start: int, frames: list[Samples], chances: list[float]) -> Segment | None:
    """These frames as a segment, unless they are plainly not speech."""
    if sum(chance >= _LIKELY for chance in chances) < _LIKELY_FRAMES:
        return None
    samples = np.concatenate(frames)
    return Segment(start, start + len(samples), samples, np.array(chances, np.float32))


class Splitter(Protocol):
    """Anything that turns arriving audio into segments."""

    def feed(self, samples: Samples) -> list[Segment]: ...

    def finish(self) -> list[Segment]: ...


def segments_of(blocks: Iterable[Samples], splitter: Splitter) -> Iterator[Segment]:
    """Each segment as soon as the blocks complete it."""
    for block in blocks:
        yield from splitter.feed(block)
    yield from splitter.finish()


class Segmenter:
    """Splits an utterance of any length at its pauses, and keeps every voice."""

    def __init__(self, stream: FrameStream | None = None) -> None:
        self._stream = stream or FrameStream()
        self._dropped = 0
        self._frames: list[Samples] = []
        self._chances: list[float] = []
        self._active_end = 0  # frames kept up to the last that may be speech
        #: How many frames have passed since the last that may be speech.
        self.silent_frames = 0

    def feed(self, samples: Samples) -> list[Segment]:
        """The segments that this audio completes."""
        frames, chances = self._stream.feed(samples)
        return self.add_frames(list(frames), chances.tolist())

    def add_frames(self, frames: list[Samples], chances: list[float]) -> list[Segment]:
        """Like `feed`, for what has already been through the stream."""
        return list(filter(None, map(self._advance, frames, chances)))

    @property
    def pending(self) -> Segment | None:
        """The last segment, if the speaker has paused and says no more."""
        if self._pause < max(TAIL, self._active_end * _PENDING_PAUSE_SHARE):
            return None
        return self._segment(self._active_end + TAIL)

    def finish(self) -> list[Segment]:
        """The segments that the end of the audio completes."""
        closed = self.feed(FINAL_SILENCE) if self._pause < TAIL else []
        last = self._segment(self._active_end + TAIL)
        return [*closed, last] if last else closed

    @property
    def _pause(self) -> int:
        return len(self._frames) - self._active_end

    def _advance(self, frame: Samples, chance: float) -> Segment | None:
        self._frames.append(frame)
        self._chances.append(chance)
        self.silent_frames += 1
        if chance >= POSSIBLE:
            self._active_end, self.silent_frames = len(self._frames), 0
        if not self._active_end:
            self._drop(max(0, len(self._frames) - LEAD))
            return None
        closing = next(pause for length, pause in _CLOSING_PAUSES if self._active_end >= length)
        if self._pause >= closing:
            return self._close(self._active_end + TAIL)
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
            self._drop(max(0, len(self._frames) - LEAD))
        return segment

    def _segment(self, count: int) -> Segment | None:
        start = self._stream.skipped + self._dropped * FRAME
        return likely_speech(start, self._frames[:count], self._chances[:count])

    def _drop(self, count: int) -> None:
        del self._frames[:count], self._chances[:count]
        self._dropped += count
        self._active_end = max(0, self._active_end - count)
