"""Parakeet's two threads, one for transcriptions and one for wake checks, and their order of work.

On one thread a check would either wait for a long transcription, or throw its progress away.
"""

import asyncio
import time
from collections.abc import Callable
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


class Priority(IntEnum):
    """How urgent a segment's transcription is."""

    FINISHED = 0  # a client is waiting for the answer
    EARLY = 1  # the speaker has paused, and may be done
    DICTATION = 2  # a part of an utterance that goes on


class WakeCheckQueue(JobQueue):
    """The wake checks of all streams."""

    def __init__(self) -> None:
        super().__init__("wake-check")
        self._pause: asyncio.TimerHandle | None = None

    async def run(
        self, work: Callable[[Cancellation], T], last_served_at: float, start_by: float | None
    ) -> T | None:
        """The work's result, or None if it was shed because it hadn't started in time.

        The stream served longest ago goes first, so a quiet room never queues behind televisions.
        """
        timeout = None if start_by is None else start_by - time.monotonic()
        if timeout is not None and timeout <= 0:
            return None
        job = self.add(Job(work, (last_served_at,)))
        try:
            await asyncio.wait([job.result], timeout=timeout)
            return await job.result if job.result.done() or job is self._running else None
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
