"""Phrases as a graph whose arcs are the keyword model's pieces."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np
import numpy.typing as npt

from ...text import fold
from .features import Floats
from .respelling import respellings
from .vocabulary import Pieces

Indexes = npt.NDArray[np.int32]

# These bound the graph: a node keeps its cheapest arcs, of up to two unlikely respellings each.
ARCS = 40
_DEAREST_ARC = 5.0

_Edges = dict[int, list[tuple[str, int, float]]]


@dataclass(frozen=True, eq=False)
class Graph:
    """Every array has a row for each node. Arcs that a node doesn't need cost infinity."""

    tokens: Indexes
    #: How many nodes further on each arc leads, so that graphs can be stacked unchanged.
    jumps: Indexes
    costs: Floats
    #: How many of the phrase's letters lie behind the node.
    letters: Indexes
    is_first: npt.NDArray[np.bool_]
    is_last: npt.NDArray[np.bool_]

    @classmethod
    def of(cls, forms: Sequence[str], pieces: Pieces) -> "Graph":
        """Every split into pieces of every spelling that sounds like one of the forms."""
        return cls.stack([_graph(" " + fold(form), pieces) for form in forms])

    @classmethod
    def stack(cls, graphs: Sequence["Graph"]) -> "Graph":
        return cls(*(np.concatenate([getattr(g, f.name) for g in graphs]) for f in fields(cls)))


def _graph(text: str, pieces: Pieces) -> Graph:
    edges, places = _letter_edges(text)
    shape = (len(places), ARCS)
    tokens, jumps = np.zeros(shape, np.int32), np.zeros(shape, np.int32)
    costs = np.full(shape, np.inf, np.float32)
    for node in range(len(places)):
        arcs = sorted(_arcs(node, edges, len(text), pieces).items(), key=lambda arc: arc[1])
        for column, ((token, to), cost) in enumerate(arcs[:ARCS]):
            tokens[node, column], jumps[node, column], costs[node, column] = token, to - node, cost
    letters = np.array([len(text[:place].replace(" ", "")) for place in places], np.int32)
    nodes = np.arange(len(places))
    return Graph(tokens, jumps, costs, letters, nodes == 0, nodes == len(text))


def _letter_edges(text: str) -> tuple[_Edges, list[int]]:
    """Edges of one letter or none, and each node's place in the text."""
    cheapest: dict[tuple[int, int, str], float] = {}
    for start, stop, written, cost in respellings(text):
        cheapest[start, stop, written] = min(cost, cheapest.get((start, stop, written), cost))
    edges: _Edges = defaultdict(list)
    places = list(range(len(text) + 1))
    for (start, stop, written), cost in cheapest.items():
        node = start
        for letter in written[:-1]:
            edges[node].append((letter, len(places), cost))
            node, cost = len(places), 0
            places.append(start)
        edges[node].append((written[-1:], stop, cost))
    return edges, places


def _arcs(origin: int, edges: _Edges, last: int, pieces: Pieces) -> dict[tuple[int, int], float]:
    """The cost of each piece that can be written from a node, by the node that it leads to."""
    arcs: dict[tuple[int, int], float] = {}
    paths = [("", origin, 0.0)]
    for written, node, cost in paths:
        for letter, to, extra in edges.get(node, ()):
            longer, total = written + letter, cost + extra
            if total > _DEAREST_ARC or longer not in pieces.stems:
                continue
            paths.append((longer, to, total))
            if (letter or to == last) and (token := pieces.by_letters.get(longer)) is not None:
                arcs[token, to] = min(total, arcs.get((token, to), total))
    return arcs
