"""Who decides that a command is over: the server, fast or relaxed, or Home Assistant."""

from typing import Final

from homeassistant.const import MAJOR_VERSION, MINOR_VERSION

from .protocol import AsrStatus

CLIENT: Final = "client"
MODES: Final = ("fast", "relaxed", CLIENT)

# Earlier releases send no `stt-vad-end` when the server ends a command, and on that event an
# ESPHome satellite closes its microphone and shows that it is thinking.
TELLS_SATELLITES = (MAJOR_VERSION, MINOR_VERSION) >= (2026, 12)


def offered_modes(asr: AsrStatus | None) -> list[str]:
    """The modes that both sides can do, the default first. A server not yet seen is trusted."""
    server_can = asr is None or asr.end_of_command is not None
    return list(MODES) if TELLS_SATELLITES and server_can else [CLIENT]


def mode_in_use(chosen: str | None, asr: AsrStatus | None) -> str:
    """The user's choice, if it is on offer, or else the default."""
    offered = offered_modes(asr)
    return chosen if chosen in offered else offered[0]
