"""What a search needs of a token-and-duration transducer, whatever its files look like."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
import numpy.typing as npt

from ..audio import Samples
from ..runtime import Cancellation

Floats = npt.NDArray[np.float32]

FRAME_SECONDS = 0.08


class Transducer(Protocol):
    """A prediction is the model's own record of the tokens so far. Searches only pass it back."""

    @property
    def pieces(self) -> Sequence[str]:
        """Each token's text. The blank is token `len(pieces)`."""

    @property
    def start(self) -> Any:
        """The prediction before any token."""

    def encode(self, samples: Samples, cancellation: Cancellation) -> Floats:
        """One row for each 80 ms of audio."""

    def predict(self, predictions: Sequence[Any], tokens: Sequence[int]) -> list[Any]:
        """Each prediction, extended by its token."""

    def join(self, frames: Floats, predictions: Sequence[Any]) -> Floats:
        """Logits for each frame with its prediction: pieces, blank, then durations 0, 1, 2..."""


class Model(Transducer, Protocol):
    """A transducer that can say what it is."""

    name: str
    quantisation: str
    provider: str
