"""A worker thread, and the cancellable jobs that wait for it."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from ..runtime import Cancellation, Cancelled

T = TypeVar("T")


@dataclass(eq=False)
class Job(Generic[T]):
    """A piece of work. Cancelling `result` abandons it, even in the middle of an inference."""

    work: Callable[[Cancellation], T]
    rank: tuple[float, ...]
    samples: int = 0
    interruptions: int = 0
    result: asyncio.Future[T] = field(default_factory=asyncio.Future)
    cancellation: Cancellation = field(default_factory=Cancellation)


class JobQueue:
    """Runs one job at a time, the lowest rank first.

    All its state belongs to the event loop; only `Job.work` runs on the thread.
    """

    def __init__(self, name: str) -> None:
        self._thread = ThreadPoolExecutor(1, name)
        self._jobs: list[Job[Any]] = []
        self._running: Job[Any] | None = None

    def add(self, job: Job[T]) -> Job[T]:
        job.result.add_done_callback(lambda _: self._remove(job))
        self._jobs.append(job)
        self._schedule()
        return job

    def close(self) -> None:
        for job in self._jobs:
            job.result.cancel()
            job.cancellation.cancel()
        self._thread.shutdown(wait=False)

    def _next(self) -> Job[Any] | None:
        unfinished = (job for job in self._jobs if not job.result.done())
        return min(unfinished, key=lambda job: job.rank, default=None)

    def _schedule(self) -> None:
        if self._running is None and (job := self._next()):
            self._running = job
            job.cancellation = Cancellation()
            loop = asyncio.get_running_loop()
            run = loop.run_in_executor(self._thread, job.work, job.cancellation)
            run.add_done_callback(lambda _: self._ended(job, run))

    def _ended(self, job: Job[T], run: asyncio.Future[T]) -> None:
        self._running = None
        error = run.exception()
        if not job.result.done():
            if error is None:
                job.result.set_result(run.result())
            elif isinstance(error, Cancelled):  # interrupted, so it starts again later
                job.interruptions += 1
            else:
                job.result.set_exception(error)
        self._schedule()

    def _remove(self, job: Job[Any]) -> None:
        job.cancellation.cancel()
        self._jobs.remove(job)
        del job.work  # it holds the audio, which a long dictation must not keep
