import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wyoming_eveflow.wake.direct.phrase_graph import Graph


def cost(pieces, typed, written):
    """Of the cheapest way through the typed phrase's graph with the model's split of `written`."""
    graph, reached = Graph.of([typed], pieces), {0: 0.0}
    for token in pieces.encode(written):
        arcs = [
            (so_far + graph.costs[node, arc], node + graph.jumps[node, arc])
            for node, so_far in reached.items()
            for arc in np.flatnonzero(graph.tokens[node] == token)
        ]
        reached = {node: total for total, node in sorted(arcs, reverse=True)}
    return min((total for node, total in reached.items() if graph.is_last[node]), default=np.inf)


@given(st.from_regex(r"[a-z]{1,9}( [a-z]{1,9}){0,2}", fullmatch=True))
def test_a_phrase_spells_itself_for_free(keyword_model, text):
    assert cost(keyword_model.pieces, text, text) == 0


@pytest.mark.parametrize(
    ("typed", "written"),
    [
        ("rhasspy", "raspy"),
        ("snowboy", "snow boy"),
        ("hey kitt", "hay kit"),
        ("ok nabu", "okay naboo"),
        ("sofie", "sophy"),
        ("what's up", "whats up"),
    ],
)
def test_the_same_sounds_are_cheap(keyword_model, typed, written):
    assert cost(keyword_model.pieces, typed, written) <= 2


@pytest.mark.parametrize(
    ("typed", "written"),
    [("hey eve", "heavy"), ("hey eve", "hey steve"), ("computer", "compute"), ("alexa", "alex")],
)
def test_other_sounds_are_not_in_the_graph(keyword_model, typed, written):
    assert cost(keyword_model.pieces, typed, written) == np.inf
