"""Wyoming events to and from bytes, trusting no length that a header claims."""

import json
import re
from dataclasses import dataclass
from typing import Any

from wyoming import __version__ as wyoming_version
from wyoming.event import Event

from ...errors import EveflowError

AUDIO_CHUNK = "audio-chunk"

_TIMESTAMP_VALUE = re.compile(rb'(?<="timestamp": )\d+}\Z')


class ProtocolError(EveflowError):
    """A fault for which the client is disconnected, after being told why."""

    def __init__(self, message: str, code: str = "malformed-event") -> None:
        super().__init__(message, code)


@dataclass(frozen=True)
class _ChunkShape:
    """The layout of a stream's chunks, which differ only in their timestamps and audio."""

    start: bytes
    payload_offset: int
    size: int
    data: dict[str, Any]


class EventParser:
    """Splits received bytes into events.

    Audio comes out as it has arrived: a large chunk in pieces, and many small ones as one.
    """

    def __init__(self, json_limit: int, payload_limit: int) -> None:
        self.json_limit = json_limit
        self._payload_limit = payload_limit
        self.buffer = bytearray()
        self._event: Event | None = None
        self._header = bytearray()
        self._shape: _ChunkShape | None = None
        self._searched = 0
        self._data_left = 0
        self._payload_left = 0

    @property
    def mid_event(self) -> bool:
        return self._event is not None or bool(self.buffer)

    def next(self) -> Event | None:
        """The next event in the buffer, or None until more bytes are added."""
        if self._event is None:
            if self._shape and (chunks := self._read_chunks(self._shape)):
                self._searched = 0
                return chunks
            self._event = self._read_header()
        event = self._event
        if event is None or len(self.buffer) < self._data_left:
            return None
        is_audio = event.type == AUDIO_CHUNK
        if self._data_left:
            data = self._take(self._data_left)
            event.data.update(_json_object(data, "data"))
            self._data_left = 0
            if is_audio:
                offset = len(self._header) + len(data)
                start = bytes(self._header) + _TIMESTAMP_VALUE.sub(b"", data)
                self._shape = _ChunkShape(start, offset, offset + self._payload_left, event.data)
        payload = bytes(self._take(self._payload_left))
        self._payload_left -= len(payload)
        if self._payload_left:
            return Event(event.type, event.data, payload) if is_audio and payload else None
        self._event = None
        event.payload = payload if is_audio else None
        return event

    def _read_chunks(self, shape: _ChunkShape) -> Event | None:
        payloads = []
        at, buffer = 0, self.buffer
        while at + shape.size <= len(buffer) and buffer.startswith(shape.start, at):
            payloads.append(buffer[at + shape.payload_offset : at + shape.size])
            at += shape.size
        del buffer[:at]
        return Event(AUDIO_CHUNK, shape.data, b"".join(payloads)) if payloads else None

    def _read_header(self) -> Event | None:
        end = self.buffer.find(b"\n", self._searched)
        _check_size("header", len(self.buffer) if end < 0 else end, self.json_limit)
        if end < 0:
            self._searched = len(self.buffer)
            return None
        self._searched = 0
        self._shape = None  # after any other event, a new request's first timestamp may follow
        self._header = self._take(end + 1)
        header = _json_object(self._header, "header")
        event_type, data = header.get("type"), header.get("data") or {}
        if not isinstance(event_type, str) or not isinstance(data, dict):
            raise ProtocolError("An event needs a string as its type, and an object as its data")
        self._data_left = _length(header, "data", self.json_limit)
        self._payload_left = _length(header, "payload", self._payload_limit)
        return Event(event_type, data)

    def _take(self, count: int) -> bytearray:
        taken = self.buffer[:count]
        del self.buffer[:count]
        return taken


def encode(event: Event) -> bytes:
    # ASCII, so that text which isn't valid Unicode can still be echoed.
    data = json.dumps(event.data).encode()
    header = {"type": event.type, "version": wyoming_version, "data_length": len(data)}
    return json.dumps(header).encode() + b"\n" + data


def _json_object(raw: bytearray, part: str) -> dict[str, Any]:
    try:
        value = json.loads(raw.decode())
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, dict):
        raise ProtocolError(f"An event's {part} must be a JSON object. Is this a Wyoming client?")
    return value


def _length(header: dict[str, Any], part: str, limit: int) -> int:
    length = header.get(part + "_length") or 0
    if type(length) is not int or length < 0:
        raise ProtocolError(f"An event's {part}_length must be a whole number, 0 or more")
    _check_size(part, length, limit)
    return length


def _check_size(part: str, size: int, limit: int) -> None:
    if size > limit:
        raise ProtocolError(
            f"The event's {part} is over the size limit of {limit} bytes", "event-too-large"
        )
