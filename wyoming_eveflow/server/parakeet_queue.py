"""Parakeet's one thread, and the order in which work gets it."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, Generic, TypeVar

from ..runtime import Cancellation, Cancelled

T = TypeVar("T")

# After this many restarts a job runs to its end, so that a busy house can't starve it.
_MOST_INTERRUPTIONS = 2


class Priority(IntEnum):
    FINISHED = 0  # a client is waiting for the answer
    EARLY = 1  # the speaker has paused, and may be done
    DICTATION = 2  # a part of an utterance that goes on
    WAKE_CHECK = 3


@dataclass(eq=False)
class Job(Generic[T]):
    """Cancelling `result` abandons the work, even in the middle of an inference."""

    work: Callable[[Cancellation], T]
    priority: Priority
    samples: int
    result: asyncio.Future[T]
    interruptions: int = 0
    stale: bool = False
    cancellation: Cancellation = field(default_factory=Cancellation)
    queued_at: float = field(default_factory=time.monotonic)


class AsrQueue:
    """All its state belongs to the event loop; only `Job.work` runs on the thread."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "asr")
        self._jobs: list[Job[Any]] = []
        self._running: Job[Any] | None = None

    @property
    def samples(self) -> int:
        return sum(job.samples for job in self._jobs)

    def submit(
        self, work: Callable[[Cancellation], T], priority: Priority, samples: int = 0
    ) -> Job[T]:
        job = Job(work, priority, samples, asyncio.get_running_loop().create_future())
        job.result.add_done_callback(lambda _: self._remove(job))
        self._jobs.append(job)
        self._schedule()
        return job

    def change_priority(self, job: Job[Any], priority: Priority) -> None:
        job.priority = priority
        job.queued_at = time.monotonic()
        self._schedule()

    def shed(self, job: Job[Any]) -> None:
        """Cancels a job, unless it is being worked on and gets to its end undisturbed."""
        job.stale = True
        if job is not self._running:
            job.result.cancel()

    def close(self) -> None:
        for job in self._jobs:
            job.result.cancel()
        if self._running is not None:
            self._running.cancellation.cancel()
        self._thread.shutdown()

    def _remove(self, job: Job[Any]) -> None:
        job.cancellation.cancel()
        self._jobs.remove(job)
        del job.work  # it holds the audio, which a long dictation must not keep

    def _schedule(self) -> None:
        waiting = [job for job in self._jobs if not job.result.done()]
        if not waiting:
            return
        first = min(waiting, key=lambda job: (job.priority, job.queued_at))
        running = self._running
        if running is None:
            self._running = first
            first.cancellation = Cancellation()
            loop = asyncio.get_running_loop()
            run = loop.run_in_executor(self._thread, first.work, first.cancellation)
            run.add_done_callback(lambda _: self._ended(first, run))
        elif (
            first.priority == Priority.FINISHED != running.priority
            and running.interruptions < _MOST_INTERRUPTIONS
        ):
            running.cancellation.cancel()

    def _ended(self, job: Job[T], run: asyncio.Future[T]) -> None:
        self._running = None
        error = run.exception()
        if not job.result.done():
            if error is None:
                job.result.set_result(run.result())
            elif not isinstance(error, Cancelled):
                job.result.set_exception(error)
            elif job.stale:
                job.result.cancel()
            else:
                job.interruptions += 1
        self._schedule()
