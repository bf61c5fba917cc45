"""Follows phrases through the keyword model's frames, summing over spellings and alignments.

A phrase may begin at any frame. The model's decoder sees only two tokens, so a path's future
depends only on its node and those two, and paths that share them are added up.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from .features import Floats
from .keyword_model import KeywordModel
from .phrase_graph import Graph
from .vocabulary import BLANK

# A phrase has ended once a new word begins, or after this many frames with no piece.
_CLOSING_FRAMES = 4
# A fresh encoder guesses at a first word even in silence, so its first frames are passed over.
SETTLING_FRAMES = 10
# Without a price on gaps, any cough or clatter would serve as a "hey".
_FREE_GAP_FRAMES, _GAP_COST, _LONGEST_GAP_FRAMES = 9, 0.25, 30
# Of two equal paths the later start wins, so that a hit's times are tight.
_FRAME_COST = 0.02
# A hit waits for a path that is this many nats better: the same phrase, not yet finished.
_CLEARLY = 6.0
# These only bound the work. A phrase that they lose is still found by its level.
_MOST_PATHS = 400
# A path is given up when it costs more than this, which grows with the letters that it has matched.
_FIRST_LIMIT, _LIMIT_PER_LETTER, _LAST_LIMIT = 8.0, 1.4, 25.0

# A row for each path, with these columns.
_Paths = npt.NDArray[np.int64]
_NODE, _CONTEXT, _FIRST_FRAME, _LAST_FRAME = range(4)
_Scores = npt.NDArray[np.float64]


class Hit(NamedTuple):
    """A phrase's log-probability, and the frames of its first and last piece."""

    score: float
    phrase: int
    first_frame: int
    last_frame: int


class Network:
    """Several phrases' graphs as one. With `slack`, paths may cost that much more."""

    def __init__(
        self, graphs: Sequence[Graph], slack: float = 0, most_paths: int = _MOST_PATHS
    ) -> None:
        self.most_paths = most_paths
        self.graph = Graph.stack(graphs)
        self.phrases = np.repeat(np.arange(len(graphs)), [len(graph.letters) for graph in graphs])
        self.floors = -slack - np.minimum(
            _FIRST_LIMIT + _LIMIT_PER_LETTER * self.graph.letters, _LAST_LIMIT
        )
        self.first_nodes = np.flatnonzero(self.graph.is_first)


class Search:
    """Its parts are replaced and never changed, so a shallow copy can go its own way."""

    def __init__(self, model: KeywordModel, network: Network, frame: int = 0) -> None:
        self._model = model
        self._network = network
        self.frame = frame
        self._fresh = np.zeros((len(network.first_nodes), 4), np.int64)
        self._fresh[:, _NODE] = network.first_nodes
        self._fresh[:, _CONTEXT] = model.first_context
        self._paths: _Paths = self._fresh[:0]
        self._scores: _Scores = np.zeros(0)
        self._held: list[Hit] = []

    def advance(self, frames: Sequence[Floats]) -> list[Hit]:
        """The best hit of each phrase that has ended. One waits while a better is under way."""
        hits = sorted([*self._held, *(hit for frame in frames for hit in self._step(frame))])
        best = {hit.phrase: hit for hit in hits}.values()
        self._held = [hit for hit in best if self._is_overtaken(hit)]
        return [hit for hit in best if hit not in self._held]

    def _is_overtaken(self, hit: Hit) -> bool:
        """Whether the phrase is still being said, along a much better path."""
        nodes, moved = self._paths[:, _NODE], self._paths[:, _LAST_FRAME]
        better = (self._network.phrases[nodes] == hit.phrase) & (
            self._scores > hit.score + _CLEARLY
        )
        return bool((better & (moved > max(hit.last_frame, self.frame - _FREE_GAP_FRAMES))).any())

    def _step(self, frame: Floats) -> list[Hit]:
        network, graph, now, old = self._network, self._network.graph, self.frame, len(self._paths)
        self.frame += 1
        if now < SETTLING_FRAMES:
            return []
        paths = np.concatenate([self._paths, self._fresh])
        paths[old:, _FIRST_FRAME] = now
        scores = np.concatenate([self._scores, np.zeros(len(self._fresh))])
        contexts, rows = np.unique(paths[:, _CONTEXT], return_inverse=True)
        table = self._model.join(frame, contexts.tolist())
        nodes = paths[:, _NODE]

        stepped = scores[:, None] + table[rows[:, None], graph.tokens[nodes]] - graph.costs[nodes]
        reached = nodes[:, None] + graph.jumps[nodes]
        sources, arcs = np.nonzero(stepped > network.floors[reached])
        moved = paths[sources]
        moved[:, _NODE] = reached[sources, arcs]
        moved[:, _CONTEXT] = self._model.context_after(
            moved[:, _CONTEXT], graph.tokens[nodes[sources], arcs]
        )
        moved[:, _LAST_FRAME] = now

        gaps = now - paths[:old, _LAST_FRAME]
        waited = scores[:old] + table[rows[:old], BLANK]
        waited -= np.where(gaps > _FREE_GAP_FRAMES, _GAP_COST, _FRAME_COST)
        waiting = (waited > network.floors[nodes[:old]]) & (gaps < _LONGEST_GAP_FRAMES)
        hits = []
        if len(whole := np.flatnonzero(graph.is_last[nodes])):
            closed = gaps[whole] >= _CLOSING_FRAMES
            waiting[whole[closed]] = False
            ending = np.exp(table[rows[whole]]) @ self._model.starts_word
            ending += closed * np.exp(table[rows[whole], BLANK])
            hits = self._hits(paths[whole], scores[whole] + np.log(ending + 1e-30))

        self._merge(
            np.concatenate([paths[:old][waiting], moved]),
            np.concatenate([waited[waiting], stepped[sources, arcs]]),
        )
        return hits

    def _hits(self, paths: _Paths, scores: _Scores) -> list[Hit]:
        phrases = self._network.phrases[paths[:, _NODE]]
        likely = scores > self._network.floors[paths[:, _NODE]]
        hits = []
        for phrase in set(phrases[likely].tolist()):
            own = np.flatnonzero(phrases == phrase)
            frames = paths[own[scores[own].argmax()], _FIRST_FRAME:].tolist()
            hits.append(Hit(min(0.0, float(np.logaddexp.reduce(scores[own]))), phrase, *frames))
        return hits

    def _merge(self, paths: _Paths, scores: _Scores) -> None:
        """Paths with one future become one, with the times of the likeliest."""
        if len(paths) > 1:
            keys = paths[:, _NODE] << 32 | paths[:, _CONTEXT]
            order = np.lexsort((-scores, keys))
            keys = keys[order]
            firsts = np.flatnonzero(np.concatenate([[True], keys[1:] != keys[:-1]]))
            paths, scores = paths[order[firsts]], np.logaddexp.reduceat(scores[order], firsts)
        if len(paths) > (most := self._network.most_paths):
            best = np.argsort(self._network.floors[paths[:, _NODE]] - scores)[:most]
            paths, scores = paths[best], scores[best]
        self._paths, self._scores = paths, scores
