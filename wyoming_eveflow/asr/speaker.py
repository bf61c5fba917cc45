"""Finds the person who is addressing the satellite, among other voices and noise.

A small recurrent model reads the frames so far, forwards and backwards. It goes by their levels
against each other, their timbre and their pitch. `benchmarks.asr.fit_speaker` writes it.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from ..audio import Samples
from ..runtime import Runtime, Session
from ..voice_activity import frames_in
from .frame_features import LEVEL, SPEECH_CHANCE

MODEL_FILE = Path(__file__).with_name("speaker.onnx")

# A frame is kept unless it is this unlikely to be the speaker's, beside the likeliest frame.
# Losing a word is several times worse than keeping one of the television's.
_KEPT_SHARE = 0.2
# Someone who talks for longer than a command may grow this much louder as they go. The model
# would take their first sentence for a television's.
_LONG_SPEECH, _OWN_RANGE_DB = frames_in(4), 9


@dataclass(frozen=True)
class SpeakerPart:
    """The frames from the speaker's first word to their last so far."""

    start: int
    end: int
    #: The chance that this voice is addressing the satellite at all.
    certainty: float


def find_speaker(features: Samples) -> SpeakerPart | None:
    """Given `frame_features` for everything heard so far. None if probably nobody has spoken."""
    inside = _chances(features)[:, 0]
    if (certainty := float(inside.max())) < 0.5:
        return None
    # The stretch with the greatest sum, so that a dip in a pause doesn't split a command.
    sums = np.concatenate([[0], np.cumsum(inside - _KEPT_SHARE * certainty)])
    end = int((sums - np.minimum.accumulate(sums)).argmax())
    start = int(sums[: end + 1].argmin())
    if end - start > _LONG_SPEECH:
        levels = np.where(features[:, SPEECH_CHANCE] > 0.5, features[:, LEVEL], -np.inf)
        if (levels[:start] > levels[start:end].max() - _OWN_RANGE_DB).any():
            start = int(np.isfinite(levels).argmax())
    return SpeakerPart(start, end, certainty)


def voice_chances(features: Samples) -> Samples:
    """For each frame, the chance that it holds anyone's speech, and not a bark or a sneeze."""
    return _chances(features)[:, 1]


def _chances(features: Samples) -> Samples:
    logits = _model().run(None, {"features": features[:, None]})[0][:, 0]
    chances: Samples = 1 / (1 + np.exp(-logits))
    return chances


@cache
def _model() -> Session:
    return Runtime().open(MODEL_FILE)
