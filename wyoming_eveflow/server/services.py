"""What all connections share."""

import asyncio
import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from functools import lru_cache
from typing import Any, TypeVar

from wyoming.event import Event
from wyoming.user_event import UserEvent

from .. import __version__
from ..identity import load_identity
from ..options import Options
from ..wake.engine import WakeEvent
from .asr_queue import AsrQueue
from .connection import Connection
from .engines import Engines
from .handover import Handovers
from .info import asr_languages, asr_model_name
from .limits import Limits

_LOGGER = logging.getLogger(__name__)

T = TypeVar("T")

_MOST_LISTED_REFUSALS = 100
_LONGEST_ECHO = 500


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
        self.engines = Engines(options, self.publish_status)
        self.wake_worker = Worker("wake")
        self.segmenting_worker = Worker("segmenter")
        self.asr_queue = AsrQueue()
        self.handovers = Handovers()
        self.controllers: set[Connection] = set()
        self.wake_streams = 0
        self.transcriptions = 0
        self.transcription_ms: float | None = None
        self._published: dict[str, Any] = {}

    def add_controller(self, connection: Connection) -> None:
        self.controllers.add(connection)
        self._published = self._status()
        connection.send(control_event("status", self._published))

    def publish_status(self) -> None:
        if self.controllers and (status := self._status()) != self._published:
            self._published = status
            self._broadcast(control_event("status", status))

    def publish_wake(self, event: WakeEvent) -> None:
        fields = ("name", "phrase", "score", "threshold", "detected")
        self._broadcast(control_event("wake", {name: getattr(event, name) for name in fields}))

    def report_unknown_phrases(self, names: frozenset[str]) -> None:
        """Once for each mistake, however often a satellite reconnects."""
        valid = [target.phrase.name for _, target in self.engines.detector.phrases.targets]
        if unknown := names.difference(valid):
            _log_unknown_phrases(f"{sorted(unknown)!r:.300}", repr(valid))

    def close(self) -> None:
        self.asr_queue.close()
        self.wake_worker.shutdown(cancel_futures=True)
        self.segmenting_worker.shutdown(cancel_futures=True)

    def _broadcast(self, event: Event) -> None:
        for connection in self.controllers:
            connection.send(event)

    def _status(self) -> dict[str, Any]:
        engines = self.engines
        status: dict[str, Any] = {"server_version": __version__, "wake": None, "asr": None}
        if self.options.serves_wake:
            status["wake"] = {
                "available": engines.wake_available,
                "problem": engines.wake_problem,
                "streams": self.wake_streams,
                "phrases": [_brief(report) for report in engines.detector.phrases.reports],
            }
        if self.options.serves_asr:
            refused = engines.hotwords.refused if engines.hotwords else ()
            status["asr"] = {
                "available": engines.recognizer is not None,
                "problem": engines.asr_problem,
                "model": asr_model_name(engines),
                "languages": asr_languages(engines),
                "hotwords": engines.hotwords.compiled.active if engines.hotwords else 0,
                "refused": [_brief(refusal) for refusal in refused[:_MOST_LISTED_REFUSALS]],
                "transcription_ms": self.transcription_ms,
            }
        return status


def control_event(name: str, data: dict[str, Any]) -> Event:
    return UserEvent(f"eveflow.{name}", data).event()


def _brief(report: Any) -> dict[str, Any]:
    """A status goes out with every command, so a huge refused text must not be in it."""
    return {**asdict(report), "text": report.text[:_LONGEST_ECHO]}


@lru_cache(maxsize=64)
def _log_unknown_phrases(unknown: str, valid: str) -> None:
    _LOGGER.warning("A client asks for the unknown wake phrases %s. Valid: %s", unknown, valid)
