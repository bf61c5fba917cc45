"""What the server reports over the control protocol, and the limits that it sets."""

import json
from dataclasses import dataclass, fields
from typing import Any, Final, Self

VERSION: Final = 1

MAX_PHRASES: Final = 100
MAX_HOTWORDS: Final = 20_000
MAX_SENTENCE_SETS: Final = 5000
MAX_TEXT_LENGTH: Final = 255
MAX_NOTES_LENGTH: Final = 1000
# A message may have 16 MiB, and the request around the layer takes a little.
MAX_LAYER_BYTES: Final = (16 << 20) - 1024

type Json = dict[str, Any]


def size_of(value: Json) -> int:
    """The bytes that it takes in a message."""
    return len(json.dumps(value, ensure_ascii=False).encode())


@dataclass(frozen=True)
class PhraseReport:
    """Whether a phrase is "ok", "weak" or "refused", why, and which engine hears it."""

    state: str
    code: str | None
    reason: str | None
    engine: str | None

    @classmethod
    def from_json(cls, data: Json) -> Self:
        return cls(data["state"], data.get("code"), data.get("reason"), data.get("engine"))


@dataclass(frozen=True)
class WakeStatus:
    available: bool
    problem: str | None
    streams: int
    phrases: dict[str, PhraseReport]
    loading: bool
    overloaded: bool

    @classmethod
    def from_json(cls, data: Json) -> Self:
        phrases = {phrase["name"]: PhraseReport.from_json(phrase) for phrase in data["phrases"]}
        return cls(
            available=data["available"],
            problem=data["problem"],
            streams=data["streams"],
            phrases=phrases,
            loading=data.get("loading", False),
            overloaded=data.get("overloaded", False),
        )


@dataclass(frozen=True)
class RefusedHotword:
    text: str
    code: str
    reason: str


@dataclass(frozen=True)
class RefusedSet:
    """A sentence set that can't be used, wholly or in part. A `code` names our own message."""

    name: str
    reason: str
    code: str | None = None


@dataclass(frozen=True)
class SentenceStatus:
    sets: int
    refused: list[RefusedSet]

    @classmethod
    def from_json(cls, data: Json) -> Self:
        return cls(data["sets"], [RefusedSet(r["name"], r["reason"]) for r in data["refused"]])


@dataclass(frozen=True)
class AsrStatus:
    """`sentences` and `end_of_command` are None for a server that is too old to have them."""

    available: bool
    problem: str | None
    model: str | None
    languages: list[str]
    hotwords: int
    refused: list[RefusedHotword]
    transcription_ms: float | None
    loading: bool
    sentences: SentenceStatus | None
    end_of_command: str | None

    @classmethod
    def from_json(cls, data: Json) -> Self:
        sentences = data.get("sentences")
        return cls(
            available=data["available"],
            problem=data["problem"],
            model=data["model"],
            languages=data["languages"],
            hotwords=data["hotwords"],
            refused=[RefusedHotword(r["text"], r["code"], r["reason"]) for r in data["refused"]],
            transcription_ms=data["transcription_ms"],
            loading=data.get("loading", False),
            sentences=SentenceStatus.from_json(sentences) if sentences else None,
            end_of_command=data.get("end_of_command"),
        )


@dataclass(frozen=True)
class Status:
    """The server's state. A half that it doesn't serve is None."""

    server_version: str | None
    wake: WakeStatus | None
    asr: AsrStatus | None
    # Whether it is recent enough to list what it hears.
    history: bool = False

    @property
    def loading(self) -> bool:
        return any(half.loading for half in (self.wake, self.asr) if half)

    @property
    def set_up(self) -> object:
        """The part that changes only with the server's set-up, and not with each command."""
        asr = self.asr
        return self.server_version, self.loading, asr and (asr.languages, asr.end_of_command)

    @classmethod
    def from_json(cls, data: Json) -> Self:
        return cls(
            server_version=data["server_version"],
            wake=WakeStatus.from_json(data["wake"]) if data["wake"] else None,
            asr=AsrStatus.from_json(data["asr"]) if data["asr"] else None,
            history=data.get("history", False),
        )


@dataclass(frozen=True)
class Wake:
    """A detection, or a near miss."""

    name: str
    phrase: str
    score: float
    threshold: float
    detected: bool
    heard: str

    @classmethod
    def from_json(cls, data: Json) -> Self:
        return cls(**{field.name: data[field.name] for field in fields(cls)})
