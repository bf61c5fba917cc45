"""Cuts arriving audio into frames, each with the chance that it holds speech."""

import numpy as np

from ..audio import Samples
from ..voice_activity import FRAME, VoiceActivity


class FrameStream:
    """Frames count from the first sound, so that digital silence before it changes nothing."""

    def __init__(self) -> None:
        self._activity = VoiceActivity()
        self._unframed: Samples = np.zeros(0, np.float32)
        self._started = False
        #: How many samples of digital silence came before the first frame.
        self.skipped = 0

    def feed(self, samples: Samples) -> tuple[Samples, Samples]:
        """The frames that this audio completes, as rows, and the chance for each."""
        if not self._started:
            sound = np.trim_zeros(samples, "f")
            self.skipped += len(samples) - len(sound)
            samples, self._started = sound, len(sound) > 0
        audio = np.concatenate([self._unframed, samples])
        whole = len(audio) // FRAME * FRAME
        self._unframed = audio[whole:]
        frames = audio[:whole].reshape(-1, FRAME)
        return frames, self._activity.chances(frames)
