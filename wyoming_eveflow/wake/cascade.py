"""Decides on a stream's candidates, and pays for a closer look only at those in doubt."""

from collections.abc import Sequence

from ..audio import Samples
from ..runtime import Cancellation
from .candidate import Candidate, SpokenTarget, Spotter, Verifier
from .decision import Stage
from .engine import Check, Finding, Target, WakeEvent
from .phrase import slug
from .sensitivity import NEAR_MISS, SURE, threshold_at

# Half of the sounds in common. Unrelated words seldom have so many.
_ALIKE = 0.5

_Scored = list[tuple[float, Candidate]]


class Cascade:
    """The listener of both engines that have scores.

    With `deferred`, the verifier is Parakeet, and its work is handed out as a `Check`. Unless
    the first stage `can_wake`, it has heard no words and only chooses what the verifier hears.
    """

    def __init__(
        self,
        spotter: Spotter,
        first: Stage,
        verifier: Verifier,
        second: Stage,
        *,
        deferred: bool,
        can_wake: bool,
    ) -> None:
        self._spotter, self._first = spotter, first
        self._verifier, self._second = verifier, second
        self._deferred, self._can_wake = deferred, can_wake
        # What lies before this has surely woken already. A check's thread may set it.
        self._settled_until = -1

    @property
    def idle_steps(self) -> int:
        return self._spotter.idle_steps

    def listen_for(self, targets: Sequence[Target]) -> None:
        self._spotter.listen_for([t for t in targets if isinstance(t, SpokenTarget)])

    def step(self, samples: Samples) -> list[Finding]:
        return self._decide(self._spotter.step(samples))

    def finish(self) -> list[Finding]:
        return self._decide(self._spotter.finish())

    def _decide(self, candidates: list[Candidate]) -> list[Finding]:
        scored = [
            (score, candidate)
            for candidate in candidates
            if (candidate.clip.start + candidate.clip.end) // 2 > self._settled_until
            and (score := self._first.score(candidate.signs)) >= self._second.entry
        ]
        if not scored:
            return []
        if self._can_wake and _is_decided(scored):
            return [*self._settle(scored)]
        if not self._deferred:
            return [*self._verify(scored, Cancellation())]
        unaided = _events(scored) if self._can_wake else []
        return [Check(lambda cancellation: self._verify(scored, cancellation), tuple(unaided))]

    def _verify(self, scored: _Scored, cancellation: Cancellation) -> list[WakeEvent]:
        measured = self._verifier.measure([candidate for _, candidate in scored], cancellation)
        return self._settle([(self._second.score(c.signs), c) for c in measured])

    def _settle(self, scored: _Scored) -> list[WakeEvent]:
        ends = [candidate.clip.end for score, candidate in scored if score >= SURE]
        self._settled_until = max([self._settled_until, *ends])
        return _events(scored)


def _events(scored: _Scored) -> list[WakeEvent]:
    return [c.event(score) for score, c in scored if score >= _lowest_reported(c)]


def _lowest_reported(candidate: Candidate) -> float:
    """An event tells what was heard, so other talk that no sensitivity wakes on is left out."""
    likeness = max(value for name, value in candidate.signs.items() if name.endswith(".likeness"))
    return NEAR_MISS if likeness >= _ALIKE else threshold_at(1)


def _is_decided(scored: _Scored) -> bool:
    """Whether one is sure, and can't be only the "jarvis" of a "hey jarvis" that is in doubt."""
    phrases = {slug(candidate.target.phrase.text) for _, candidate in scored}
    sure = {slug(candidate.target.phrase.text) for score, candidate in scored if score >= SURE}
    return any(not any(own in other for other in phrases - {own}) for own in sure)
