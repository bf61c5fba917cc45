"""A `transcribe` request. Work starts when the speaker pauses; the answer waits for the stop."""

import logging
import time
from functools import partial
from typing import TYPE_CHECKING, Any

from wyoming.asr import Transcript
from wyoming.event import Event

from ..audio import SAMPLE_RATE, Samples
from ..errors import EveflowError
from ..runtime import Cancellation
from ..settings import LANGUAGE
from .audio_buffer import AudioBuffer
from .job_queue import Job
from .net.connection import Connection
from .net.framing import ProtocolError
from .parakeet_queue import Priority
from .request import Request, read_fields, request_schema
from .request_names import RequestNames
from .services import Services

if TYPE_CHECKING:
    from ..asr.decoder import Decoded
    from ..asr.segmenter import Segment

_LOGGER = logging.getLogger(__name__)

_TRANSCRIBE = request_schema({"language": LANGUAGE})

# One frame of the voice detector.
_BATCH_SAMPLES = 512
# With this much still unread, a pause is already in the past, and no ground for early work.
_BACKLOG_BYTES = 16 * 1024


class AsrRequest(Request):
    """One utterance, cut into segments that are transcribed as they close."""

    def __init__(self, connection: Connection, services: Services, data: dict[str, Any]) -> None:
        super().__init__(connection, services)
        self._fields = read_fields(_TRANSCRIBE, data, "transcribe")
        self._names = RequestNames.read(data, services.limits)
        if not services.options.serves_asr:
            raise EveflowError("This server runs with --only wake", "not-served")
        if services.engines.recognizer is None:
            raise services.engines.missing_model_error("speech-to-text")
        self._recognizer = services.engines.recognizer
        self._language = self._recognizer.parakeet.resolve_language(
            self._fields.get("language") or services.options.language
        )
        self._audio = AudioBuffer(connection.activity)
        self._began_at = time.monotonic()
        self._samples = 0
        self._parts: list[Job[Decoded]] = []
        self._pending: Segment | None = None
        self._early: Job[Decoded] | None = None  # transcribes the pending segment
        services.transcriptions.take(connection)

    @property
    def idle_seconds(self) -> float:
        return self._services.limits.idle_transcription_seconds

    async def start(self) -> None:
        from ..asr.segmenter import Segmenter

        engines = self._services.engines
        await engines.follow_files()
        self._guides = engines.guides.guides if engines.guides else None
        self._segmenter = await self._services.segmenting_worker.run(Segmenter)

    async def add(self, chunk: Event) -> None:
        self._audio.add(chunk)
        limit = self._services.limits.utterance_seconds
        if self._samples + self._audio.waiting > limit * SAMPLE_RATE:
            raise EveflowError(
                f"The utterance is over the length limit of {limit:g} s", "utterance-too-long"
            )
        while self._audio.waiting >= SAMPLE_RATE:
            await self._feed(self._audio.take())
            await self._wait_for_room()

    async def catch_up(self) -> None:
        idle_since = max(self._began_at, self._connection.activity.working_until)
        if time.monotonic() - idle_since > self.idle_seconds:  # pings don't keep it open
            raise ProtocolError(
                f"No audio arrived within the limit of {self.idle_seconds:g} s", "timeout"
            )
        if self._audio.waiting >= _BATCH_SAMPLES:
            await self._feed(self._audio.take())
            await self._wait_for_room()
        if self._pending and not self._early and self._connection.buffered_bytes < _BACKLOG_BYTES:
            self._early = self._job_for(self._pending, Priority.EARLY)

    async def stop(self) -> None:
        from ..asr.decoder import Decoded

        stopped_at = time.monotonic()
        await self._feed(self._audio.take(last=True), last=True)
        parts = []
        for job in self._parts:
            # One at a time, so that another room's command can get in between a dictation's parts.
            self._services.asr_queue.change_priority(job, Priority.FINISHED)
            parts.append(await self._result_of(job))
        text = Decoded.joined(parts).text
        self._connection.send(Transcript(text, self._fields.get("context"), self._language).event())
        waited = round(1000 * (time.monotonic() - stopped_at), 1)
        _LOGGER.debug("%s: transcript %r after %g ms", self._connection.peer, text, waited)
        self._services.status.transcription_ms = waited
        self._services.status.publish_soon()

    def close(self) -> None:
        for job in filter(None, (*self._parts, self._early)):
            job.result.cancel()
        self._services.transcriptions.release(self._connection)
        self._services.name_characters.release(self._connection)

    async def _feed(self, samples: Samples, last: bool = False) -> None:
        if len(samples) and not self._samples:  # a request with no audio costs nothing
            await self._add_own_names()
        self._samples += len(samples)
        closed, pending = await self._services.segmenting_worker.run(self._segment, samples, last)
        for segment in closed:
            if self._early and segment == self._pending:
                self._parts.append(self._early)
                self._early = None
            else:
                self._parts.append(self._job_for(segment, Priority.DICTATION))
        if self._early and pending != self._pending:  # speech has overtaken it
            self._early.result.cancel()
            self._early = None
        self._pending = pending

    async def _add_own_names(self) -> None:
        if self._guides and (self._names.characters or not self._guides.is_for(self._language)):
            self._services.name_characters.take(self._connection, self._names.characters)
            with self._connection.activity.waiting_for_server():
                self._guides = await self._names.compile(
                    self._guides, self._language, self._services
                )

    def _segment(self, samples: Samples, last: bool) -> "tuple[list[Segment], Segment | None]":
        closed = self._segmenter.feed(samples)
        if last:
            return [*closed, *self._segmenter.finish()], None
        return closed, self._segmenter.pending

    def _job_for(self, segment: "Segment", priority: Priority) -> "Job[Decoded]":
        work = partial(self._transcribe, segment)
        return self._services.asr_queue.submit(work, priority, len(segment.samples))

    def _transcribe(self, segment: "Segment", cancellation: Cancellation) -> "Decoded":
        return self._recognizer.transcribe_segment(
            segment, self._guides, self._language, cancellation
        )

    async def _wait_for_room(self) -> None:
        """Leaves the socket unread while the queue is full, so that TCP holds the client back."""
        limits = self._services.limits
        room = limits.queued_audio_seconds * SAMPLE_RATE
        unfinished = [job for job in self._parts if not job.result.done()]
        # A command isn't held back by the others' dictations.
        if sum(job.samples for job in unfinished) > room / limits.transcriptions:
            for job in unfinished:
                if self._services.asr_queue.samples > room:
                    await self._result_of(job)

    async def _result_of(self, job: "Job[Decoded]") -> "Decoded":
        with self._connection.activity.waiting_for_server():
            return await job.result
