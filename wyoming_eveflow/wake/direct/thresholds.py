"""A phrase's threshold on the keyword model, from its text alone.

The more readily the model would write a phrase without hearing anything, the more often
ordinary speech scores well for it, and the less it needs excusing when the phrase is said.
"""

import re
from collections.abc import Sequence

import numpy as np

from ...text import fold
from ..phrase import DEFAULT_SENSITIVITY
from .keyword_model import KeywordModel
from .phrase_graph import Graph

# Fitted with the weights in `evidence`. The offset sets the trade between misses and false wakes.
OFFSET, SLOPE = -3.5, 0.54
RAREST = -26.0
# Past this many letters the errors of a true match keep adding up, and false ones have died out.
_LONG_PHRASE, _PER_EXTRA_LETTER, _MOST_EXTRA_LETTERS = 12, 0.25, 20
#: Sensitivity moves a threshold by up to half of this either way.
SENSITIVITY_RANGE = 11.0
#: A score this far below the default threshold is still reported.
NEAR_MISS = 7.0
# Any phrase must be able to reach its threshold.
_HIGHEST = -0.5
_EVERYDAY = -11.0
_BEAM = 60


def commonness(model: KeywordModel, graph: Graph) -> float:
    """The phrase's log-probability under the language model inside the keyword model."""
    paths = {(int(node), model.first_context): 0.0 for node in np.flatnonzero(graph.is_first)}
    total = RAREST - 4
    while paths:
        table = model.join(model.no_sound, [context for _, context in paths])
        table -= np.logaddexp.reduce(table[:, 1:], axis=1, keepdims=True)  # as if there's no blank
        longer: dict[tuple[int, int], float] = {}
        for ((node, context), so_far), row in zip(paths.items(), table, strict=True):
            if graph.is_last[node]:
                total = np.logaddexp(total, so_far + np.log(np.exp(row) @ model.starts_word))
            scores = so_far + row[graph.tokens[node]] - graph.costs[node]
            for arc in np.flatnonzero(scores > total - 6):
                after = model.context_after(context, int(graph.tokens[node, arc]))
                key = (node + int(graph.jumps[node, arc]), after)
                longer[key] = np.logaddexp(longer.get(key, -np.inf), scores[arc])
        paths = dict(sorted(longer.items(), key=lambda path: -path[1])[:_BEAM])
    return max(RAREST, float(total))


def default_threshold(forms: Sequence[str], commonness: float) -> float:
    return OFFSET + SLOPE * commonness - allowance_for_length(forms)


def allowance_for_length(forms: Sequence[str]) -> float:
    extra = min(max(0, fewest_letters(forms) - _LONG_PHRASE), _MOST_EXTRA_LETTERS)
    return _PER_EXTRA_LETTER * extra


def at_sensitivity(default: float, sensitivity: float) -> float:
    return min(_HIGHEST, default + SENSITIVITY_RANGE * (DEFAULT_SENSITIVITY - sensitivity))


def fewest_letters(forms: Sequence[str]) -> int:
    return min(len(form.replace(" ", "")) for form in forms)


def is_weak(forms: Sequence[str], commonness: float) -> bool:
    """Whether it has one syllable, or is heard in everyday speech."""
    voiced = re.sub(r"(?<=[aeiouy][^aeiouy ])e(?=s?\b)", "", fold(forms[0]))
    return len(re.findall(r"[aeiouy]+|\b\w\b", voiced)) < 2 or commonness > _EVERYDAY
