"""A `transcribe` request. Work starts when the speaker pauses; the answer waits for the stop."""

import asyncio
import logging
import time
from functools import partial
from typing import TYPE_CHECKING, Any

from wyoming.asr import Transcript
from wyoming.event import Event

from ..asr.names.hotwords import MAX_HOTWORDS
from ..audio import SAMPLE_RATE, Samples
from ..errors import EveflowError, ModelError
from ..runtime import Cancellation
from ..settings import LANGUAGE
from .audio_buffer import AudioIntake
from .net.connection import Connection
from .parakeet_queue import Job, Priority
from .request import Request, optional_texts, read_fields, request_schema
from .services import Services

if TYPE_CHECKING:
    from ..asr.segmenter import Segment

_LOGGER = logging.getLogger(__name__)

_NAMES = optional_texts(MAX_HOTWORDS, "hotwords")
_TRANSCRIBE = request_schema(
    {"language": LANGUAGE, "transcript_names": _NAMES, "transcript_terms": _NAMES}
)

# One frame of the voice detector.
_BATCH_SAMPLES = 512
# With this much still unread, a pause is already in the past, and no ground for early work.
_BACKLOG_BYTES = 16 * 1024


class AsrRequest(Request):
    def __init__(self, connection: Connection, services: Services, data: dict[str, Any]) -> None:
        super().__init__(connection, services)
        self._fields = read_fields(_TRANSCRIBE, data, "transcribe")
        if not services.options.serves_asr:
            raise EveflowError("This server runs with --only wake", "not-served")
        if services.engines.recognizer is None:
            raise ModelError("The speech-to-text model isn't loaded; see the server's log")
        if services.transcriptions >= (limit := services.limits.transcriptions):
            raise EveflowError(f"The limit of {limit} transcriptions at once is reached", "busy")
        self._recognizer = services.engines.recognizer
        self._language = self._recognizer.parakeet.resolve_language(
            self._fields.get("language") or services.options.language
        )
        self._intake = AudioIntake()
        self._samples = 0
        self._parts: list[Job[str]] = []
        self._pending: Segment | None = None
        self._early: Job[str] | None = None  # transcribes the pending segment
        services.transcriptions += 1

    @property
    def patience(self) -> float:
        return self._services.limits.idle_transcription_seconds

    async def start(self) -> None:
        from ..asr.segmenter import Segmenter

        engines = self._services.engines
        await engines.follow_hotword_file()
        self._hotwords = engines.hotwords.compiled if engines.hotwords else None
        names, terms = (self._fields.get(f"transcript_{kind}") or [] for kind in ("names", "terms"))
        if self._hotwords is not None and (names or terms):
            extend = self._recognizer.decoder.extend
            self._hotwords = await asyncio.to_thread(extend, self._hotwords, names, terms)
        self._segmenter = await self._services.segmenting_worker.run(Segmenter)

    async def add(self, chunk: Event) -> None:
        self._intake.add(chunk)
        limit = self._services.limits.utterance_seconds
        if self._samples + self._intake.waiting > limit * SAMPLE_RATE:
            raise EveflowError(
                f"The utterance is over the length limit of {limit:g} s", "utterance-too-long"
            )
        while self._intake.waiting >= SAMPLE_RATE:
            await self._feed(self._intake.take())
            await self._wait_for_room()

    async def catch_up(self) -> None:
        if self._intake.waiting >= _BATCH_SAMPLES:
            await self._feed(self._intake.take())
            await self._wait_for_room()
        if self._pending and not self._early and self._connection.buffered_bytes < _BACKLOG_BYTES:
            self._early = self._job_for(self._pending, Priority.EARLY)

    async def stop(self) -> None:
        stopped_at = time.monotonic()
        await self._feed(self._intake.take(last=True), last=True)
        texts = []
        for job in self._parts:
            # One at a time, so that another room's command can get in between a dictation's parts.
            self._services.asr_queue.change_priority(job, Priority.FINISHED)
            texts.append(await job.result)
        text = " ".join(filter(None, texts))
        self._connection.send(Transcript(text, self._fields.get("context"), self._language).event())
        waited = round(1000 * (time.monotonic() - stopped_at), 1)
        _LOGGER.debug("%s: transcript %r after %g ms", self._connection.peer, text, waited)
        self._services.status.transcription_ms = waited
        self._services.status.publish()

    def close(self) -> None:
        for job in filter(None, (*self._parts, self._early)):
            job.result.cancel()
        self._services.transcriptions -= 1

    async def _feed(self, samples: Samples, last: bool = False) -> None:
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

    def _segment(self, samples: Samples, last: bool) -> "tuple[list[Segment], Segment | None]":
        closed = self._segmenter.feed(samples)
        if last:
            return [*closed, *self._segmenter.finish()], None
        return closed, self._segmenter.pending

    def _job_for(self, segment: "Segment", priority: Priority) -> Job[str]:
        work = partial(self._transcribe, segment)
        return self._services.asr_queue.submit(work, priority, len(segment.samples))

    def _transcribe(self, segment: "Segment", cancellation: Cancellation) -> str:
        return self._recognizer.transcribe_segment(
            segment, self._hotwords, self._language, cancellation
        )

    async def _wait_for_room(self) -> None:
        """While we wait the socket goes unread, so TCP holds the client back."""
        limit = self._services.limits.queued_audio_seconds * SAMPLE_RATE
        for job in self._parts:
            if not job.result.done() and self._services.asr_queue.samples > limit:
                await job.result
