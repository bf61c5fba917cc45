from itertools import groupby, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wyoming_eveflow.wake.phonemes.matching import Pronunciations, match
from wyoming_eveflow.wake.phonemes.pronouncer import PHONEMES

WORDS = st.text("aIkst", min_size=1, max_size=6).map(lambda t: "".join(p for p, _ in groupby(t)))


def slots_of(path):
    """Each slot is all but sure of its phoneme."""
    slots = np.eye(len(PHONEMES))[[PHONEMES.index(p) for p in path]] + 1e-4
    return slots / slots.sum(axis=1, keepdims=True)


def signs(path, *ways):
    return match(slots_of(path), [Pronunciations.of(dict.fromkeys(ways, 1.0))])[0]


@given(WORDS, st.integers(0, 2**32 - 1))
def test_the_whole_cost_is_the_sum_over_every_path(word, seed):
    word, symbols = word[:3], "_aIkst"
    columns = [PHONEMES.index(symbol) for symbol in symbols]
    slots = np.zeros((4, len(PHONEMES)))
    slots[:, columns] = np.random.default_rng(seed).dirichlet([3] * len(symbols), len(slots))
    chance = sum(
        slots[range(len(slots)), path].prod()
        for path in product(columns, repeat=len(slots))
        if "".join(PHONEMES[i] for i, _ in groupby(path) if i) == word
    )
    [found] = match(slots, [Pronunciations.of({word: 1.0})])
    assert found["whole_cost"] == pytest.approx(-np.log(chance))


@given(st.lists(WORDS, min_size=1, max_size=4), st.text("_aIkst", min_size=1, max_size=20))
def test_a_phrase_matches_alike_alone_and_among_others(words, path):
    phrases = [Pronunciations.of({word: 1.0, f"h{word}": 0.5}) for word in words]
    for phrase, together in zip(phrases, match(slots_of(path), phrases), strict=True):
        assert match(slots_of(path), [phrase])[0] == pytest.approx(together)
        assert np.isfinite(list(together.values())).all()


def test_any_pronunciation_will_do():
    assert signs("__t@meItoU__", "t@matoU")["cost"] > 8
    assert signs("__t@meItoU__", "t@matoU", "t@meItoU")["cost"] < 0.1


def test_a_blurred_phoneme_costs_only_in_the_plain_match():
    blurred, other = signs("__pAt__", "bAt"), signs("__sAt__", "bAt")
    assert min(blurred["cost"], other["broad_cost"]) > 5
    assert blurred["broad_cost"] < 0.1


@pytest.mark.parametrize(
    ("path", "raised"),
    [
        ("______iv______", set()),
        ("____stiv______", {"sounds_before", "joined_before"}),
        ("a_____iv______", {"sounds_before"}),
        ("______ivlIn___", {"sounds_after", "joined_after"}),
        ("______iv_____a", {"sounds_after"}),
    ],
)
def test_tells_what_is_said_around_the_phrase(path, raised):
    found = signs(path, "iv")
    assert found["cost"] < 0.1
    assert {
        name for name in found if name.endswith(("before", "after")) and found[name] > 1
    } == raised
