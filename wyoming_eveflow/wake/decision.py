"""The learned decision: from measured signs to the log-odds that the phrase was said.

It is made in stages, each of which sees all the signs so far. `python -m benchmarks.wake.fit`
writes the weights, and sets each stage's zero at the default sensitivity.
"""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

import numpy as np
import numpy.typing as npt

from .engine import Signs

WEIGHTS = Path(__file__).with_name("decision.json")

#: The keyword model's "stream" is followed by "replay", or by "both" where Parakeet is loaded.
#: Without that model, the "voice" is followed by "parakeet".
StageName = Literal["stream", "replay", "both", "voice", "parakeet"]


@dataclass(frozen=True)
class Stage:
    """A network with one small hidden layer, and a linear path beside it."""

    signs: tuple[str, ...]
    #: A row for each sign and one for the bias. The first column is the linear path.
    hidden: npt.NDArray[np.float64]
    output: npt.NDArray[np.float64]
    #: A candidate that scores less at the stage before isn't worth this one's cost.
    entry: float

    def score(self, signs: Signs) -> float:
        sums = np.array([*(signs[name] for name in self.signs), 1]) @ self.hidden
        return float(sums[0] + np.tanh(sums[1:]) @ self.output)


@cache
def stage(name: StageName, with_phonemes: bool) -> Stage:
    """Phonemes can be read only off the default models."""
    fitted = json.loads(WEIGHTS.read_bytes())[name + " with phonemes" * with_phonemes]
    rows = [*fitted["signs"].values(), fitted["bias"]]
    hidden, output = np.array(rows), np.array(fitted["output"])
    return Stage(tuple(fitted["signs"]), hidden, output, fitted["entry"])
