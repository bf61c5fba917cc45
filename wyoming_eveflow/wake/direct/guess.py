"""The keyword model's own best guess at some frames, with no phrase in mind."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..engine import Signs
from .features import Floats
from .keyword_model import KeywordModel
from .vocabulary import BLANK

# The model likes to wait for a better frame, and then drops the piece altogether.
_BLANK_HANDICAP = 1.0
# A guess that is less likely than this is no guess at all.
_LEAST_LOG_PROBABILITY = -15.0


class _Step(NamedTuple):
    frame: Floats
    context: int
    token: int
    #: The probability of any piece at all.
    sound: float


@dataclass(frozen=True)
class Guess:
    text: str
    signs: Signs

    @classmethod
    def of(cls, model: KeywordModel, before: Sequence[Floats], inside: Sequence[Floats]) -> "Guess":
        """If the guess is unlikely, noise or an accent is to blame for a phrase's low score too.

        If it is likely, and isn't the phrase, then something else was plainly said.
        """
        steps = list(_best_path(model, [*before, *inside]))
        earlier, steps = steps[: len(before)], steps[len(before) :]
        tokens = tuple(step.token for step in steps if step.token != BLANK)
        log_probability = max(_LEAST_LOG_PROBABILITY, _log_probability(model, steps))
        signs = {
            "pieces_before": float(np.log1p(sum(step.sound for step in earlier))),
            "pieces": float(np.log1p(sum(step.sound for step in steps))),
            "guess_cost": -log_probability,
            "guess_cost_per_piece": -log_probability / (len(tokens) + 1),
        }
        return cls(model.pieces.decode(tokens), signs)


def _best_path(model: KeywordModel, frames: Sequence[Floats]) -> Iterator[_Step]:
    context = model.first_context
    for frame in frames:
        [row] = model.join(frame, [context])
        token = int(row[1:].argmax()) + 1
        token = token if row[token] > row[BLANK] - _BLANK_HANDICAP else BLANK
        yield _Step(frame, context, token, 1 - float(np.exp(row[BLANK])))
        if token != BLANK:
            context = model.context_after(context, token)


def _log_probability(model: KeywordModel, steps: list[_Step]) -> float:
    """Of the steps' pieces, however they are aligned to the steps' frames."""
    if not steps:
        return 0.0
    pieces = [step for step in steps if step.token != BLANK]
    contexts = [steps[0].context, *(model.context_after(s.context, s.token) for s in pieces)]
    tokens = np.array([step.token for step in pieces], np.intp)
    reached = np.eye(len(contexts))[0]
    for step in steps:
        table = np.exp(model.join(step.frame, contexts))
        stepped = reached[:-1] * table[np.arange(len(tokens)), tokens]
        reached = reached * table[:, BLANK]
        reached[1:] += stepped
    return float(np.log(reached[-1] + 1e-30))
