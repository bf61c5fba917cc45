"""A `detect` request: audio in, detections out, for as long as the client likes."""

import asyncio
import logging
import time
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any

from wyoming.event import Event
from wyoming.wake import Detection, NotDetected

from ..audio import SAMPLE_RATE, Samples
from ..errors import EveflowError, ModelError
from ..wake.engine import Check, Finding, WakeEvent
from .audio_buffer import AudioIntake
from .net.connection import Connection
from .parakeet_queue import Priority
from .request import Request, optional_texts, read_fields, request_schema
from .services import Services

_LOGGER = logging.getLogger(__name__)

_DETECT = request_schema({"names": optional_texts(1000, "names")})

# A ping or an audio-stop may wait this long.
_LONGEST_NAP_SECONDS = 0.16
# A live stream's check is shed if Parakeet hasn't started on it by then.
_CHECK_PATIENCE_SECONDS = 1.0
# A stream further ahead of the clock than this is a recording, and can afford to wait.
_LIVE_LEAD_SECONDS = 1.0
# So that a microphone's fast clock doesn't add up to such a lead over the days.
_CLOCK_TOLERANCE = 1.1


class WakeRequest(Request):
    def __init__(self, connection: Connection, services: Services, data: dict[str, Any]) -> None:
        super().__init__(connection, services)
        if not services.options.serves_wake:
            raise EveflowError("This server runs with --only asr", "not-served")
        self._names = frozenset(read_fields(_DETECT, data, "detect").get("names") or ()) or None
        self._context = data.get("context")
        self._intake = AudioIntake()
        self._checks: set[asyncio.Task[None]] = set()
        self._stream_in_use = asyncio.Lock()
        self._position = 0
        self._first_timestamp: int | None = None
        self._began_at = time.monotonic()
        self._answered = False
        self._open_stream()
        services.status.wake_streams += 1
        services.status.publish()

    @property
    def patience(self) -> float:
        return self._services.limits.idle_wake_seconds

    @property
    def nap(self) -> float:
        # It takes a moment to tell a recording from a microphone.
        settled = time.monotonic() - self._began_at > _LIVE_LEAD_SECONDS
        if not (settled and self._is_live):
            return 0
        return min((self._stream.wanted - self._intake.waiting) / SAMPLE_RATE, _LONGEST_NAP_SECONDS)

    async def start(self) -> None:
        engines = self._services.engines
        if not engines.wake_available:
            # The stream stays open: a satellite that ignores errors wakes once the model is in.
            self._connection.send_error(ModelError("No wake model is loaded; see the server's log"))
            self._answered = True
        elif self._names:
            valid = [target.phrase.name for _, target in engines.detector.phrases.targets]
            if unknown := self._names.difference(valid):
                _log_unknown_phrases(f"{sorted(unknown)!r:.300}", repr(valid))

    async def add(self, chunk: Event) -> None:
        if self._first_timestamp is None:
            timestamp = chunk.data.get("timestamp")
            usable = type(timestamp) is int and timestamp.bit_length() < 64
            self._first_timestamp = timestamp if usable else 0
            self._began_at = time.monotonic()
        self._intake.add(chunk)
        while self._intake.waiting >= SAMPLE_RATE:
            await self._feed(self._intake.take())

    async def catch_up(self) -> None:
        if self._intake.waiting >= self._stream.wanted:
            await self._feed(self._intake.take())

    async def stop(self) -> None:
        await self._feed(self._intake.take(last=True))
        await self._ask_stream(self._stream.finish)
        await asyncio.gather(*self._checks)
        if not self._answered:
            self._connection.send(NotDetected(self._context).event())

    def close(self) -> None:
        for check in self._checks:
            check.cancel()
        self._services.status.wake_streams -= 1
        self._services.status.publish()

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
            await asyncio.gather(*self._checks)
            self._open_stream()
        self._position += len(samples)
        await self._ask_stream(self._stream.feed, samples)
        if self._checks and not self._is_live:
            held_at = time.monotonic()
            await asyncio.gather(*self._checks)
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
            if finding.detected:
                self._send_detection(finding)
            else:
                _LOGGER.debug("Near miss: %s", finding)
            self._services.status.publish_wake(finding)

    def _send_detection(self, event: WakeEvent) -> None:
        milliseconds = (self._stream_start + event.at) * 1000 // SAMPLE_RATE
        timestamp = (self._first_timestamp or 0) + milliseconds
        self._connection.send(Detection(event.name, timestamp, context=self._context).event())
        self._answered = True
        _LOGGER.info(
            "%s: woke on %r (score %.1f)", self._connection.peer, event.phrase, event.score
        )

    async def _ask_parakeet(self, check: Check) -> None:
        queue = self._services.asr_queue
        job = queue.submit(check.run, Priority.WAKE_CHECK)
        try:
            patience = _CHECK_PATIENCE_SECONDS if self._is_live else None
            await asyncio.wait([job.result], timeout=patience)
            queue.shed(job)
            await asyncio.wait([job.result])
        finally:
            job.result.cancel()
        if job.result.cancelled():
            _LOGGER.debug("%s: Parakeet is busy, so a wake check was shed", self._connection.peer)
        outcome = None if job.result.cancelled() else job.result.result()
        await self._ask_stream(self._stream.resolve, check, outcome)


@lru_cache(maxsize=64)
def _log_unknown_phrases(unknown: str, valid: str) -> None:
    """Once for each mistake, however often a satellite reconnects."""
    _LOGGER.warning("A client asks for the unknown wake phrases %s. Valid: %s", unknown, valid)
