"""How much a client may ask for. Each limit is far above real use."""

from dataclasses import dataclass

_MIB = 1 << 20


@dataclass(frozen=True)
class Limits:
    """The limits in force. Tests pass smaller ones."""

    json_bytes: int = 1 * _MIB
    control_json_bytes: int = 16 * _MIB
    payload_bytes: int = 32 * _MIB
    unread_reply_bytes: int = 1 * _MIB
    clients: int = 256
    # Together well below `clients`, so that working streams never keep a new connection out.
    wake_streams: int = 128
    transcriptions: int = 64
    # One request's own names and terms together...
    request_names: int = 5_000
    request_name_characters: int = 100_000
    request_name_seconds: float = 10
    # ...and those of all requests at once, which bounds their memory.
    name_characters: int = 400_000
    utterance_seconds: float = 15 * 60
    queued_audio_seconds: float = 10 * 60
    history_seconds: float = 24 * 3600
    # Nothing is acted on during a lesson. It ends when it isn't renewed, and in any case soon.
    teaching_lease_seconds: float = 15
    teaching_seconds: float = 3 * 60
    # A satellite whose wake stream fails starts another at once, so its error is held back.
    wake_error_delay_seconds: float = 5
    # How long a connection may stay silent. In a transcription only audio breaks the silence.
    half_sent_seconds: float = 30
    idle_transcription_seconds: float = 60
    idle_seconds: float = 5 * 60
    idle_wake_seconds: float = 60 * 60
