"""One client's socket: events in and out, in bounded memory and time."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any, cast

from wyoming.error import Error
from wyoming.event import Event

from ...errors import EveflowError
from .framing import EventParser, ProtocolError, encode
from .limited_log import LimitedLog
from .limits import Limits
from .slots import Activity

# One serves every connection: the loop fills it and reports back in a single step.
_RECEIVED = memoryview(bytearray(64 * 1024))
_READ_AHEAD_BYTES = 256 * 1024
# How soon we notice that a client which had stopped sending has left.
_PROBE_SECONDS = 0.1
# Time for a last event to reach the client.
_LINGER_SECONDS = 2


class Connection(asyncio.BufferedProtocol):
    """A client's socket. It runs `serve` as a task, and cancels it when the client is gone."""

    _transport: asyncio.Transport
    task: asyncio.Task[None]

    def __init__(
        self,
        serve: Callable[["Connection"], Coroutine[Any, Any, None]],
        limits: Limits,
        log: LimitedLog,
    ) -> None:
        self._serve = serve
        self._limits = limits
        self._log = log
        self._loop = asyncio.get_running_loop()
        self._parser = EventParser(limits.json_bytes, limits.payload_bytes)
        self._arrived = asyncio.Event()
        self._delayed_read: asyncio.TimerHandle | None = None
        self._closing = False
        self.peer = "local client"
        self.activity = Activity()
        self._ended = False

    @property
    def buffered_bytes(self) -> int:
        return len(self._parser.buffer)

    def next_event(self) -> Event | None:
        """An event that has already arrived."""
        self._arrived.clear()
        return self._parser.next()

    async def wait_for_more(self, idle_seconds: float, read_delay: float = 0) -> bool:
        """False once the client has sent everything.

        During `read_delay` the kernel collects what arrives, which is far cheaper than waking for
        every 10 ms chunk.
        """
        if self._arrived.is_set():
            return True
        if self._ended:
            return False
        half_sent = self._parser.mid_event
        seconds = self._limits.half_sent_seconds if half_sent else idle_seconds
        if read_delay > 0:
            self._transport.pause_reading()
            self._delayed_read = self._loop.call_later(read_delay, self._read_now)
        else:
            self._transport.resume_reading()
        try:
            async with asyncio.timeout(seconds):
                await self._arrived.wait()
        except TimeoutError:
            state = "in the middle of an event" if half_sent else "on an idle connection"
            raise ProtocolError(
                f"Nothing arrived within the limit of {seconds:g} s {state}", "timeout"
            ) from None
        return True

    def allow_control_sizes(self) -> None:
        self._parser.json_limit = self._limits.control_json_bytes

    def send(self, event: Event) -> None:
        """Never waits, so a client that stops reading holds nobody up."""
        if self._closing or self._transport.is_closing():
            return
        if self._transport.get_write_buffer_size() > self._limits.unread_reply_bytes:
            self.warn("unread", "disconnected, because it doesn't read its replies")
            self._transport.abort()
        else:
            self._transport.write(encode(event))
            self._read_now()  # the client may act on this at once

    def send_error(self, error: EveflowError) -> None:
        self.warn(error.code, str(error))
        self.send(Error(str(error), error.code).event())

    def disconnect(self, error: EveflowError) -> None:
        """Tells the client why, and abandons its request."""
        self.send_error(error)
        self.task.cancel()

    def warn(self, kind: str, problem: str) -> None:
        self._log.warning(kind, f"{self.peer}: {problem}")

    def close(self) -> None:
        """Closing on unread input would reset the connection, and could lose our last event."""
        self._closing = True
        self._parser.buffer.clear()
        if self._transport.is_closing():
            return
        self._loop.call_later(_LINGER_SECONDS, self._transport.abort)
        if self._ended:
            self._transport.close()
            return
        self._transport.resume_reading()
        try:
            self._transport.write_eof()
        except OSError:
            self._transport.abort()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        if isinstance(address := transport.get_extra_info("peername"), tuple):
            self.peer = address[0]
        self.task = self._loop.create_task(self._serve(self))

    def get_buffer(self, sizehint: int) -> memoryview:
        return _RECEIVED

    def buffer_updated(self, nbytes: int) -> None:
        if self._closing:
            return
        self._parser.buffer += _RECEIVED[:nbytes]
        self._arrived.set()
        if self.buffered_bytes >= _READ_AHEAD_BYTES:
            self._transport.pause_reading()

    def eof_received(self) -> bool:
        self._ended = True
        self._arrived.set()
        self._loop.call_later(_PROBE_SECONDS, self._probe)
        return not self._closing

    def connection_lost(self, exc: Exception | None) -> None:
        self._ended = True
        self.task.cancel()

    def _read_now(self) -> None:
        if self._delayed_read:
            self._delayed_read.cancel()
            self._delayed_read = None
            self._transport.resume_reading()

    def _probe(self) -> None:
        # A client that has left looks like one that has only stopped sending (`nc -N`), until a
        # write fails. JSON ignores a space before the next header.
        if not self._transport.is_closing():
            self._transport.write(b" ")
            self._loop.call_later(_PROBE_SECONDS, self._probe)
