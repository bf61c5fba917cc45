"""How likely the audio makes a spelling, summed over all the ways to align it.

The search advances one piece at a time through a trie. Each hypothesis holds the probability
of having reached each frame, so durations and blanks need no beam of their own.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..runtime import Cancellation
from .transducer import Floats, Transducer
from .trie import Trie
from .vocabulary import Tokens, Vocabulary

# What a letter is worth when hypotheses that have come differently far compete for the beam.
_CREDIT_PER_LETTER = 1.5
# A hypothesis this far behind the best of its search is dropped.
_BEAM_NATS = 5.0
# Frames that a hypothesis reaches this much less often than its likeliest one aren't scored.
_FRAME_FLOOR = 0.02
_LOOK_AHEAD = 1
_TINY = 1e-300


@dataclass(frozen=True, eq=False)
class Search:
    """Spell something from `trie`, starting on `prediction` at one of the frames `start`."""

    trie: Trie
    prediction: Any
    start: range
    #: The spelling must be followed by one of `followers`, at one of these frames.
    end: range
    followers: Tokens
    #: Whether running out of frames also ends it.
    may_run_out: bool
    #: The cost at which to give up.
    limit: float
    width: int


@dataclass(frozen=True)
class Spelled:
    spelling: str
    #: Minus the log-probability.
    cost: float
    tokens: tuple[int, ...]
    #: Where the first and the last piece are emitted.
    first_frame: int
    last_frame: int


@dataclass(eq=False, slots=True)
class _Hypothesis:
    search: Search
    prediction: Any
    #: The probability of the pieces so far, by the frame that they lead to.
    reach: list[float]
    spelling: str = ""
    tokens: tuple[int, ...] = ()
    first_frame: int = 0
    last_frame: int = 0
    #: The frames scored so far, with the probabilities of tokens and of durations at each.
    frames: list[int] = field(default_factory=list)
    odds: list[Floats] = field(default_factory=list)
    durations: list[list[float]] = field(default_factory=list)

    def frames_to_score(self) -> range:
        stop = self.search.end.stop
        floor = max(self.reach) * _FRAME_FLOOR
        unscored = range(self.frames[-1] + 1 if self.frames else 0, stop)
        likely = [frame for frame in unscored if self.reach[frame] > floor]
        return range(likely[0], min(likely[-1] + 1 + _LOOK_AHEAD, stop)) if likely else range(0)

    def take(self, frame: int, odds: Floats, durations: list[float]) -> None:
        """Record a frame's scores, and carry forward what its blank passes on."""
        self.frames.append(frame)
        self.odds.append(odds)
        self.durations.append(durations)
        passed = self.reach[frame] * float(odds[-1])
        for duration, chance in enumerate(durations):
            self.reach[min(frame + (duration or 1), self.search.end.stop)] += passed * chance

    def chances(self, tokens: Tokens) -> Any:
        """Of emitting each token next: a row for each scored frame."""
        here = np.array([self.reach[frame] for frame in self.frames])
        return here[:, None] * np.array([odds[tokens] for odds in self.odds])

    def cost_of_ending(self) -> float:
        search = self.search
        chance = self.reach[-1] if search.may_run_out else 0.0
        for frame, odds in zip(self.frames, self.odds, strict=True):
            if frame in search.end:
                chance += self.reach[frame] * float(odds[search.followers].sum())
        return -math.log(chance + _TINY)

    def extended(self, token: int, letters: str) -> "_Hypothesis":
        """Its prediction is yet to be advanced."""
        reach = [0.0] * len(self.reach)
        emitted = [
            self.reach[frame] * float(odds[token])
            for frame, odds in zip(self.frames, self.odds, strict=True)
        ]
        for frame, mass, durations in zip(self.frames, emitted, self.durations, strict=True):
            for duration, chance in enumerate(durations):
                reach[min(frame + duration, self.search.end.stop)] += mass * chance
        frame = self.frames[emitted.index(max(emitted))]
        return _Hypothesis(
            self.search,
            self.prediction,
            reach,
            self.spelling + letters,
            (*self.tokens, token),
            self.first_frame if self.tokens else frame,
            frame,
        )


class Lattice:
    def __init__(
        self, model: Transducer, vocabulary: Vocabulary, frames: Floats, cancellation: Cancellation
    ) -> None:
        self._model = model
        self._vocabulary = vocabulary
        self._frames = frames
        self._cancellation = cancellation

    def spell(self, searches: Sequence[Search]) -> list[Spelled | None]:
        """The likeliest whole spelling of each search. An abandoned prefix counts for nothing."""
        best: dict[Search, Spelled] = {}
        beams = [[_begin(search)] for search in searches]
        while beams:
            self._score([h for beam in beams for h in beam])
            beams = [advanced for beam in beams if (advanced := self._advance(beam, best))]
            self._predict([h for beam in beams for h in beam])
        return [best.get(search) for search in searches]

    def _predict(self, hypotheses: list[_Hypothesis]) -> None:
        """Searches that start alike share their predictions, and so their scores."""
        steps = {(id(h.prediction), h.tokens[-1]): h.prediction for h in hypotheses}
        if steps:
            predictions = self._model.predict(list(steps.values()), [token for _, token in steps])
            advanced = dict(zip(steps, predictions, strict=True))
            for h in hypotheses:
                h.prediction = advanced[id(h.prediction), h.tokens[-1]]

    def _score(self, hypotheses: list[_Hypothesis]) -> None:
        """Score the frames that each reaches, and go on while blanks carry it further."""
        blank = self._vocabulary.blank
        while wanted := [(h, frame) for h in hypotheses for frame in h.frames_to_score()]:
            self._cancellation.check()
            rows = {(id(h.prediction), frame): h.prediction for h, frame in wanted}
            logits = self._model.join(self._frames[[f for _, f in rows]], list(rows.values()))
            odds, durations = _softmax(logits[:, : blank + 1]), _softmax(logits[:, blank + 1 :])
            scores = dict(zip(rows, zip(odds, durations.tolist(), strict=True), strict=True))
            for h, frame in wanted:
                h.take(frame, *scores[id(h.prediction), frame])
            hypotheses = list(dict.fromkeys(h for h, _ in wanted))

    def _advance(self, beam: list[_Hypothesis], best: dict[Search, Spelled]) -> list[_Hypothesis]:
        search, vocabulary = beam[0].search, self._vocabulary
        limit = best[search].cost if search in best else search.limit
        for h in beam:
            if h.spelling in search.trie and (cost := h.cost_of_ending()) < limit:
                best[search] = Spelled(h.spelling, cost, h.tokens, h.first_frame, h.last_frame)
                limit = cost
        options: list[tuple[float, int, _Hypothesis]] = []
        for h in beam:
            if h.frames and len(pieces := self._next_pieces(h)):
                costs = -np.log(h.chances(pieces).sum(axis=0) + _TINY)
                net = costs - _CREDIT_PER_LETTER * (len(h.spelling) + vocabulary.lengths[pieces])
                likeliest = [i for i in np.argsort(net)[: search.width] if costs[i] < limit]
                options += [(net[i], int(pieces[i]), h) for i in likeliest]
        options.sort(key=lambda option: option[0])
        return [
            h.extended(token, vocabulary.spellings[token])
            for net, token, h in options[: search.width]
            if net <= options[0][0] + _BEAM_NATS
        ]

    def _next_pieces(self, h: _Hypothesis) -> Tokens:
        """Those that the trie allows, and one punctuation mark or word-start marker at a time."""
        vocabulary = self._vocabulary
        pieces = h.search.trie.next_pieces(h.spelling, bool(h.tokens))
        if not len(pieces) or (h.tokens and not vocabulary.spellings[h.tokens[-1]]):
            return pieces
        silent = vocabulary.silent
        return np.concatenate(
            [pieces, silent if h.tokens else silent[vocabulary.starts_word[silent]]]
        )


def _begin(search: Search) -> _Hypothesis:
    reach = [float(frame in search.start) for frame in range(search.end.stop)]
    return _Hypothesis(search, search.prediction, [*reach, 0.0])


def _softmax(logits: Floats) -> Floats:
    odds: Floats = logits - logits.max(axis=1, keepdims=True)
    np.exp(odds, out=odds)
    odds /= odds.sum(axis=1, keepdims=True)
    return odds
