"""One unbroken run of the keyword model over a stream."""

import numpy as np

from ...audio import Samples
from ..candidate import Clip
from .features import HOP, Floats, mel_energies
from .frames import FrameStream
from .keyword_model import FRAME, KeywordModel
from .phrase_search import SETTLING_FRAMES, Hit, Network, Search

# The model writes a piece up to this many frames after its sound.
_LAG = 4
# What is said in these frames before a span shows whether it is part of a sentence.
_FRAMES_BEFORE = 16
# As long as the audio is kept.
_KEPT_FRAMES = 250
# A hit repeats an earlier one unless it ends this much later or scores this much more.
_REPEAT_FRAMES, _REPEAT_NATS = 8, 1.5


class Decoding:
    """The model's state from when the gate opens until it closes."""

    def __init__(self, model: KeywordModel, network: Network, start: int) -> None:
        self.start = start
        self.search = Search(model, network)
        self.encoder = FrameStream(model)
        self.frames: list[Floats] = []
        #: Each phrase's latest hit.
        self.hits: dict[int, Hit] = {}
        self._unframed: Samples = np.zeros(0, np.float32)

    def feed(self, samples: Samples) -> list[Hit]:
        audio = np.concatenate([self._unframed, samples])
        energies = mel_energies(audio)
        self._unframed = audio[len(energies) * HOP :]
        if frames := self.encoder.feed(energies):
            self.frames = [*self.frames, *frames][-_KEPT_FRAMES:]
        return self.search.advance(frames)

    def is_new(self, hit: Hit) -> bool:
        earlier = self.hits.get(hit.phrase)
        return (
            earlier is None
            or hit.last_frame > earlier.last_frame + _REPEAT_FRAMES
            or hit.score > earlier.score + _REPEAT_NATS
        )

    def span(self, hit: Hit) -> tuple[int, int]:
        return self.start + (hit.first_frame - _LAG) * FRAME, self.start + hit.last_frame * FRAME

    def around(self, clip: Clip, peeked: list[Floats]) -> tuple[list[Floats], list[Floats]]:
        """The frames just before a clip's span, and those inside it."""
        frames, oldest = [*self.frames, *peeked], self.search.frame - len(self.frames)
        first, last = ((at - self.start) // FRAME for at in (clip.start, clip.end))
        before, first, stop = (
            max(SETTLING_FRAMES, oldest, frame) - oldest
            for frame in (first - _FRAMES_BEFORE, first, last + _LAG + 2)
        )
        return frames[before:first], frames[first:stop]

    def since(self, position: int, peeked: list[Floats]) -> Floats:
        """The frames from that place in the stream on: one at least."""
        frames = [*self.frames, *peeked]
        wanted = self.search.frame + len(peeked) - (position - self.start) // FRAME
        return np.array(frames[-max(1, wanted) :])
