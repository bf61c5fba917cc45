"""What all connections share."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from ..identity import identity_to_serve_with
from ..options import Options
from .engines import Engines
from .history.lesson import Teaching
from .history.recent import Recent
from .job_queue import JobQueue
from .net.limited_log import LimitedLog
from .net.limits import Limits
from .net.slots import Slots
from .parakeet_queue import TranscriptionQueue, WakeCheckQueue
from .status import Status

T = TypeVar("T")


class Workers(ThreadPoolExecutor):
    """Threads for short work, which can be awaited."""

    def run(self, work: Callable[..., T], *arguments: object) -> asyncio.Future[T]:
        return asyncio.get_running_loop().run_in_executor(self, work, *arguments)


class Services:
    """The models, threads and scarce places of one server."""

    def __init__(self, options: Options, limits: Limits) -> None:
        self.options = options
        self.limits = limits
        self.identity = identity_to_serve_with(options.data_dir)
        self.engines: Engines = Engines(options, on_change=lambda: self.status.publish())
        self.log = LimitedLog()
        self.clients = Slots(limits.clients, "clients", "too-many-clients")
        self.wake_streams = Slots(limits.wake_streams, "wake streams")
        self.transcriptions = Slots(limits.transcriptions, "transcriptions")
        self.name_characters = Slots(limits.name_characters, "characters of requests' names")
        self.status = Status(self.engines, self.wake_streams)
        # With more, they mostly fight over Python's lock, and every stream lags.
        self.wake_workers = Workers(max(1, options.threads // 2), "wake")
        self.segmenting_worker = Workers(1, "segmenter")
        self.wake_checks = WakeCheckQueue()
        self.asr_queue = TranscriptionQueue(self.wake_checks)
        self.name_queue = JobQueue("names")
        self.fixes = JobQueue("fixes")
        self.recent = Recent(limits.history_seconds)
        self.teaching = Teaching(limits)

    def close(self) -> None:
        for queue in (self.asr_queue, self.wake_checks, self.name_queue, self.fixes):
            queue.close()
        self.wake_workers.shutdown(cancel_futures=True)
        self.segmenting_worker.shutdown(cancel_futures=True)
