"""One client's audio, passed to each engine that has a phrase to listen for."""

import math
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import chain

import numpy as np

from ..audio import SAMPLE_RATE, Samples
from .engine import STEP, Check, Engine, Finding, Listener, Target, WakeEvent
from .phrase import PhraseReport, slug

# Two findings whose ends are closer than this come from one utterance.
SAME_UTTERANCE = int(0.75 * SAMPLE_RATE)
# Far more than can happen while one check waits for Parakeet.
REMEMBERED_DETECTIONS = 64
# A near miss is held back for this long, in case the utterance goes on to be detected.
NEAR_MISS_DELAY = SAMPLE_RATE


@dataclass(frozen=True, eq=False)
class PhraseSet:
    """What became of each phrase, and which engine listens for it."""

    reports: tuple[PhraseReport, ...] = ()
    targets: tuple[tuple[Engine, Target], ...] = ()


class WakeStream:
    """One stream's listeners. Not thread-safe: call it from one thread at a time."""

    def __init__(self, current: Callable[[], PhraseSet], names: frozenset[str] | None) -> None:
        self._current = current
        self._names = names
        self._phrases: PhraseSet | None = None
        self._active: set[str] = set()
        self._listeners: dict[Engine, Listener] = {}
        self._pending: Samples = np.zeros(0, np.float32)
        self._position = 0
        self._finished = False
        self._near_misses: list[WakeEvent] = []
        self._detections: deque[WakeEvent] = deque(maxlen=REMEMBERED_DETECTIONS)

    @property
    def wanted(self) -> int:
        """How many more samples `feed` needs before it can have news."""
        steps = min((listener.idle_steps for listener in self._listeners.values()), default=1)
        return steps * STEP - len(self._pending)

    def feed(self, samples: Samples) -> list[Finding]:
        self._follow_phrases()
        audio = np.concatenate([self._pending, samples], dtype=np.float32)
        whole = len(audio) - len(audio) % STEP
        self._pending = audio[whole:].copy()
        findings: list[Finding] = []
        for step in audio[:whole].reshape(-1, STEP):
            self._position += STEP
            findings += self._gather(listener.step(step) for listener in self._listeners.values())
        return findings

    def finish(self) -> list[Finding]:
        """Everything still undecided, now that no more audio will come."""
        findings = self.feed(np.zeros(-len(self._pending) % STEP, np.float32))
        self._finished = True
        return findings + self._gather(listener.finish() for listener in self._listeners.values())

    def resolve(self, check: Check, outcome: list[WakeEvent] | None) -> list[WakeEvent]:
        """Takes what `check.run` returned, or None if it was shed."""
        self._follow_phrases()
        return self._once_an_utterance(check.if_shed if outcome is None else outcome)

    def _follow_phrases(self) -> None:
        phrases = self._current()
        if phrases is self._phrases:
            return
        self._phrases = phrases
        chosen: dict[Engine, list[Target]] = {}
        for engine, target in phrases.targets:
            if self._names is None or target.phrase.name in self._names:
                chosen.setdefault(engine, []).append(target)
        self._active = {target.phrase.name for targets in chosen.values() for target in targets}
        self._listeners = {
            engine: self._listeners.get(engine) or engine.open(self._position) for engine in chosen
        }
        for engine, targets in chosen.items():
            self._listeners[engine].listen_for(targets)

    def _gather(self, groups: Iterable[list[Finding]]) -> list[Finding]:
        findings = [finding for group in groups for finding in group]
        events = self._once_an_utterance(f for f in findings if isinstance(f, WakeEvent))
        return [*events, *(finding for finding in findings if isinstance(finding, Check))]

    def _once_an_utterance(self, events: Iterable[WakeEvent]) -> list[WakeEvent]:
        detections: list[WakeEvent] = []
        near_misses: list[WakeEvent] = []
        events = [*events, *self._near_misses]
        for event in sorted(events, key=lambda event: _precedence(event, events), reverse=True):
            surer = chain(self._detections, (e for e in near_misses if e.name == event.name))
            if event.name not in self._active or any(_same_utterance(event, e) for e in surer):
                continue
            if event.detected:
                self._detections.append(event)
            (detections if event.detected else near_misses).append(event)
        due = math.inf if self._finished else self._position - NEAR_MISS_DELAY
        self._near_misses = [event for event in near_misses if event.at > due]
        return detections + [event for event in near_misses if event.at <= due]


def _precedence(event: WakeEvent, rivals: Iterable[WakeEvent]) -> tuple[bool, int, float]:
    """The surest goes first, except that "hey jarvis" goes before the "jarvis" within it."""
    within = {slug(rival.phrase) for rival in rivals if slug(rival.phrase) in slug(event.phrase)}
    return event.detected, len(within), event.score - event.threshold


def _same_utterance(one: WakeEvent, other: WakeEvent) -> bool:
    """A phrase is found anywhere in a span, so the least overlap may be that very phrase."""
    overlap = min(one.end, other.end) - max(one.start, other.start)
    return abs(one.end - other.end) < SAME_UTTERANCE or overlap > 0
