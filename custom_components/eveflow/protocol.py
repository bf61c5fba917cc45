"""What the server reports over the control protocol, and the limits that it sets."""

from dataclasses import dataclass, fields
from typing import Any, Final, Self

VERSION: Final = 1

MAX_PHRASES: Final = 100
MAX_HOTWORDS: Final = 20_000
MAX_TEXT_LENGTH: Final = 255
MAX_NOTES_LENGTH: Final = 1000

type Json = dict[str, Any]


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

    @classmethod
    def from_json(cls, data: Json) -> Self:
        phrases = {phrase["name"]: PhraseReport.from_json(phrase) for phrase in data["phrases"]}
        return cls(data["available"], data["problem"], data["streams"], phrases)


@dataclass(frozen=True)
class RefusedHotword:
    text: str
    code: str
    reason: str


@dataclass(frozen=True)
class AsrStatus:
    available: bool
    problem: str | None
    model: str | None
    languages: list[str]
    hotwords: int
    refused: list[RefusedHotword]
    transcription_ms: float | None

    @classmethod
    def from_json(cls, data: Json) -> Self:
        return cls(
            available=data["available"],
            problem=data["problem"],
            model=data["model"],
            languages=data["languages"],
            hotwords=data["hotwords"],
            refused=[RefusedHotword(r["text"], r["code"], r["reason"]) for r in data["refused"]],
            transcription_ms=data["transcription_ms"],
        )


@dataclass(frozen=True)
class Status:
    """The server's state. A half that it doesn't serve is None."""

    server_version: str
    wake: WakeStatus | None
    asr: AsrStatus | None

    @classmethod
    def from_json(cls, data: Json) -> Self:
        return cls(
            server_version=data["server_version"],
            wake=WakeStatus.from_json(data["wake"]) if data["wake"] else None,
            asr=AsrStatus.from_json(data["asr"]) if data["asr"] else None,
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
