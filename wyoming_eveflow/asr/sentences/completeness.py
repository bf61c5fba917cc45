"""Whether a text is a whole sentence, which tells how long to wait for more."""

from enum import Enum, auto

from .automaton import Automaton
from .letters import letters_of


class Completeness(Enum):
    """How a text stands to the sentences."""

    #: A sentence that nothing can extend.
    WHOLE = auto()
    #: A sentence that may go on, as "set a timer for one hour" may.
    EXTENSIBLE = auto()
    #: One that may yet say where, and else acts on the satellite's area: "turn off the lights".
    UNPLACED = auto()
    #: The beginning of a sentence, such as "set a timer for".
    UNFINISHED = auto()
    #: Anything else, and a sentence that ends in a wildcard.
    FREE = auto()


def completeness_of(automaton: Automaton, text: str) -> Completeness:
    letters = letters_of(text, " ")
    state = automaton.start.after(f"{letters} ", freely=True) if letters else None
    if state is None or any(junction.ends for junction in state.in_wildcard):
        return Completeness.FREE
    if not state.is_whole:
        return Completeness.UNFINISHED
    if not state.may_go_on:
        return Completeness.WHOLE
    return Completeness.UNPLACED if state.is_unplaced else Completeness.EXTENSIBLE
