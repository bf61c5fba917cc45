"""How likely the audio makes a spelling, summed over all the ways to align it.

A search advances one piece at a time. Each hypothesis holds the probability of having reached
each frame, so durations and blanks need no beam of their own.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from ..runtime import Cancellation
from .transducer import Floats, Transducer
from .vocabulary import Tokens, Vocabulary

# Frames that a hypothesis reaches this much less often than its likeliest one aren't scored.
_FRAME_FLOOR = 0.02
# A blank mostly leads to the next frame, so scoring it at once saves a call of the model.
_LOOK_AHEAD = 1
_TINY = 1e-37


@dataclass(frozen=True)
class Window:
    """Where a spelling may lie. It starts on `prediction`, at one of the frames `start`."""

    prediction: Any
    start: range
    #: The spelling must be followed by one of `followers`, at one of these frames.
    end: range
    followers: Tokens
    #: Whether running out of frames also ends it.
    may_run_out: bool
    #: If given, a factor for each frame on the probability of passing it with a blank.
    passing: Sequence[float] = ()


@dataclass(eq=False, slots=True)
class Hypothesis:
    """Some pieces, with every way to align them."""

    window: Window
    prediction: Any
    #: The probability of the pieces so far, by the frame that they lead to.
    reach: list[float]
    token: int | None = None
    first_frame: int = 0
    last_frame: int = 0
    #: The frames scored so far, with the probabilities of tokens and of durations at each.
    frames: list[int] = field(default_factory=list)
    odds: list[Floats] = field(default_factory=list)
    durations: list[list[float]] = field(default_factory=list)

    def frames_to_score(self) -> range:
        stop = self.window.end.stop
        floor = max(self.reach) * _FRAME_FLOOR
        unscored = range(self.frames[-1] + 1 if self.frames else 0, stop)
        likely = [frame for frame in unscored if self.reach[frame] > floor]
        if likely:
            return range(likely[0], min(likely[-1] + 1 + _LOOK_AHEAD, stop))
        # One that has all but left the window still has the last frame to be judged on.
        return range(0) if self.frames else range(stop - 1, stop)

    def take(self, frame: int, odds: Floats, durations: list[float]) -> None:
        """Record a frame's scores, and carry forward what its blank passes on."""
        self.frames.append(frame)
        self.odds.append(odds)
        self.durations.append(durations)
        passed = self.reach[frame] * float(odds[-1])
        stop, passing = self.window.end.stop, self.window.passing
        for duration, chance in enumerate(durations):
            # Each longer blank passes one frame more. Durations 0 and 1 both pass only this one.
            if passing and duration != 1 and (last := frame + max(duration - 1, 0)) < stop:
                passed *= passing[last]
            self.reach[min(frame + (duration or 1), stop)] += passed * chance

    def costs(self, tokens: Tokens | slice) -> Floats:
        """Of the pieces so far with each of these tokens next."""
        chances = sum(
            self.reach[frame] * odds[tokens]
            for frame, odds in zip(self.frames, self.odds, strict=True)
        )
        costs: Floats = -np.log(chances + _TINY)
        return costs

    def likeliest_piece(self) -> int:
        pieces = [int(odds[:-1].argmax()) for odds in self.odds]
        scored = zip(self.frames, self.odds, pieces, strict=True)
        return max((self.reach[frame] * odds[piece], piece) for frame, odds, piece in scored)[1]

    def cost_of_ending(self) -> float:
        window = self.window
        chance = self.reach[-1] if window.may_run_out else 0.0
        for frame, odds in zip(self.frames, self.odds, strict=True):
            if frame in window.end:
                chance += self.reach[frame] * float(odds[window.followers].sum())
        return -math.log(chance + _TINY)

    def extended(self, token: int) -> "Hypothesis":
        """Its prediction is yet to be advanced."""
        reach = [0.0] * len(self.reach)
        emitted = [
            self.reach[frame] * float(odds[token])
            for frame, odds in zip(self.frames, self.odds, strict=True)
        ]
        for frame, mass, durations in zip(self.frames, emitted, self.durations, strict=True):
            for duration, chance in enumerate(durations):
                reach[min(frame + duration, self.window.end.stop)] += mass * chance
        frame = self.frames[emitted.index(max(emitted))]
        return Hypothesis(
            self.window,
            self.prediction,
            reach,
            token,
            frame if self.token is None else self.first_frame,
            frame,
        )


class Search(Protocol):
    """What a `Lattice` runs."""

    window: Window
    #: Above 1, it softens the model's scores.
    temperature: float

    def advance(self, beam: list[Hypothesis]) -> list[Hypothesis]:
        """Note those that are finished, and return the next beam."""


class Lattice:
    """One utterance's frames, on which searches run."""

    def __init__(
        self, model: Transducer, vocabulary: Vocabulary, frames: Floats, cancellation: Cancellation
    ) -> None:
        self._model = model
        self.vocabulary = vocabulary
        self.start = model.start
        self.frame_count = len(frames)
        self._frames = frames
        self._cancellation = cancellation

    def run(self, searches: Sequence[Search]) -> None:
        """All go in step and at one temperature, so that they share each call of the model."""
        beams = {search: [_begin(search.window)] for search in searches}
        while beams:
            self._score([h for beam in beams.values() for h in beam], searches[0].temperature)
            beams = {s: after for s, beam in beams.items() if (after := s.advance(beam))}
            self._predict([h for beam in beams.values() for h in beam])

    def _predict(self, hypotheses: list[Hypothesis]) -> None:
        """Searches that start alike share their predictions, and so their scores."""
        steps: dict[tuple[int, Any], Any] = {
            (id(h.prediction), h.token): h.prediction for h in hypotheses
        }
        if steps:
            predictions = self._model.predict(list(steps.values()), [token for _, token in steps])
            advanced = dict(zip(steps, predictions, strict=True))
            for h in hypotheses:
                h.prediction = advanced[id(h.prediction), h.token]

    def _score(self, hypotheses: list[Hypothesis], temperature: float) -> None:
        """Score the frames that each reaches, and go on while blanks carry it further."""
        blank = self.vocabulary.blank
        while wanted := [(h, frame) for h in hypotheses for frame in h.frames_to_score()]:
            self._cancellation.check()
            rows = {(id(h.prediction), frame): h.prediction for h, frame in wanted}
            logits = self._model.join(self._frames[[f for _, f in rows]], list(rows.values()))
            logits *= 1 / temperature
            odds, durations = _softmax(logits[:, : blank + 1]), _softmax(logits[:, blank + 1 :])
            scores = dict(zip(rows, zip(odds, durations.tolist(), strict=True), strict=True))
            for h, frame in wanted:
                h.take(frame, *scores[id(h.prediction), frame])
            hypotheses = list(dict.fromkeys(h for h, _ in wanted))


def _begin(window: Window) -> Hypothesis:
    reach = [float(frame in window.start) for frame in range(window.end.stop)]
    return Hypothesis(window, window.prediction, [*reach, 0.0])


def _softmax(logits: Floats) -> Floats:
    odds: Floats = logits - logits.max(axis=1, keepdims=True)
    np.exp(odds, out=odds)
    odds /= odds.sum(axis=1, keepdims=True)
    return odds
