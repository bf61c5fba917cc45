"""A span of audio that may hold a phrase, with the signs that have been measured on it."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from ..audio import SAMPLE_RATE, Samples
from ..runtime import Cancellation
from .engine import Signs, Target, WakeEvent
from .history import History
from .levels import Levels
from .likeness import PhraseSounds
from .phonemes.matching import Pronunciations
from .phrase import Phrase

#: A clip keeps this much of the room before the span, for a fresh encoder to settle on.
LEAD = SAMPLE_RATE * 6 // 10
#: A model is given this much of that: enough for a soft first sound. Given more, Parakeet follows
#: a television and skips the speaker.
KEPT_LEAD = SAMPLE_RATE // 5
# Even a slow speaker needs no more than this, and so much for each sound.
_SLOWEST_SECONDS, _SLOWEST_SOUND_SECONDS = 1.0, 0.09


@dataclass(frozen=True)
class SpokenTarget(Target):
    """A phrase for the learned decision."""

    sounds: PhraseSounds
    pronunciations: Pronunciations

    @property
    def longest(self) -> int:
        """How many samples it may take to say."""
        return round(SAMPLE_RATE * (_SLOWEST_SECONDS + _SLOWEST_SOUND_SECONDS * self.sounds.count))


@dataclass(frozen=True, eq=False)
class Clip:
    """A span, shared by the phrases that it may hold so that each model hears it only once."""

    start: int
    end: int
    at: int
    #: From `LEAD` before the start until `at`.
    audio: Samples
    signs: Signs

    @classmethod
    def of(cls, start: int, end: int, paused: bool, history: History, levels: Levels) -> "Clip":
        signs = {
            **levels.signs(start, end),
            "paused": float(paused),
            "log_seconds": math.log(max(end - start, SAMPLE_RATE / 10) / SAMPLE_RATE),
        }
        return cls(start, end, history.position, history.since(start - LEAD), signs)


@dataclass(frozen=True)
class Candidate:
    """One phrase in one clip."""

    target: SpokenTarget
    clip: Clip
    signs: Signs
    heard: str = ""

    @classmethod
    def of(cls, target: SpokenTarget, clip: Clip) -> "Candidate":
        length = math.log(target.sounds.count)
        pace = clip.signs["log_seconds"] - length
        return cls(target, clip, {**clip.signs, "log_sounds": length, "log_pace": pace})

    def with_signs(self, source: str, signs: Signs, heard: str = "") -> "Candidate":
        named = {f"{source}.{name}": value for name, value in signs.items()}
        return replace(self, signs=self.signs | named, heard=heard or self.heard)

    def event(self, score: float) -> WakeEvent:
        clip = self.clip
        return self.target.event(score, max(0, clip.start), clip.end, clip.at, self.heard)


def by_clip(candidates: Iterable[Candidate]) -> dict[Clip, list[Candidate]]:
    groups: dict[Clip, list[Candidate]] = {}
    for candidate in candidates:
        groups.setdefault(candidate.clip, []).append(candidate)
    return groups


class Spotter(Protocol):
    """Finds the candidates in one stream, and measures the signs that cost little."""

    @property
    def idle_steps(self) -> int: ...

    def listen_for(self, targets: Sequence[SpokenTarget]) -> None: ...

    def step(self, samples: Samples) -> list[Candidate]: ...

    def finish(self) -> list[Candidate]: ...


class Verifier(Protocol):
    """Adds the signs that cost more."""

    @property
    def hears_phonemes(self) -> bool: ...

    def prepare(self, phrase: Phrase) -> None:
        """Raises `EveflowError` with the reason if it can't listen for the phrase."""

    def measure(
        self, candidates: Sequence[Candidate], cancellation: Cancellation
    ) -> list[Candidate]: ...
