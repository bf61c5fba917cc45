"""The life of one `detect` or `transcribe` request."""

import asyncio
from typing import Any

import voluptuous as vol
from wyoming.event import Event

from ..errors import EveflowError
from ..settings import at_most, validate
from .net.connection import Connection
from .net.framing import ProtocolError
from .services import Services

# Far more than a client needs, and far less than Python's limit on recursion.
_DEEPEST_CONTEXT = 32


class Request:
    """The steps of a request. This base class ignores the audio of one that has failed."""

    def __init__(self, connection: Connection, services: Services) -> None:
        self._connection = connection
        self._services = services

    @property
    def idle_seconds(self) -> float:
        """How long the client may send nothing."""
        return self._services.limits.idle_seconds

    @property
    def read_delay(self) -> float:
        """How long the socket may go unread without delaying an answer."""
        return 0

    async def start(self) -> None:
        """Called once, before any audio."""

    async def add(self, chunk: Event) -> None:
        """Called for every chunk, so it mostly just collects."""

    async def catch_up(self) -> None:
        """Called when all the audio that has arrived so far has been added."""

    async def stop(self) -> None:
        """Sends the answer."""

    def close(self) -> None:
        """Abandons what is left. Always called, and only once."""


class FailedWakeRequest(Request):
    """A wake stream whose error is held back for a while, or until its audio stops.

    ESPHome answers an error with a new stream at once, which would fail again in a tight loop.
    """

    def __init__(self, connection: Connection, services: Services, error: EveflowError) -> None:
        super().__init__(connection, services)
        self._error: EveflowError | None = error
        delay = services.limits.wake_error_delay_seconds
        self._timer = asyncio.get_running_loop().call_later(delay, self._send_error)

    def close(self) -> None:
        self._timer.cancel()
        self._send_error()

    def _send_error(self) -> None:
        if self._error:
            self._connection.send_error(self._error)
        self._error = None


def _echoable(value: object, depth: int = 0) -> object:
    """Refuses JSON that is nested just deeply enough to be read, but not to be written again."""
    if depth > _DEEPEST_CONTEXT:
        raise vol.Invalid(f"over the limit of {_DEEPEST_CONTEXT} levels")
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            _echoable(item, depth + 1)
    return value


def optional_texts(limit: int, things: str) -> vol.Any:
    # Not vol.Maybe, whose message would hide the limit.
    return vol.Any(vol.All(list, at_most(limit, things), [str]), None)


def request_schema(fields: dict[str, Any]) -> vol.Schema:
    """A request's fields, and the `context` that comes back with its answer."""
    return vol.Schema({**fields, "context": _echoable}, extra=vol.REMOVE_EXTRA)


def read_fields(schema: vol.Schema, data: dict[str, Any], event_name: str) -> dict[str, Any]:
    try:
        fields: dict[str, Any] = validate(schema, data, f"{event_name} event", "malformed-event")
    except EveflowError as error:
        raise ProtocolError(str(error)) from error
    return fields
