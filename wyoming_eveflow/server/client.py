"""One client's events, taken in order and passed to the request that they belong to."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager

from wyoming.asr import Transcribe
from wyoming.audio import AudioStop
from wyoming.event import Event
from wyoming.info import Describe
from wyoming.ping import Ping, Pong
from wyoming.user_event import UserEvent
from wyoming.wake import Detect

from ..errors import EveflowError
from .asr_request import AsrRequest
from .control import Control
from .info import describe
from .net.connection import Connection
from .net.framing import AUDIO_CHUNK, ProtocolError
from .request import FailedWakeRequest, Request
from .services import Services
from .wake_request import WakeRequest

_AUDIO_EVENTS = ("audio-start", AUDIO_CHUNK, "audio-stop")
# A flood of events must not keep other clients waiting for longer.
_TURN_SECONDS = 0.005


class Client:
    """Serves one connection, which carries any number of requests in turn."""

    def __init__(self, connection: Connection, services: Services) -> None:
        self._connection = connection
        self._services = services
        self._control = Control(connection, services)
        self._no_request = self._request = Request(connection, services)
        self._streaming = self._detecting = False
        # What audio means when no request comes before it.
        self._implied = (Transcribe() if services.options.serves_asr else Detect()).event()

    async def serve(self) -> None:
        """Raises `ProtocolError` if the connection can't go on."""
        connection = self._connection
        try:
            while await connection.wait_for_more(
                self._request.idle_seconds, self._request.read_delay if self._streaming else 0
            ):
                await self._handle_arrivals()
        finally:
            self._request.close()
            self._control.close()

    async def _handle_arrivals(self) -> None:
        turn_ends = time.monotonic() + _TURN_SECONDS
        while event := self._connection.next_event():
            with self._reporting_failure(request_ends=AudioStop.is_type(event.type)):
                await self._dispatch(event)
            if time.monotonic() > turn_ends:
                await asyncio.sleep(0)
                turn_ends = time.monotonic() + _TURN_SECONDS
        with self._reporting_failure(request_ends=False):
            await self._request.catch_up()

    @contextmanager
    def _reporting_failure(self, request_ends: bool) -> Iterator[None]:
        """Fails the request, and keeps the connection."""
        connection, services = self._connection, self._services
        try:
            yield
            return
        except ProtocolError:
            raise
        except EveflowError as refusal:
            error = refusal
        except Exception:
            services.log.exception("traceback", f"Unexpected failure serving {connection.peer}")
            error = EveflowError("The server failed; see its log", "internal")
        if self._detecting:
            self._switch(FailedWakeRequest(connection, services, error))
        else:
            connection.send_error(error)
            self._switch(Request(connection, services))
        if request_ends:
            self._switch(self._no_request)

    async def _dispatch(self, event: Event) -> None:
        self._streaming = event.type == AUDIO_CHUNK
        if event.type in _AUDIO_EVENTS:
            if self._request is self._no_request:
                await self._begin(self._implied)
            if self._streaming:
                await self._request.add(event)
            elif AudioStop.is_type(event.type):
                await self._request.stop()
                self._switch(self._no_request)
        elif Detect.is_type(event.type) or Transcribe.is_type(event.type):
            await self._begin(event)
        elif Describe.is_type(event.type):
            self._connection.send(describe(self._services.engines).event())
            # Home Assistant asks twice a minute, so an edit is mostly compiled before it is needed.
            await self._services.engines.follow_files()
        elif Ping.is_type(event.type):
            await self._request.catch_up()
            text = event.data.get("text")
            self._connection.send(Pong(text if isinstance(text, str) else None).event())
        elif UserEvent.is_type(event.type):
            await self._control.handle(event)

    async def _begin(self, event: Event) -> None:
        self._switch(self._no_request)
        self._detecting = Detect.is_type(event.type)
        if self._detecting:
            self._implied = event
            self._switch(WakeRequest(self._connection, self._services, event.data))
        else:
            self._implied = Transcribe().event()
            self._switch(AsrRequest(self._connection, self._services, event.data))
        await self._request.start()

    def _switch(self, request: Request) -> None:
        self._request.close()
        self._connection.activity.end_request()
        self._request = request
