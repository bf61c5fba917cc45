"""What all connections share."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from ..identity import load_identity
from ..options import Options
from .asr_queue import AsrQueue
from .engines import Engines
from .handover import Handovers
from .limits import Limits
from .status import Status

T = TypeVar("T")


class Worker(ThreadPoolExecutor):
    """One thread, on which streams take turns."""

    def __init__(self, name: str) -> None:
        super().__init__(1, name)

    def run(self, work: Callable[..., T], *arguments: object) -> asyncio.Future[T]:
        return asyncio.get_running_loop().run_in_executor(self, work, *arguments)


class Services:
    def __init__(self, options: Options, limits: Limits) -> None:
        self.options = options
        self.limits = limits
        self.identity = load_identity(options.data_dir)
        self.engines: Engines = Engines(options, on_change=lambda: self.status.publish())
        self.status = Status(self.engines)
        self.wake_worker = Worker("wake")
        self.segmenting_worker = Worker("segmenter")
        self.asr_queue = AsrQueue()
        self.handovers = Handovers()
        self.transcriptions = 0

    def close(self) -> None:
        self.asr_queue.close()
        self.wake_worker.shutdown(cancel_futures=True)
        self.segmenting_worker.shutdown(cancel_futures=True)
