"""The best path through a token-and-duration transducer, with no names in play."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..runtime import Cancellation
from .transducer import Floats, Transducer

# As in NVIDIA's own decoder.
MAX_TOKENS_PER_FRAME = 10


@dataclass(frozen=True)
class Step:
    """One token of the path."""

    token: int
    frame: int
    #: Minus the log-probability of the token and of the blanks that led to it.
    cost: float
    #: The prediction that the token was chosen from, and the frame at which it first applied.
    prediction: Any
    since: int


def best_path(
    model: Transducer,
    frames: Floats,
    mask: Floats,
    cancellation: Cancellation,
    choose: Callable[[Floats], int] | None = None,
) -> list[Step]:
    """Take the likeliest token and duration at every step.

    `choose` may pick another piece wherever the model emits one, but never in place of a blank.
    """
    blank = len(model.pieces)
    steps: list[Step] = []
    prediction = model.start
    frame = since = tokens_here = 0
    cost = 0.0
    while frame < len(frames):
        cancellation.check()
        logits = model.join(frames[frame : frame + 1], [prediction])[0]
        scores, duration = logits[: blank + 1], int(logits[blank + 1 :].argmax())
        # The mask only says which piece: were a blank to win by it, the words would be lost.
        if (token := int(scores.argmax())) != blank:
            allowed = (scores + mask)[:blank]
            token = choose(allowed) if choose else int(allowed.argmax())
        best = scores.max()
        cost += float(best - scores[token] + np.log(np.exp(scores - best).sum()))
        tokens_here += 1
        if token == blank or tokens_here == MAX_TOKENS_PER_FRAME:
            duration = max(duration, 1)
        if token != blank:
            steps.append(Step(token, frame, cost, prediction, since))
            [prediction] = model.predict([prediction], [token])
            since, cost = frame + duration, 0.0
        if duration:
            frame, tokens_here = frame + duration, 0
    return steps
