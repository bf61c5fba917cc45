"""What the server tells the clients that have proved the token."""

from dataclasses import asdict
from typing import Any

from wyoming.event import Event
from wyoming.user_event import UserEvent

from .. import __version__
from ..wake.engine import WakeEvent
from .engines import Engines
from .info import asr_languages, asr_model_name
from .net.connection import Connection

_MOST_LISTED_REFUSALS = 100
_LONGEST_ECHO = 500


class Status:
    def __init__(self, engines: Engines) -> None:
        self._engines = engines
        self._published: dict[str, Any] = {}
        self.watchers: set[Connection] = set()
        self.wake_streams = 0
        self.transcription_ms: float | None = None

    def add_watcher(self, connection: Connection) -> None:
        self.watchers.add(connection)
        self._published = self._current()
        connection.send(control_event("status", self._published))

    def publish(self) -> None:
        if self.watchers and (status := self._current()) != self._published:
            self._published = status
            self._broadcast(control_event("status", status))

    def publish_wake(self, event: WakeEvent) -> None:
        fields = ("name", "phrase", "score", "threshold", "detected", "heard")
        self._broadcast(control_event("wake", {name: getattr(event, name) for name in fields}))

    def _broadcast(self, event: Event) -> None:
        for connection in self.watchers:
            connection.send(event)

    def _current(self) -> dict[str, Any]:
        options = self._engines.settings.options
        return {
            "server_version": __version__,
            "wake": self._wake() if options.serves_wake else None,
            "asr": self._asr() if options.serves_asr else None,
        }

    def _wake(self) -> dict[str, Any]:
        engines = self._engines
        return {
            "available": engines.wake_available,
            "problem": engines.wake_problem,
            "streams": self.wake_streams,
            "phrases": [_brief(report) for report in engines.detector.phrases.reports],
        }

    def _asr(self) -> dict[str, Any]:
        engines = self._engines
        refused = engines.hotwords.refused if engines.hotwords else ()
        return {
            "available": engines.recognizer is not None,
            "problem": engines.asr_problem,
            "model": asr_model_name(engines),
            "languages": asr_languages(engines),
            "hotwords": engines.hotwords.compiled.active if engines.hotwords else 0,
            "refused": [_brief(refusal) for refusal in refused[:_MOST_LISTED_REFUSALS]],
            "transcription_ms": self.transcription_ms,
        }


def control_event(name: str, data: dict[str, Any]) -> Event:
    return UserEvent(f"eveflow.{name}", data).event()


def _brief(report: Any) -> dict[str, Any]:
    """A status goes out with every command, so a huge refused text must not be in it."""
    return {**asdict(report), "text": report.text[:_LONGEST_ECHO]}
