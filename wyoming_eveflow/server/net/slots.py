"""Scarce places, which a client keeps only while it does work or nobody else needs them."""

import math
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

from ...errors import EveflowError

# Audio counts double, so that a microphone builds up a reserve against a network's hiccups,
# and a trickle of samples doesn't.
_CREDIT_PER_AUDIO_SECOND = 2
_MOST_CREDIT_SECONDS = 2


class Activity:
    """Whether a client is working: sending audio at a microphone's pace, or waiting for us."""

    def __init__(self) -> None:
        #: A client that has proved the token never loses its place.
        self.trusted = False
        self.working_until = time.monotonic()

    def add_audio(self, seconds: float) -> None:
        if seconds > 0:
            now = time.monotonic()
            earned = max(self.working_until, now) + _CREDIT_PER_AUDIO_SECOND * seconds
            self.working_until = min(earned, now + _MOST_CREDIT_SECONDS)

    def end_request(self) -> None:
        self.working_until = min(self.working_until, time.monotonic())

    @contextmanager
    def waiting_for_server(self) -> Iterator[None]:
        self.working_until = math.inf
        try:
            yield
        finally:
            self.working_until = time.monotonic() + _MOST_CREDIT_SECONDS


class Holder(Protocol):
    """A client, as `Slots` sees it."""

    peer: str
    activity: Activity

    def disconnect(self, error: EveflowError) -> None: ...


class Slots:
    """A limited number of places. When they run out, the longest idle holder makes room.

    If all are working, the address with the most places gives one up to an address with fewer.
    """

    def __init__(self, limit: int, things: str, code: str = "busy") -> None:
        self._limit = limit
        self._refusal = f"The limit of {limit} {things} at once is reached"
        self._code = code
        self._held: dict[Holder, int] = {}

    def __len__(self) -> int:
        return sum(self._held.values())

    def take(self, holder: Holder, count: int = 1) -> None:
        """Raises `EveflowError` if nobody has to make room."""
        while len(self) + count > self._limit:
            loser = self._longest_idle() or self._over_its_share(holder.peer, count)
            if loser is None:
                raise EveflowError(self._refusal, self._code)
            self.release(loser)
            reason = f"{self._refusal}, and another client needed this one's place"
            loser.disconnect(EveflowError(reason, self._code))
        self._held[holder] = count

    def release(self, holder: Holder) -> None:
        self._held.pop(holder, None)

    def _untrusted(self) -> list[Holder]:
        return [holder for holder in self._held if not holder.activity.trusted]

    def _longest_idle(self) -> Holder | None:
        now = time.monotonic()
        idle = (holder for holder in self._untrusted() if holder.activity.working_until <= now)
        return min(idle, key=lambda holder: holder.activity.working_until, default=None)

    def _over_its_share(self, peer: str, count: int) -> Holder | None:
        shares: Counter[str] = Counter()
        for holder, held in self._held.items():
            shares[holder.peer] += held
        # The newest first, which has least to lose.
        richer = (h for h in reversed(self._untrusted()) if shares[h.peer] > shares[peer] + count)
        return max(richer, key=lambda holder: shares[holder.peer], default=None)
