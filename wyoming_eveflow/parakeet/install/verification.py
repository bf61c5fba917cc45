"""Proves that a speech model works on this machine: a faulty graph garbles text with no error."""

import wave
from pathlib import Path

import numpy as np

from ...audio import SAMPLE_RATE, PcmConverter, PcmFormat, Samples
from ...errors import ModelError
from ...runtime import Cancellation
from ..best_path import best_path
from ..transducer import Model
from ..vocabulary import Vocabulary

# Piper's ljspeech voice, which is in the public domain.
CLIP = Path(__file__).with_name("verification.wav")
WORDS = "turn on the kitchen light"
# TDT's joint network also scores how many frames to skip: 0 to 4.
_DURATIONS = 5


def verify(model: Model, check_words: bool) -> None:
    """Runs the model on a clip. Words can be checked only if it is known to know English."""
    frames = model.encode(read_clip(), Cancellation())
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


def read_clip() -> Samples:
    # Not `read_file`, whose decoders would stay in the server's memory.
    with wave.open(str(CLIP)) as clip:
        pcm = clip.readframes(clip.getnframes())
    return PcmConverter(PcmFormat(SAMPLE_RATE, 2, 1)).convert(pcm, last=True)
