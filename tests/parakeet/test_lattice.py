import math

import numpy as np
import pytest

from wyoming_eveflow.parakeet import lattice
from wyoming_eveflow.parakeet.lattice import Lattice, Window
from wyoming_eveflow.parakeet.spelling_search import SpellingSearch
from wyoming_eveflow.parakeet.trie import Trie
from wyoming_eveflow.parakeet.vocabulary import Vocabulary
from wyoming_eveflow.runtime import Cancellation

VOCABULARY = Vocabulary(["▁a", "b", "c", "."])
BLANK, STOP, FRAMES = 4, 3, 6


class RandomModel:
    """Scores depend on the frame and on every token so far."""

    start = ()

    def __init__(self, seed):
        self.seed = seed

    def predict(self, predictions, tokens):
        return [(*before, token) for before, token in zip(predictions, tokens, strict=True)]

    def join(self, frames, predictions):
        rows = zip(frames, predictions, strict=True)
        seeds = [(self.seed, int(frame[0]), len(before), *before) for frame, before in rows]
        return np.array([np.random.default_rng(s).normal(size=10) for s in seeds], np.float32)


def every_alignment(model, tokens, frame=0, before=()):
    """The probability of the tokens, then of a full stop or the end of the audio."""
    if frame >= FRAMES:
        return float(not tokens)
    odds = np.exp(model.join([[frame]], [before])[0].astype(float))
    pieces, durations = odds[:5] / odds[:5].sum(), odds[5:] / odds[5:].sum()
    total = 0 if tokens else pieces[STOP]
    for step, chance in enumerate(durations):
        total += (
            pieces[BLANK] * chance * every_alignment(model, tokens, frame + (step or 1), before)
        )
        if tokens:
            rest = every_alignment(model, tokens[1:], frame + step, (*before, tokens[0]))
            total += pieces[tokens[0]] * chance * rest
    return total


def search(model, spellings, limit=50):
    window = Window((), range(1), range(FRAMES), np.array([STOP]), may_run_out=True)
    found = SpellingSearch(window, Trie(spellings, VOCABULARY), VOCABULARY, limit, width=8)
    frames = np.arange(FRAMES, dtype=np.float32)[:, None]
    Lattice(model, VOCABULARY, frames, Cancellation()).run([found])
    return found.best


@pytest.mark.parametrize("seed", range(5))
def test_a_spellings_cost_sums_every_alignment(seed, monkeypatch):
    model = RandomModel(seed)
    paths = [(0, 1, 2), (0, STOP, 1, 2), (0, 1, STOP, 2)]
    exact = -math.log(max(every_alignment(model, path) for path in paths))
    assert exact - 1e-4 <= search(model, ["abc"]).cost <= exact + 0.3
    monkeypatch.setattr(lattice, "_FRAME_FLOOR", 0)
    assert search(model, ["abc"]).cost == pytest.approx(exact, abs=1e-4)


def test_a_spelling_that_is_unfinished_or_too_dear_isnt_found():
    model = RandomModel(0)
    assert search(model, ["abx"]) is None
    assert search(model, ["abc"], limit=search(model, ["abc"]).cost - 0.01) is None
