"""A `detect` request: audio in, detections out, for as long as the client likes."""

import asyncio
import logging
import time
from collections.abc import Callable, Iterable
from typing import Any

from wyoming.event import Event
from wyoming.wake import Detection, NotDetected

from ..audio import SAMPLE_RATE, Samples
from ..errors import EveflowError
from ..wake.engine import Check, Finding, WakeEvent
from .audio_buffer import AudioBuffer
from .history.taps import WakeTap
from .net.connection import Connection
from .parakeet_queue import Turns
from .request import Request, optional_texts, read_fields, request_schema
from .services import Services

_LOGGER = logging.getLogger(__name__)

_DETECT = request_schema({"names": optional_texts(1000, "names")})

# A ping or an audio-stop may wait this long.
_LONGEST_READ_DELAY_SECONDS = 0.16
# A live stream's check is shed if it hasn't started by then. Home Assistant merges two rooms'
# wakes only within 2 s, so a later one could start a second command.
_LONGEST_CHECK_WAIT_SECONDS = 1.5
# A stream further ahead of the clock than this is a recording, and can afford to wait.
_LIVE_LEAD_SECONDS = 1.0
# So that a microphone's fast clock doesn't add up to such a lead over the days.
_CLOCK_TOLERANCE = 1.1


class WakeRequest(Request):
    """One wake stream. While its model is missing it stays open, to listen once that arrives."""

    def __init__(self, connection: Connection, services: Services, data: dict[str, Any]) -> None:
        super().__init__(connection, services)
        if not services.options.serves_wake:
            raise EveflowError("This server runs with --only asr", "not-served")
        self._names = frozenset(read_fields(_DETECT, data, "detect").get("names") or ()) or None
        self._context = data.get("context")
        self._audio = AudioBuffer(connection.activity)
        self._tap = WakeTap(services)
        self._checks: set[asyncio.Task[None]] = set()
        self._stream_in_use = asyncio.Lock()
        self._checking = asyncio.Lock()
        self._turns = Turns()
        self._position = 0
        self._first_timestamp: int | None = None
        self._began_at = time.monotonic()
        self._answered = False
        self._open_stream()
        services.wake_streams.take(connection)
        services.status.publish_soon()

    @property
    def idle_seconds(self) -> float:
        return self._services.limits.idle_wake_seconds

    @property
    def read_delay(self) -> float:
        # It takes a moment to tell a recording from a microphone.
        settled = time.monotonic() - self._began_at > _LIVE_LEAD_SECONDS
        if not (settled and self._is_live):
            return 0
        return min(
            (self._stream.wanted - self._audio.waiting) / SAMPLE_RATE, _LONGEST_READ_DELAY_SECONDS
        )

    async def start(self) -> None:
        engines = self._services.engines
        if not engines.wake_available:
            self._connection.warn("no-wake-model", "will be listened to once a wake model is in")
        elif self._names:
            valid = [target.phrase.name for _, target in engines.detector.phrases.targets]
            if unknown := self._names.difference(valid):
                problem = f"asks for the unknown wake phrases {sorted(unknown)!r:.200}"
                self._connection.warn("unknown-phrase", f"{problem}. Valid: {valid!r}")

    async def add(self, chunk: Event) -> None:
        if self._first_timestamp is None:
            timestamp = chunk.data.get("timestamp")
            usable = type(timestamp) is int and timestamp.bit_length() < 64
            self._first_timestamp = timestamp if usable else 0
            self._began_at = time.monotonic()
        self._audio.add(chunk)
        while self._audio.waiting >= SAMPLE_RATE:
            await self._feed(self._audio.take())

    async def catch_up(self) -> None:
        if self._audio.waiting >= self._stream.wanted:
            await self._feed(self._audio.take())

    async def stop(self) -> None:
        await self._feed(self._audio.take(last=True))
        await self._ask_stream(self._stream.finish)
        await self._wait_for_checks()
        if not self._services.engines.wake_available:
            raise self._services.engines.missing_model_error("wake")
        if not self._answered:
            self._connection.send(NotDetected(self._context).event())

    def close(self) -> None:
        for check in self._checks:
            check.cancel()
        self._services.wake_streams.release(self._connection)
        self._services.status.publish_soon()

    @property
    def _is_live(self) -> bool:
        elapsed = _CLOCK_TOLERANCE * (time.monotonic() - self._began_at)
        return self._position / SAMPLE_RATE - elapsed < _LIVE_LEAD_SECONDS

    def _open_stream(self) -> None:
        self._detector = self._services.engines.detector
        self._stream = self._detector.open(self._names)
        self._stream_start = self._position

    async def _feed(self, samples: Samples) -> None:
        if self._detector is not self._services.engines.detector:  # a missing model has arrived
            await self._wait_for_checks()
            self._open_stream()
        self._position += len(samples)
        await self._tap.add(samples)
        await self._ask_stream(self._stream.feed, samples)
        if self._checks and not self._is_live:
            held_at = time.monotonic()
            await self._wait_for_checks()
            self._began_at += time.monotonic() - held_at  # our delay doesn't make it live

    async def _ask_stream(self, method: Callable[..., Iterable[Finding]], *given: object) -> None:
        async with self._stream_in_use:
            findings = await self._services.wake_workers.run(method, *given)
        for finding in findings:
            if isinstance(finding, Check):
                task = asyncio.create_task(self._ask_parakeet(finding))
                self._checks.add(task)
                task.add_done_callback(self._checks.discard)
                continue
            if not self._tap.may_wake(finding, self._stream_start):
                continue
            if finding.detected:
                self._send_detection(finding)
            else:
                _LOGGER.debug("Near miss: %s", finding)
            self._tap.note(finding, self._stream_start)

    def _send_detection(self, event: WakeEvent) -> None:
        milliseconds = (self._stream_start + event.at) * 1000 // SAMPLE_RATE
        timestamp = (self._first_timestamp or 0) + milliseconds
        self._connection.send(Detection(event.name, timestamp, context=self._context).event())
        self._answered = True
        _LOGGER.info(
            "%s: woke on %r (score %.1f)", self._connection.peer, event.phrase, event.score
        )

    async def _wait_for_checks(self) -> None:
        if self._checks:
            with self._connection.activity.waiting_for_server():
                await asyncio.gather(*self._checks)

    async def _ask_parakeet(self, check: Check) -> None:
        try:
            outcome = await self._run_check(check)
        except Exception:  # what the engine decided without Parakeet still counts
            self._services.log.exception("wake-check", "A wake check failed")
            outcome = None
        await self._ask_stream(self._stream.resolve, check, outcome)

    async def _run_check(self, check: Check) -> list[WakeEvent] | None:
        start_by = time.monotonic() + _LONGEST_CHECK_WAIT_SECONDS if self._is_live else None
        async with self._checking:  # one a turn, so that a stream can't crowd out the others
            outcome = await self._services.wake_checks.run(check.run, self._turns, start_by)
        if outcome is not None:
            return outcome
        self._connection.warn(
            "overloaded",
            "a wake check was skipped because the processor can't keep up, so a wake phrase may "
            "have been missed",
        )
        self._services.status.note_shed_check()
        return None
