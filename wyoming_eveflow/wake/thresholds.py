"""A phrase's threshold, from its text alone."""

from collections.abc import Sequence

from .acoustic import KeywordModel
from .pieces import Tokens


def threshold(model: KeywordModel, spellings: Sequence[Tokens], sensitivity: float) -> float:
    return -1.6 * len(spellings[0]) * (0.5 + sensitivity)


def is_weak(model: KeywordModel, spellings: Sequence[Tokens]) -> bool:
    return min(map(len, spellings)) < 3
