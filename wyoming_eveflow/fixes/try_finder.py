"""Finds the short utterances in a stream, which are someone's tries while they teach."""

from collections import deque

import numpy as np

from ..asr.frame_stream import FrameStream
from ..audio import Samples
from ..voice_activity import frames_in

# Silero's own threshold.
_SPEECH = 0.5
# The listeners judge a voice against the room before it.
_LEAD = frames_in(1.0)
# Longer than a pause inside a phrase or a command.
_PAUSE = frames_in(0.7)
# Anything shorter is a knock, and anything longer is talk.
_SHORTEST, _LONGEST = frames_in(0.2), frames_in(5)


class TryFinder:
    """Holds a few seconds of audio at most."""

    def __init__(self) -> None:
        self._stream = FrameStream()
        self._frames: deque[Samples] = deque(maxlen=_LEAD + _LONGEST + _PAUSE)
        #: Frames since the utterance began, or 0 between two, and since its last speech.
        self._length = self._silent = 0
        self._since_last = 0

    def feed(self, samples: Samples) -> list[Samples]:
        """The tries that this audio completes, each with the room around it."""
        tries = []
        for frame, chance in zip(*self._stream.feed(samples), strict=True):
            self._frames.append(frame)
            self._since_last += 1
            self._silent = 0 if chance >= _SPEECH else self._silent + 1
            if self._length or not self._silent:
                self._length += 1
            if self._length and self._silent >= _PAUSE:
                if _SHORTEST <= self._length - self._silent <= _LONGEST:
                    kept = min(self._length + _LEAD, self._since_last)
                    tries.append(np.concatenate(list(self._frames)[-kept:]))
                # The next try's lead may share this pause, but none of the speech.
                self._length, self._since_last = 0, _PAUSE * 2 // 3
        return tries
