"""What every wake engine offers. All times are sample counts from the start of a stream."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

from ..audio import Samples
from ..runtime import Cancellation
from .phrase import Phrase
from .sensitivity import threshold_at

#: Listeners get their audio in steps of 80 ms.
STEP = 1280
#: No phrase is over in fewer steps than this.
SHORTEST_PHRASE_STEPS = 4

#: Measurements by name, from which a phrase's score is computed.
Signs = dict[str, float]


@dataclass(frozen=True)
class WakeEvent:
    """A detection, or a near miss. Its score is in log-odds, whatever the sensitivity."""

    name: str
    phrase: str
    score: float
    threshold: float
    detected: bool
    end: int
    """Roughly where the phrase ended."""
    at: int
    """How much audio it took to decide."""
    start: int = 0
    """Roughly where the phrase began."""
    heard: str = ""
    """The engine's own transcript of that audio."""


@dataclass(frozen=True, eq=False)
class Check:
    """Work for Parakeet, to be run away from the stream and given back to `WakeStream.resolve`."""

    run: Callable[[Cancellation], list[WakeEvent]]
    if_shed: tuple[WakeEvent, ...] = ()


Finding = WakeEvent | Check


@dataclass(frozen=True)
class Target:
    """A phrase that an engine has accepted."""

    phrase: Phrase
    weak: bool

    @property
    def threshold(self) -> float:
        return threshold_at(self.phrase.sensitivity)

    def event(self, score: float, start: int, end: int, at: int, heard: str = "") -> WakeEvent:
        phrase, detected = self.phrase, score >= self.threshold
        return WakeEvent(
            phrase.name, phrase.text, score, self.threshold, detected, end, at, start, heard
        )


class Listener(Protocol):
    """One engine's state on one stream. It is fed whole steps, so chunking can't change results."""

    @property
    def idle_steps(self) -> int:
        """How many steps may be gathered before they are fed, without delaying a detection."""

    def listen_for(self, targets: Sequence[Target]) -> None: ...

    def step(self, samples: Samples) -> list[Finding]: ...

    def finish(self) -> list[Finding]: ...


class Engine(Protocol):
    @property
    def name(self) -> str: ...

    def prepare(self, phrase: Phrase) -> Target:
        """Raises `EveflowError` with the reason if this engine can't listen for the phrase."""

    def open(self, position: int) -> Listener:
        """A listener whose first sample is at `position` in the stream."""
