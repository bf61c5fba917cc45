"""How readily the keyword model would write a phrase without hearing anything.

The commoner a phrase, the more often it is said by chance, which the user is warned of.
"""

import numpy as np

from .keyword_model import KeywordModel
from .phrase_graph import Graph

# A phrase this rare never comes up by chance, so the search needn't tell how much rarer it is.
_RAREST = -32.0
# These bound the search, which drops what adds less than two percent.
_BEAM, _NEGLIGIBLE = 20, 4


def commonness(model: KeywordModel, graph: Graph) -> float:
    """The phrase's log-probability under the language model inside the keyword model."""
    paths = {(int(node), model.first_context): 0.0 for node in np.flatnonzero(graph.is_first)}
    total = _RAREST
    while paths:
        table = model.join(model.no_sound, [context for _, context in paths])
        table -= np.logaddexp.reduce(table[:, 1:], axis=1, keepdims=True)  # as if there's no blank
        longer: dict[tuple[int, int], float] = {}
        for ((node, context), so_far), row in zip(paths.items(), table, strict=True):
            if graph.is_last[node]:
                total = np.logaddexp(total, so_far + np.log(np.exp(row) @ model.starts_word))
            scores = so_far + row[graph.tokens[node]] - graph.costs[node]
            for arc in np.flatnonzero(scores > total - _NEGLIGIBLE):
                after = model.context_after(context, int(graph.tokens[node, arc]))
                key = (node + int(graph.jumps[node, arc]), after)
                longer[key] = np.logaddexp(longer.get(key, -np.inf), scores[arc])
        paths = dict(sorted(longer.items(), key=lambda path: -path[1])[:_BEAM])
    return float(total)
