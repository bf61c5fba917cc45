"""One breath: gives a transcription the words that were said before the detection arrived.

Home Assistant closes the wake stream when it gets our detection, and opens a new connection for
the command. Neither names its satellite, and one room's speech must never enter another's, so in
any doubt nothing is handed over.
"""

import asyncio
import logging
import math
import time

import numpy as np

from ..audio import SAMPLE_RATE, Samples
from ..wake.phrase import Phrase
from .breath import Breath
from .joint import continues
from .net.connection import Connection

_LOGGER = logging.getLogger(__name__)

_SAME_MOMENT_SECONDS = 0.1
# By then, every transcription of that moment has sent its first audio.
_RIVALS_SECONDS = 0.3
# How long a closed stream's last chunks may take to get through a busy wake worker, and how long
# the transcription's first chunks may take to arrive.
_GRACE_SECONDS = 1.0
_LONGEST_TAIL = 4 * SAMPLE_RATE
_PHRASE_MARGIN = SAMPLE_RATE // 4
_NOTHING: Samples = np.zeros(0, np.float32)


class Tail:
    """The last few seconds of a wake stream."""

    def __init__(self, connection: Connection, handovers: "Handovers") -> None:
        self.connection = connection
        self.complete = asyncio.Event()
        self._offers = handovers.offers
        self._recent = _NOTHING
        self._end = self._phrase_start = self._phrase_end = 0
        self._claims = 0

    @property
    def on_offer(self) -> bool:
        return self in self._offers

    def extend(self, samples: Samples) -> None:
        self._recent = np.concatenate([self._recent, samples])[-_LONGEST_TAIL:]
        self._end += len(samples)
        if self._end - self._phrase_end > _LONGEST_TAIL:  # the client didn't act on the detection
            self._offers.discard(self)

    def offer(self, phrase: Phrase, start: int, end: int) -> None:
        self._phrase, self._phrase_start, self._phrase_end = phrase, start - _PHRASE_MARGIN, end
        self._offers.add(self)

    def close(self, last_samples: Samples) -> None:
        self.extend(last_samples)
        self.complete.set()
        if self.on_offer and self.connection.ended_at is not None:
            asyncio.get_running_loop().call_later(_GRACE_SECONDS, self.withdraw)
        else:
            self.withdraw()

    def withdraw(self) -> None:
        self._offers.discard(self)
        self._recent = _NOTHING

    async def give(self, following: Samples, decide_at: float) -> Breath | None:
        """Only if the caller's audio, and nobody else's, carries on from it."""
        audio = self._recent
        if not continues(audio, following):
            return None
        self._claims += 1
        await asyncio.sleep(decide_at - time.monotonic())
        if self._claims > 1:
            return None
        self.withdraw()
        start, end = (
            max(0, len(audio) - (self._end - at)) for at in (self._phrase_start, self._phrase_end)
        )
        seconds = (len(audio) - end) / SAMPLE_RATE
        _LOGGER.debug("%s: kept %.2f s from before the detection", self.connection.peer, seconds)
        return Breath(self._phrase, audio[start:end], audio[end:])


class Handovers:
    def __init__(self) -> None:
        self.offers: set[Tail] = set()

    async def claim(self, peer: str, began_at: float, first_samples: Samples) -> Breath | None:
        if not any(tail.connection.peer == peer for tail in self.offers):
            return None
        # A second stream may be about to close too.
        await asyncio.sleep(began_at + _SAME_MOMENT_SECONDS - time.monotonic())
        closed = [
            tail
            for tail in self.offers
            if tail.connection.peer == peer
            and abs((tail.connection.ended_at or math.inf) - began_at) <= _SAME_MOMENT_SECONDS
        ]
        if len(closed) != 1:
            return None
        try:
            await asyncio.wait_for(closed[0].complete.wait(), _GRACE_SECONDS)
        except TimeoutError:
            return None
        return await closed[0].give(first_samples, began_at + _RIVALS_SECONDS)
