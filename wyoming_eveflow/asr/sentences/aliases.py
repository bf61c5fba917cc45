"""Heard words that sound like a word of the sentences, or like a name.

The model spells what it expects, and would sooner write "Poor's the timer" than "Pause". An alias
lets the search go on with the model's own spelling, and leaves the judgement for later.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist

from ...pronunciation import traits_of
from ..transcript import Span, Transcript

# In nats: about what the model charges for a familiar spelling that is as far from its own.
_PRICE, _PRICE_PER_TRAIT = 2.0, 1.0
# These bound the work. Past them, the search would only find sentences that are then turned down.
_MOST_WORDS, _PER_SPAN, _LEAST_LIKENESS = 3, 3, 0.55


class Alias(NamedTuple):
    """Pieces of the best path, words that they may stand for, and the price of that in nats."""

    tokens: tuple[int, ...]
    words: str
    price: float


class Sounds(NamedTuple):
    """Texts, each with the traits of a way to say it."""

    texts: Sequence[str]
    traits: Sequence[str]


def find_aliases(
    transcript: Transcript,
    names: Sequence[tuple[Span, str]],
    known: Sequence[Sounds],
    language: str,
) -> Iterator[Alias]:
    """`names` are already found, and are preferred to the words that they replace."""
    for span, name in names:
        if transcript.written(span).lower() != name.lower():
            yield Alias(transcript.tokens_of(span), name, -1e-3)
    spans = list(transcript.spans(_MOST_WORDS))
    heard = traits_of([span.said for span in spans], language)
    for texts, traits in known:
        likeness = cdist(
            heard, traits, scorer=Indel.normalized_similarity, score_cutoff=_LEAST_LIKENESS
        )
        for span, own, row in zip(spans, heard, likeness, strict=True):
            near = np.flatnonzero(row)
            for place in near[np.argsort(-row[near], kind="stable")[:_PER_SPAN]]:
                if texts[place].lower() != span.said:
                    price = _PRICE + _PRICE_PER_TRAIT * Indel.distance(own, traits[place])
                    yield Alias(transcript.tokens_of(span), texts[place], price)
