"""How much a client may ask for. Each limit is far above real use."""

from dataclasses import dataclass

_MIB = 1 << 20


@dataclass(frozen=True)
class Limits:
    json_bytes: int = 1 * _MIB
    control_json_bytes: int = 16 * _MIB
    payload_bytes: int = 32 * _MIB
    unread_reply_bytes: int = 1 * _MIB
    clients: int = 256
    transcriptions: int = 64
    utterance_seconds: float = 15 * 60
    queued_audio_seconds: float = 10 * 60
    # How long a connection may stay silent...
    half_sent_seconds: float = 30
    idle_transcription_seconds: float = 60
    idle_seconds: float = 5 * 60
    idle_wake_seconds: float = 60 * 60
