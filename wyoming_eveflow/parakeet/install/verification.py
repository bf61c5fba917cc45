"""Proves that a speech model works on this machine: a faulty graph garbles text with no error."""

from pathlib import Path

import numpy as np

from ...audio import read_file
from ...errors import ModelError
from ...runtime import Cancellation
from ..best_path import best_path
from ..transducer import Model
from ..vocabulary import Vocabulary

# Piper's ljspeech voice, which is in the public domain.
CLIP = Path(__file__).with_name("verification.flac")
WORDS = "turn on the kitchen light"
_DURATIONS = 5


def verify(model: Model, check_words: bool) -> None:
    """Words can only be checked for a model that is known to understand English."""
    frames = model.encode(read_file(CLIP), Cancellation())
    logits = model.join(frames[:1], [model.start])
    if (outputs := logits.shape[1] - 1 - _DURATIONS) != len(model.pieces):
        raise ModelError(
            f"The speech model {model.name} isn't a Parakeet TDT model with this vocabulary: "
            f"it scores {outputs} pieces, and the vocabulary has {len(model.pieces)}"
        )
    if not np.isfinite(logits).all():
        raise ModelError(f"The speech model {model.name} is damaged: its output isn't a number")
    if check_words:
        vocabulary = Vocabulary(model.pieces)
        steps = best_path(model, frames, vocabulary.mask(None), Cancellation())
        text = "".join(vocabulary.texts[step.token] for step in steps).strip()
        if WORDS not in text.lower():
            raise ModelError(f"The built speech model heard {WORDS!r} as {text!r}")
