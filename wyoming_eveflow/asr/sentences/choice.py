"""Whether a sentence was said, or the free text: a small network's judgement of each edit."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from ...parakeet.transducer import Floats
from .edits import Signs
from .sentence_search import Candidate

#: Written by `python -m benchmarks.asr.fit_choice`.
WEIGHTS_FILE = Path(__file__).with_name("choice.json")
# Opening the wrong door is taken to be this much worse than lighting the wrong lamp.
_GUARDED_ODDS = 4


@dataclass(frozen=True)
class ChoiceModel:
    """One hidden layer from an edit's signs to the log-odds that the edit is right."""

    mean: Floats
    scale: Floats
    hidden: Floats
    hidden_bias: Floats
    output: Floats
    direct: Floats
    bias: Floats
    #: The odds from which a sentence is written.
    least_odds: Floats

    def log_odds(self, signs: Floats) -> Floats:
        inputs = (signs - self.mean) / self.scale
        hidden = np.tanh(inputs @ self.hidden + self.hidden_bias)
        log_odds: Floats = hidden @ self.output + inputs @ self.direct + self.bias
        return log_odds

    def odds(self, edits: Sequence[Signs]) -> float:
        """That a sentence is right, which takes every one of its edits."""
        if any(edit.names_something_else for edit in edits):
            return 0.0
        signs = np.array(edits, np.float32).reshape(len(edits), len(self.mean))
        surprise = float(np.logaddexp(0, -self.log_odds(signs)).sum())
        return float(1 / np.expm1(min(max(surprise, 1e-6), 50)))

    def likeliest(
        self, candidates: Sequence[Candidate], signs: Sequence[Sequence[Signs]]
    ) -> tuple[Candidate, float]:
        """With its odds. Actions compete, so a sound halfway between "on" and "off" has few."""
        odds = [self.odds(edits) for edits in signs]
        best = candidates[odds.index(max(odds))]
        against = (1 + sum(odds) - max(odds)) * (_GUARDED_ODDS if best.sentence.guarded else 1)
        return best, max(odds) / against

    def choose(
        self,
        candidates: Sequence[Candidate],
        signs: Sequence[Sequence[Signs]],
        is_cut_off: bool = False,
    ) -> Candidate | None:
        if not candidates:
            return None
        best, odds = self.likeliest(candidates, signs)
        # Half a word sounds like many whole ones: "the kitch" must not switch the kettle.
        edits = signs[candidates.index(best)]
        if is_cut_off and any(edit.at_end and not edit.at_start for edit in edits):
            return None
        return best if odds > self.least_odds else None


@cache
def fitted_choice() -> ChoiceModel:
    weights = json.loads(WEIGHTS_FILE.read_bytes())
    return ChoiceModel(**{name: np.array(value, np.float32) for name, value in weights.items()})
