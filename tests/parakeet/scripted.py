"""Small transducers whose every score is known, for testing the searches' own logic."""

import numpy as np

from wyoming_eveflow.asr.transcript import Transcript
from wyoming_eveflow.parakeet.best_path import Step
from wyoming_eveflow.parakeet.vocabulary import Vocabulary

LETTERS = "abcdefghijklmnopqrstuvwxyzäöüéëåабвгдеёжзийклмнопрстуфхцчшщъыьэюя"
PIECES = ("<unk>", "<|en|>", "▁", *LETTERS, *LETTERS.upper(), *"ß0123456789.,?%'-$")
DURATIONS = 5


class ScriptedModel:
    """A frame is the logits themselves, whatever came before."""

    pieces = PIECES
    start = ()

    def predict(self, predictions, tokens):
        return [(*before, token) for before, token in zip(predictions, tokens, strict=True)]

    def join(self, frames, predictions):
        return frames.copy()


def frame(piece, duration=1, **rivals):
    """The piece (None for the blank) is all but certain. Rivals are that many nats behind."""
    logits = np.full(len(PIECES) + 1 + DURATIONS, -30, np.float32)
    logits[len(PIECES) if piece is None else PIECES.index(piece)] = 0
    logits[len(PIECES) + 1 + duration] = 0
    for rival, behind in rivals.items():
        logits[PIECES.index(rival)] = -behind
    return logits


def frames_of(text):
    return np.array([frame(piece) for piece in f" {text}".replace(" ", "▁")])


def transcript_of(text, language="en"):
    pieces = f" {text}".replace(" ", "▁")
    steps = [Step(PIECES.index(piece), at, 0.0, None, at) for at, piece in enumerate(pieces)]
    return Transcript(steps, Vocabulary(PIECES), language)
