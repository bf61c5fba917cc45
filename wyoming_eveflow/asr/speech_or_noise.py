"""Decides whether a segment is speech, or a noise for which Parakeet would invent a word.

It writes "Yeah." or "Oh" for many a bark and sneeze, and is hardly surer of a real "No". So this
is a logistic regression over several signs, whose weights `benchmarks.asr.fit_speech` writes.
"""

import json
import math
from functools import cache
from pathlib import Path

import numpy as np

from ..audio import Samples
from ..parakeet.best_path import best_path
from ..parakeet.speech_model import Parakeet
from ..parakeet.transducer import Floats
from ..runtime import Cancellation
from ..voice_activity import FRAME, frames_in
from .frame_features import frame_features
from .segmenter import Segment
from .speaker import voice_chances

WEIGHTS_FILE = Path(__file__).with_suffix(".json")

_VOWEL_FRAMES = frames_in(0.1)
# The fit has seen few longer segments, and an invented word or two has no more letters.
_LONGEST_WORD_FRAMES, _LONGEST_WORD_LETTERS = frames_in(3), 6

Signs = dict[str, float]


def is_speech(
    segment: Segment, parakeet: Parakeet, frames: Floats, cancellation: Cancellation
) -> bool:
    """`frames` is Parakeet's encoding of the segment."""
    signs = sound_signs(segment)
    # Parakeet's signs only ever add, so clear speech is spared their cost.
    return score(signs) > 0 or score(signs | word_signs(parakeet, frames, cancellation)) > 0


def score(signs: Signs) -> float:
    weights = _weights()
    return weights["bias"] + sum(weights[name] * value for name, value in signs.items())


def sound_signs(segment: Segment) -> Signs:
    """How much two voice detectors take it for speech, and how many chances they had to."""
    features = frame_features(segment.samples.reshape(-1, FRAME), segment.chances)
    return {
        "silero": _peak_log_odds(segment.chances),
        "voice": _peak_log_odds(voice_chances(features)),
        "length": math.log(min(len(features), _LONGEST_WORD_FRAMES)),
    }


def word_signs(parakeet: Parakeet, frames: Floats, cancellation: Cancellation) -> Signs:
    """How sure Parakeet is that a first word is there at all, and how much more it hears."""
    model, vocabulary = parakeet.model, parakeet.vocabulary
    steps = best_path(model, frames, vocabulary.mask(None), cancellation)
    if not (steps := [step for step in steps if vocabulary.lengths[step.token]]):
        return {"first_word": 0, "more_letters": 0}
    logits = model.join(frames[steps[0].frame][None], [steps[0].prediction])[0]
    not_blank = np.logaddexp.reduce(logits[: vocabulary.blank + 1]) - logits[vocabulary.blank]
    letters = sum(vocabulary.lengths[step.token] * math.exp(-step.cost) for step in steps)
    return {
        "first_word": float(not_blank),
        "more_letters": max(0, float(letters) - _LONGEST_WORD_LETTERS),
    }


def _peak_log_odds(chances: Samples) -> float:
    highest = np.sort(chances)[-_VOWEL_FRAMES:].clip(1e-4, 1 - 1e-4)
    return float(np.log(highest / (1 - highest)).mean())


@cache
def _weights() -> Signs:
    weights: Signs = json.loads(WEIGHTS_FILE.read_text())
    return weights
