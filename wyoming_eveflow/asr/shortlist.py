"""Pairs words of the best path with the names that sound like them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist

from .guards import keeps_meaning
from .hotword_set import Name, NameIndex
from .languages import Language
from .sounds import sounds_of, traits
from .transcript import Span, Transcript

# The model may break a name that it doesn't know into this many more words.
_EXTRA_WORDS = 2
_LEAST_LIKENESS = 0.5
_PAIRS_PER_WORD = 8


@dataclass(frozen=True)
class Match:
    span: Span
    name: Name
    #: The way of saying the name that is closest to the span.
    form: str
    #: From 0 to 1, by sound.
    likeness: float = 1.0


def shortlist(
    transcript: Transcript, indexes: Sequence[NameIndex], language: Language, taken: Sequence[Match]
) -> list[Match]:
    """Likest first. Words that already spell a name are only offered to a longer one."""
    most_words = max(index.most_words for index in indexes) + _EXTRA_WORDS
    spans = [
        span
        for span in transcript.spans(most_words)
        if all(span.surrounds(match.span) for match in taken if span.overlaps(match.span))
    ]
    heard = [traits(sounds) for sounds in sounds_of([span.said for span in spans], language.code)]
    pairs = []
    for index in indexes:
        if spans and index.names:
            likeness = cdist(heard, index.traits, scorer=Indel.normalized_similarity).ravel()
            near = np.flatnonzero(likeness >= _LEAST_LIKENESS)
            for place in near[
                np.argsort(-likeness[near])[: _PAIRS_PER_WORD * len(transcript.words)]
            ]:
                row, column = divmod(place, len(index.forms))
                pairs.append(Match(spans[row], *index.forms[column], float(likeness[place])))
    pairs.sort(key=lambda match: -match.likeness)
    kept: dict[tuple[Span, Name], Match] = {}
    for match in pairs:
        if keeps_meaning(transcript, match.span, match.form, language):
            kept.setdefault((match.span, match.name), match)
    return list(kept.values())
