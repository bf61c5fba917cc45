"""Decides that a command is over, from how long the speaker has paused and what they said."""

from typing import Literal

from .command_segmenter import Pause
from .decoder import Decoded
from .sentences.completeness import Completeness

Mode = Literal["client", "fast", "relaxed"]

# How many seconds of pause end a command. The reasons are for "fast".
_PAUSES = {
    # Nothing can follow, so this only covers a last word that fades.
    Completeness.WHOLE: {"fast": 0.3, "relaxed": 0.6},
    # The longest pause inside any of 159 real orders was 0.41 s.
    Completeness.EXTENSIBLE: {"fast": 0.41, "relaxed": 1.0},
    # Cutting this short would darken the wrong room, so it waits as long as Home Assistant would.
    Completeness.UNPLACED: {"fast": 0.7, "relaxed": 1.25},
    # A reader's pause between clauses is seldom longer.
    Completeness.FREE: {"fast": 1.0, "relaxed": 1.6},
    # Time to think of a name or a number.
    Completeness.UNFINISHED: {"fast": 1.6, "relaxed": 2.5},
}
NOBODY_SPEAKS_SECONDS = 8
#: As long as Home Assistant would listen.
LONGEST_SECONDS = 15
#: Even a client that should end its requests is answered after so long a silence. Home Assistant
#: may still believe in an earlier mode, and its satellite would listen for ever.
ABANDONED_SECONDS = 60


def has_ended(mode: Mode, seconds: float, pause: Pause | None, said: Decoded | None) -> bool:
    """After `seconds` of live audio. `said` is the pause's segment, once it is transcribed."""
    if mode == "client":
        return pause is not None and pause.seconds >= ABANDONED_SECONDS
    if seconds >= LONGEST_SECONDS:
        return True
    if pause is None or (pause.segment and said is None):
        return False
    if said is None or not said.text:
        is_due, kind = seconds >= NOBODY_SPEAKS_SECONDS, Completeness.FREE
    else:
        # A television hardly ever says a command of several words, and seldom pauses for this long.
        awaits_speaker = pause.in_doubt and not (said.is_sentence and " " in said.text)
        is_due, kind = True, Completeness.UNFINISHED if awaits_speaker else said.completeness
    return is_due and pause.seconds >= _PAUSES[kind][mode]
