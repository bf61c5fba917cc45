"""Pairs words of the best path with the names that sound like them."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist

from ...pronunciation import traits_of
from ..transcript import Span, Transcript
from .command_words import CommandWords
from .guards import keeps_meaning
from .hotword_set import Name, NameIndex
from .matches import Match

# These only save time: a name that is less alike, or further down the list, has no chance.
_LEAST_LIKENESS = 0.5
_MATCHES = 6
_WORDS_PER_FURTHER_MATCH = 2


def shortlist(
    transcript: Transcript,
    indexes: Sequence[NameIndex],
    words: CommandWords,
    taken: Sequence[Match],
) -> list[Match]:
    """Likest first. Words that already spell a name are only offered to a longer one."""
    spans = [
        span
        for span in transcript.spans(max(index.most_words for index in indexes))
        if all(span.surrounds(match.span) for match in taken if span.overlaps(match.span))
    ]
    heard = traits_of([span.said for span in spans], words.code)
    most = _MATCHES + len(transcript.words) // _WORDS_PER_FURTHER_MATCH
    # Twice as many as wanted, since some will repeat a name or fail a guard.
    pairs = [match for index in indexes for match in _likest(spans, heard, index, 2 * most)]
    kept: dict[tuple[Span, Name], Match] = {}
    for match in sorted(pairs, key=lambda match: -match.likeness):
        if not any(match.name is other.name and match.span.overlaps(other.span) for other in taken):
            kept.setdefault((match.span, match.name), match)
    harmless = (m for m in kept.values() if keeps_meaning(transcript, m.span, m.form, words))
    return list(islice(harmless, most))


def _likest(spans: list[Span], heard: list[str], index: NameIndex, most: int) -> Iterator[Match]:
    likeness = cdist(
        heard, index.traits, scorer=Indel.normalized_similarity, score_cutoff=_LEAST_LIKENESS
    ).ravel()
    near = np.flatnonzero(likeness >= _LEAST_LIKENESS)
    for place in near[np.argsort(-likeness[near], kind="stable")[:most]]:
        row, column = divmod(place, len(index.forms))
        name, form = index.forms[column]
        yield Match(spans[row], name, form, float(likeness[place]))
