"""Parakeet's two threads, one for transcriptions and one for wake checks, and their order of work.

On one thread a check would either wait for a long transcription, or throw its progress away.
"""

import asyncio
import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, TypeVar

from ..audio import SAMPLE_RATE
from ..runtime import Cancellation
from .job_queue import Job, JobQueue

T = TypeVar("T")

# After this many restarts a job runs to its end, so that a busy house can't starve it.
_MOST_INTERRUPTIONS = 2
# No check starts for this long once there is speech to transcribe: time enough for a command, and
# a third of what a check may wait.
_HEAD_START_SECONDS = 0.5
# Talk pauses, and so asks for a check, more often than this.
_QUIET_SECONDS = 15


class Priority(IntEnum):
    """How urgent a segment's transcription is."""

    FINISHED = 0  # a client is waiting for the answer
    EARLY = 1  # the speaker has paused, and may be done
    DICTATION = 2  # a part of an utterance that goes on


@dataclass
class Turns:
    """When one stream last asked for a wake check, and last got one."""

    asked_at: float = -math.inf
    served_at: float = -math.inf


class WakeCheckQueue(JobQueue):
    """The wake checks of all streams."""

    def __init__(self) -> None:
        super().__init__("wake-check")
        self._pause: asyncio.TimerHandle | None = None

    async def run(
        self, work: Callable[[Cancellation], T], turns: Turns, start_by: float | None
    ) -> T | None:
        """The work's result, or None if it was shed because it hadn't started in time.

        A room that was quiet goes before those with talk, and then the one served longest ago.
        """
        now = time.monotonic()
        talking, turns.asked_at = now - turns.asked_at < _QUIET_SECONDS, now
        if start_by is not None and start_by <= now:
            return None
        job = self.add(Job(work, (talking, turns.served_at)))
        try:
            await asyncio.wait([job.result], timeout=start_by and start_by - now)
            if not (job.result.done() or job is self._running):
                return None
            turns.served_at = time.monotonic()
            return await job.result
        finally:
            job.result.cancel()

    def pause(self, seconds: float) -> None:
        self._pause = asyncio.get_running_loop().call_later(seconds, self.resume)

    def resume(self) -> None:
        if self._pause:
            self._pause.cancel()
            self._pause = None
            self._schedule()

    def _schedule(self) -> None:
        if not self._pause:
            super()._schedule()


class TranscriptionQueue(JobQueue):
    """The segments of all transcriptions. A finished utterance interrupts less urgent work."""

    def __init__(self, wake_checks: WakeCheckQueue) -> None:
        super().__init__("asr")
        self._wake_checks = wake_checks

    @property
    def samples(self) -> int:
        return sum(job.samples for job in self._jobs)

    def submit(
        self, work: Callable[[Cancellation], T], priority: Priority, samples: int = 0
    ) -> Job[T]:
        if self._running is None:
            self._wake_checks.pause(_HEAD_START_SECONDS)
        return self.add(Job(work, _rank(priority, samples), samples))

    def change_priority(self, job: Job[Any], priority: Priority) -> None:
        job.rank = _rank(priority, job.samples)
        self._schedule()

    def _schedule(self) -> None:
        super()._schedule()
        running, first = self._running, self._next()
        if running is None:
            self._wake_checks.resume()
        elif (
            first is not None
            and first.rank[0] == Priority.FINISHED != running.rank[0]
            and running.interruptions < _MOST_INTERRUPTIONS
        ):
            running.cancellation.cancel()


def _rank(priority: Priority, samples: int) -> tuple[float, float]:
    """A command overtakes longer speech, but only for as long as that speech lasts."""
    return priority, time.monotonic() + samples / SAMPLE_RATE
