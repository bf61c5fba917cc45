"""What the server tells the clients that have proved the token."""

import asyncio
from collections.abc import Sized
from dataclasses import asdict
from typing import Any

from wyoming.event import Event
from wyoming.user_event import UserEvent

from .. import __version__
from ..wake.engine import WakeEvent
from .engines import Engines
from .info import asr_languages, asr_model_name
from .net.connection import Connection

# A status goes out with every command, so it is kept small.
_MOST_LISTED_REFUSALS = 100
_LONGEST_ECHO = 500
# Too short to notice, yet no client can bury a control connection in statuses.
_GATHERING_SECONDS = 0.1
# Long enough to be seen, and not to flicker between a television's sentences.
_OVERLOADED_SECONDS = 5 * 60


class Status:
    """The server's state, sent to each control connection when it changes."""

    def __init__(self, engines: Engines, wake_streams: Sized) -> None:
        self._engines = engines
        self._published: dict[str, Any] = {}
        self.subscribers: set[Connection] = set()
        self._wake_streams = wake_streams
        self._gathering: asyncio.TimerHandle | None = None
        self._overload: asyncio.TimerHandle | None = None
        self.transcription_ms: float | None = None

    def subscribe(self, connection: Connection) -> None:
        self.publish()  # the others may not have had the latest change yet
        self.subscribers.add(connection)
        self._published = self._current()
        connection.send(control_event("status", self._published))

    def publish(self) -> None:
        if self.subscribers and (status := self._current()) != self._published:
            self._published = status
            self._broadcast(control_event("status", status))

    def publish_soon(self) -> None:
        """Publishes a change that any client can cause, together with those that follow it."""
        if not self._gathering:
            loop = asyncio.get_running_loop()
            self._gathering = loop.call_later(_GATHERING_SECONDS, self._end_gathering)

    def note_shed_check(self) -> None:
        if self._overload:
            self._overload.cancel()
        loop = asyncio.get_running_loop()
        self._overload = loop.call_later(_OVERLOADED_SECONDS, self._end_overload)
        self.publish_soon()

    def publish_wake(self, event: WakeEvent) -> None:
        fields = ("name", "phrase", "score", "threshold", "detected", "heard")
        self._broadcast(control_event("wake", {name: getattr(event, name) for name in fields}))

    def _end_gathering(self) -> None:
        self._gathering = None
        self.publish()

    def _end_overload(self) -> None:
        self._overload = None
        self.publish()

    def _broadcast(self, event: Event) -> None:
        for connection in self.subscribers:
            connection.send(event)

    def _current(self) -> dict[str, Any]:
        options = self._engines.settings.options
        return {
            "server_version": __version__,
            "history": True,  # it takes the requests about what was heard
            "wake": self._wake() if options.serves_wake else None,
            "asr": self._asr() if options.serves_asr else None,
        }

    def _wake(self) -> dict[str, Any]:
        engines = self._engines
        return {
            "available": engines.wake_available,
            "problem": engines.wake_problem,
            "loading": engines.loading and not engines.wake_available,
            "overloaded": self._overload is not None,
            "streams": len(self._wake_streams),
            "phrases": [_brief(report) for report in engines.detector.phrases.reports],
        }

    def _asr(self) -> dict[str, Any]:
        engines = self._engines
        guides = engines.guides
        refused = guides.refused_hotwords if guides else ()
        refused_sets = guides.refused_sets[:_MOST_LISTED_REFUSALS] if guides else ()
        return {
            "available": engines.recognizer is not None,
            "problem": engines.asr_problem,
            "loading": engines.loading and engines.recognizer is None,
            "model": asr_model_name(engines),
            "languages": asr_languages(engines),
            "hotwords": guides.hotwords if guides else 0,
            "sentences": {
                "sets": guides.sentence_sets if guides else 0,
                "refused": [
                    {"name": r.name[:_LONGEST_ECHO], "reason": r.reason} for r in refused_sets
                ],
            },
            "end_of_command": engines.settings.end_of_command,
            "refused": [_brief(refusal) for refusal in refused[:_MOST_LISTED_REFUSALS]],
            "transcription_ms": self.transcription_ms,
        }


def control_event(name: str, data: dict[str, Any]) -> Event:
    return UserEvent(f"eveflow.{name}", data).event()


def _brief(report: Any) -> dict[str, Any]:
    """A report's fields, with a huge text cut short."""
    return {**asdict(report), "text": report.text[:_LONGEST_ECHO]}
