"""What all connections share."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from ..identity import load_identity
from ..options import Options
from .engines import Engines
from .net.limits import Limits
from .parakeet_queue import AsrQueue
from .status import Status

T = TypeVar("T")


class Workers(ThreadPoolExecutor):
    def run(self, work: Callable[..., T], *arguments: object) -> asyncio.Future[T]:
        return asyncio.get_running_loop().run_in_executor(self, work, *arguments)


class Services:
    def __init__(self, options: Options, limits: Limits) -> None:
        self.options = options
        self.limits = limits
        self.identity = load_identity(options.data_dir)
        self.engines: Engines = Engines(options, on_change=lambda: self.status.publish())
        self.status = Status(self.engines)
        # With more, they mostly fight over Python's lock, and every stream lags.
        self.wake_workers = Workers(max(1, options.threads // 2), "wake")
        self.segmenting_worker = Workers(1, "segmenter")
        self.asr_queue = AsrQueue()
        self.transcriptions = 0

    def close(self) -> None:
        self.asr_queue.close()
        self.wake_workers.shutdown(cancel_futures=True)
        self.segmenting_worker.shutdown(cancel_futures=True)
