"""The life of one `detect` or `transcribe` request."""

from typing import Any

import voluptuous as vol
from wyoming.event import Event

from ..errors import EveflowError
from ..settings import at_most, validate
from .net.connection import Connection
from .net.framing import ProtocolError
from .services import Services

_DEEPEST_CONTEXT = 32


class Request:
    """On its own it swallows the audio of a request that was already answered with an error."""

    def __init__(self, connection: Connection, services: Services) -> None:
        self._connection = connection
        self._services = services

    @property
    def patience(self) -> float:
        """How long the client may send nothing."""
        return self._services.limits.idle_seconds

    @property
    def nap(self) -> float:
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


def _echoable(value: object, depth: int = 0) -> object:
    """JSON can be nested just deeply enough to be read, but not to be written again."""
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
    """Any request may carry a `context`, which comes back with the answer."""
    return vol.Schema({**fields, "context": _echoable}, extra=vol.REMOVE_EXTRA)


def read_fields(schema: vol.Schema, data: dict[str, Any], event_name: str) -> dict[str, Any]:
    try:
        fields: dict[str, Any] = validate(schema, data, f"{event_name} event", "malformed-event")
    except EveflowError as error:
        raise ProtocolError(str(error)) from error
    return fields
