"""A `transcribe` request, answered at `audio-stop` or, if so set, when the speaker has finished."""

import logging
import time
from typing import TYPE_CHECKING, Any

from wyoming.asr import Transcript
from wyoming.event import Event

from ..audio import SAMPLE_RATE
from ..errors import EveflowError
from ..runtime import Cancellation
from ..settings import LANGUAGE
from ..voice_activity import FRAME
from .audio_buffer import AudioBuffer
from .history.taps import CommandTap
from .net.connection import Connection
from .net.framing import ProtocolError
from .pace import Pace
from .request import Request, read_fields, request_schema
from .request_names import RequestNames
from .services import Services

if TYPE_CHECKING:
    from ..asr.decoder import Decoded
    from ..asr.segmenter import Segment
    from .transcription import Transcription

_LOGGER = logging.getLogger(__name__)

_TRANSCRIBE = request_schema({"language": LANGUAGE})

# With this much still unread, a pause is already in the past, and no ground for early work.
_BACKLOG_BYTES = 16 * 1024


class AsrRequest(Request):
    """One utterance. It is answered once, and any audio after that is dropped."""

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
        # Fixed now: a client that was told not to end this request never will.
        self._mode = services.engines.settings.end_of_command
        self._pace = Pace()
        self._tap = CommandTap(services)
        self._has_new_audio = False
        self._transcription: Transcription | None = None
        services.transcriptions.take(connection)

    @property
    def idle_seconds(self) -> float:
        return self._services.limits.idle_transcription_seconds

    async def start(self) -> None:
        # Imported here so that `--only wake` stays small.
        from .transcription import Transcription

        engines = self._services.engines
        await engines.follow_files()
        self._guides = engines.guides.guides if engines.guides else None
        self._transcription = Transcription(
            self._transcribe, self._services, self._connection.activity
        )

    async def add(self, chunk: Event) -> None:
        if self._transcription is None:
            return
        self._audio.add(chunk)
        limit = self._services.limits.utterance_seconds
        if self._samples + self._audio.waiting > limit * SAMPLE_RATE:
            raise EveflowError(
                f"The utterance is over the length limit of {limit:g} s", "utterance-too-long"
            )
        while self._audio.waiting >= SAMPLE_RATE:
            await self._feed(self._transcription)

    async def catch_up(self) -> None:
        if (transcription := self._transcription) is None:
            return
        idle_since = max(self._began_at, self._connection.activity.working_until)
        if time.monotonic() - idle_since > self.idle_seconds:  # pings don't keep it open
            raise ProtocolError(
                f"No audio arrived within the limit of {self.idle_seconds:g} s", "timeout"
            )
        if self._audio.waiting >= FRAME - self._samples % FRAME:
            await self._feed(transcription)
        if self._connection.buffered_bytes >= _BACKLOG_BYTES:
            return
        seconds = self._samples / SAMPLE_RATE
        if self._has_new_audio:
            self._has_new_audio = False
            self._pace.note(seconds, time.monotonic())
            await transcription.work_ahead(is_awaited=self._mode != "client")
        if self._pace.is_live and transcription.has_ended(self._mode, seconds):
            await self._answer(transcription, time.monotonic())

    async def stop(self) -> None:
        if self._transcription:
            stopped_at = time.monotonic()
            await self._feed(self._transcription, last=True)
            await self._answer(self._transcription, stopped_at)

    def close(self) -> None:
        if self._transcription:
            self._transcription.cancel()
        self._transcription = None
        self._services.transcriptions.release(self._connection)
        self._services.name_characters.release(self._connection)

    async def _feed(self, transcription: "Transcription", last: bool = False) -> None:
        samples = self._audio.take(last)
        if len(samples) and not self._samples:  # a request with no audio costs nothing
            await self._add_own_names()
        self._samples += len(samples)
        self._tap.add(samples)
        self._has_new_audio = True
        await transcription.feed(samples)

    async def _add_own_names(self) -> None:
        if self._guides and (self._names.characters or not self._guides.is_for(self._language)):
            self._services.name_characters.take(self._connection, self._names.characters)
            with self._connection.activity.waiting_for_server():
                self._guides = await self._names.compile(
                    self._guides, self._language, self._services
                )

    def _transcribe(self, segment: "Segment", cancellation: Cancellation) -> "Decoded":
        return self._recognizer.transcribe_segment(
            segment, self._guides, self._language, cancellation
        )

    async def _answer(self, transcription: "Transcription", ended_at: float) -> None:
        said = await transcription.finish()
        pause = (self._samples - transcription.speech_end) / SAMPLE_RATE * self._pace.is_live
        text = self._tap.answer(said, self._language, max(0, pause) + time.monotonic() - ended_at)
        self._connection.send(Transcript(text, self._fields.get("context"), self._language).event())
        waited = round(1000 * (time.monotonic() - ended_at), 1)
        _LOGGER.debug("%s: transcript %r after %g ms", self._connection.peer, text, waited)
        self._services.status.transcription_ms = waited
        self._services.status.publish_soon()
        self.close()
