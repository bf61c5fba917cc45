"""A small network that reads phonemes off an encoder's frames.

`python -m benchmarks.wake.fit_phonemes` fits one for each default model.
"""

import logging
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Literal

import numpy as np

from ...audio import Samples
from ...parakeet.install.verification import WORDS, read_clip
from ...parakeet.transducer import Floats
from ...runtime import Runtime
from ..candidate import Candidate
from ..engine import Signs
from .matching import Pronunciations, match
from .pronouncer import pronunciations

_LOGGER = logging.getLogger(__name__)

Encoder = Literal["keyword", "parakeet"]

# For the known clip. Its own encoder gives a fraction of this, and any other several times more.
_MOST_COST = 15.0


def model_file(encoder: Encoder) -> Path:
    return Path(__file__).with_name(f"{encoder}.onnx")


class PhonemeModel:
    """It keeps nothing of a clip, so any thread may call it."""

    def __init__(self, encoder: Encoder) -> None:
        self._session = Runtime().open(model_file(encoder))
        self._width: int = self._session.get_inputs()[0].shape[-1]

    @classmethod
    def if_suited(
        cls, encoder: Encoder, encode: Callable[[Samples], Floats]
    ) -> "PhonemeModel | None":
        """A user may have chosen other weights, which only hearing a known clip can tell."""
        model, frames = cls(encoder), encode(read_clip())
        known = Pronunciations.of(pronunciations([WORDS], "en"))
        if (
            frames.shape[1] == model._width
            and model._match(frames, [known])[0]["cost"] < _MOST_COST
        ):
            return model
        _LOGGER.info("The %s model isn't the default, so wake phrases are heard less well", encoder)
        return None

    def measure(
        self, frames: Floats, candidates: Sequence[Candidate], source: str
    ) -> list[Candidate]:
        """With the signs of how each matches the frames."""
        matches = self._match(frames, [c.target.pronunciations for c in candidates])
        return [
            c.with_signs(f"{source}.phonemes", m) for c, m in zip(candidates, matches, strict=True)
        ]

    def _match(self, frames: Floats, phrases: Sequence[Pronunciations]) -> list[Signs]:
        slots = self._session.run(None, {"frames": frames[:, None]})[0][:, 0]
        return match(np.exp(slots, dtype=np.float64), phrases)
