"""How likely the audio makes a spelling, summed over all the ways to align it.

The search advances one piece at a time through a trie. Each hypothesis holds the probability
of having reached each frame, so durations and blanks need no beam of their own.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import numpy.typing as npt

from ..runtime import Cancellation
from .transducer import Floats, Transducer
from .trie import Trie
from .vocabulary import Vocabulary

Odds = npt.NDArray[np.float64]

# What a letter is worth when hypotheses that have come differently far compete for the beam.
CREDIT_PER_LETTER = 1.5
# A hypothesis this far behind the best of its search is dropped.
BEAM_NATS = 6.0
# Frames that a hypothesis reaches this much less often than its likeliest one aren't scored.
FRAME_FLOOR = 1e-3
LOOK_AHEAD = 2
_TINY = 1e-300


@dataclass(frozen=True, eq=False)
class Search:
    """Spell something from `trie`, starting on `prediction` at one of the frames `start`."""

    trie: Trie
    prediction: Any
    start: range
    #: The spelling must be followed by a token marked in `followers`, at one of these frames.
    end: range
    followers: Floats
    #: Whether running out of frames also ends it.
    may_run_out: bool
    #: The search gives up at a cost of `limit`, or `slack` above the credit earned so far.
    limit: float
    width: int
    slack: float = np.inf


@dataclass(frozen=True)
class Spelled:
    spelling: str
    #: Minus the log-probability.
    cost: float
    first_frame: int
    last_frame: int
    tokens: tuple = ()


@dataclass
class _Hypothesis:
    search: Search
    prediction: Any
    #: The probability of the pieces so far, by the frame that they lead to.
    reach: Odds
    spelling: str = ""
    token: int | None = None
    first_frame: int = 0
    last_frame: int = 0
    tokens: tuple = ()


class Lattice:
    def __init__(
        self, model: Transducer, vocabulary: Vocabulary, frames: Floats, cancellation: Cancellation
    ) -> None:
        self._model = model
        self._vocabulary = vocabulary
        self._frames = frames
        self._cancellation = cancellation

    def spell(self, searches: Sequence[Search]) -> list[list[Spelled]]:
        """The whole spellings that each search finds. An abandoned prefix counts for nothing."""
        found: dict[Search, dict[str, Spelled]] = {search: {} for search in searches}
        beams = [[self._begin(search)] for search in searches]
        while beams:
            self._cancellation.check()
            scored = iter(self._score([h for beam in beams for h in beam]))
            beams = [
                self._advance([(h, *next(scored)) for h in beam], found[beam[0].search])
                for beam in beams
            ]
            beams = [beam for beam in beams if beam]
            self._predict([h for beam in beams for h in beam])
        return [list(found[search].values()) for search in searches]

    def _begin(self, search: Search) -> _Hypothesis:
        reach = np.zeros(search.end.stop + 1)
        reach[search.start.start : search.start.stop] = 1
        return _Hypothesis(search, search.prediction, reach)

    def _predict(self, hypotheses: list[_Hypothesis]) -> None:
        if hypotheses:
            tokens = [h.token for h in hypotheses if h.token is not None]
            predictions = self._model.predict([h.prediction for h in hypotheses], tokens)
            for hypothesis, prediction in zip(hypotheses, predictions, strict=True):
                hypothesis.prediction = prediction

    def _score(self, hypotheses):
        spans = []
        for h in hypotheses:
            likely = np.flatnonzero(h.reach >= h.reach.max() * FRAME_FLOOR)
            stop = h.search.end.stop
            first = min(likely[0], stop - 1)
            last = likely[-1] + LOOK_AHEAD
            if h.spelling in h.search.trie and h.search.end.start > 0:
                last = stop
            spans.append(range(first, min(last + 1, stop)))
        rows = [frame for span in spans for frame in span]
        self.rows = getattr(self, "rows", 0) + len(rows)
        self.hyps = getattr(self, "hyps", 0) + len(spans)
        logits = self._model.join(
            self._frames[rows],
            [h.prediction for h, span in zip(hypotheses, spans, strict=True) for _ in span],
        )
        blank = self._vocabulary.blank
        tokens, durations = _softmax(logits[:, : blank + 1]), _softmax(logits[:, blank + 1 :])
        out, at = [], 0
        for span in spans:
            out.append((span, tokens[at : at + len(span)], durations[at : at + len(span)]))
            at += len(span)
        return out

    def _advance(self, beam, found):
        vocabulary = self._vocabulary
        search = beam[0][0].search
        options = []
        for h, span, tokens, durations in beam:
            stop = search.end.stop
            reach = h.reach.tolist()
            for frame, blank, odds in zip(span, tokens[:, -1].tolist(), durations.tolist()):
                mass = reach[frame] * blank
                for duration, p in enumerate(odds):
                    reach[min(frame + (duration or 1), stop)] += mass * p
            here = np.array(reach[span.start : span.stop])
            if h.spelling in search.trie:
                skip = max(search.end.start - span.start, 0)
                p = here[skip:] @ (tokens[skip:] @ search.followers)
                if search.may_run_out:
                    p += reach[stop] if search.end.start else sum(reach[span.stop :])
                cost = -float(np.log(p + _TINY))
                if cost < search.limit and (
                    h.spelling not in found or cost < found[h.spelling].cost
                ):
                    found[h.spelling] = Spelled(h.spelling, cost, h.first_frame, h.last_frame, h.tokens)
            after_silent = h.token is not None and not vocabulary.spellings[h.token]
            pieces = search.trie.next_pieces(h.spelling, h.token is not None)
            if not len(pieces):
                continue
            if not after_silent:
                silent = vocabulary.silent
                pieces = np.concatenate(
                    [pieces, silent if h.spelling else silent[vocabulary.starts_word[silent]]]
                )
            costs = -np.log(here @ tokens[:, pieces] + _TINY)
            net = costs - CREDIT_PER_LETTER * (len(h.spelling) + vocabulary.lengths[pieces])
            limit = min([search.limit, *(s.cost for s in found.values() if search.end.start)])
            net[(costs >= limit) | (net > search.slack)] = np.inf
            for i in np.argsort(net)[: search.width]:
                if net[i] < np.inf:
                    options.append((net[i], int(pieces[i]), h, span, here, tokens, durations))
        options.sort(key=lambda option: option[0])
        new = []
        for net, token, h, span, here, tokens, durations in options[: search.width]:
            if net > options[0][0] + BEAM_NATS:
                break
            emitted = here * tokens[:, token]
            targets = np.add.outer(span, np.arange(durations.shape[1])).clip(max=search.end.stop)
            reach = np.bincount(
                targets.ravel(), (emitted[:, None] * durations).ravel(), len(h.reach)
            )
            frame = span[int(emitted.argmax())]
            new.append(
                _Hypothesis(
                    search,
                    h.prediction,
                    reach,
                    h.spelling + vocabulary.spellings[token],
                    token,
                    frame if h.token is None else h.first_frame,
                    frame,
 (*h.tokens, token),
                )
            )
        return new


def _softmax(logits: Floats) -> Floats:
    odds: Floats = logits - logits.max(axis=1, keepdims=True)
    np.exp(odds, out=odds)
    odds /= odds.sum(axis=1, keepdims=True)
    return odds
