"""How much a model's transcript sounds like a phrase, however either is spelled."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from ..pronunciation import sounds_of
from ..text import fold
from .engine import Signs

# Sounds that noise and accents blur into each other.
_BLURRED = str.maketrans("bdgvTCSjmeiouy", "ptkffsssnaaaaa")
# The keyword model splits a word that it doesn't know, but seldom into more parts than this.
_MOST_WORDS_FOR_ONE = 3
# More sounds around the phrase than this make it no more surely part of a sentence.
_MOST_AROUND = 8


class _Run(NamedTuple):
    """Some neighbouring words of a transcript."""

    words: int
    sounds: str
    blurred: str
    #: How many sounds the transcript has before them and after them.
    before: int
    after: int


class PhraseSounds:
    """The rough pronunciations of a phrase's forms."""

    def __init__(self, forms: Sequence[str], language: str) -> None:
        self._language = language
        folded = [fold(form) for form in forms]
        #: For each form: its sounds, those blurred, and where each of its words ends in them.
        self._forms = [
            (sounds, sounds.translate(_BLURRED), _word_ends(form, len(sounds), language))
            for form, sounds in zip(folded, sounds_of(folded, language), strict=True)
        ]
        self._most_words = max(len(ends) for _, _, ends in self._forms) + _MOST_WORDS_FOR_ONE
        self.count = max(1, min(len(sounds) for sounds, _, _ in self._forms))

    def compare(self, words: Sequence[str]) -> Signs:
        """The signs of the run of words that sounds most like the phrase."""
        similarity = Levenshtein.normalized_similarity
        likeness, run, (sounds, blurred, ends) = max(
            ((similarity(form[0], run.sounds) + similarity(form[1], run.blurred)) / 2, run, form)
            for run in _runs(tuple(words), self._language)
            if run.words <= self._most_words
            for form in self._forms
        )
        edits = Levenshtein.editops(blurred, run.blurred)
        wrong = [min(edit.src_pos, len(blurred) - 1) for edit in edits]
        shares = (
            sum(start <= place < stop for place in wrong) / max(1, stop - start)
            for start, stop in pairwise([0, *ends])
        )
        return {
            "likeness": likeness,
            "same_sounds": float(sounds == run.sounds),
            "wrong_sounds": min(Levenshtein.distance(sounds, run.sounds), _MOST_AROUND),
            "worst_word": min(1.0, max(shares, default=1.0)),
            "added_sounds": min(max(0, len(run.sounds) - len(sounds)), _MOST_AROUND),
            "lost_share": max(0, len(sounds) - len(run.sounds)) / max(1, len(sounds)),
            "sounds_before": min(run.before, _MOST_AROUND),
            "sounds_after": min(run.after, _MOST_AROUND),
        }


def _word_ends(form: str, length: int, language: str) -> list[int]:
    lengths = map(len, sounds_of(form.split(), language))
    return [min(end, length) for end in accumulate(lengths)]


@lru_cache(maxsize=8)
def _runs(words: tuple[str, ...], language: str) -> list[_Run]:
    """Every phrase is compared with the same transcript, so its runs are kept for a moment."""
    spans = [(a, b) for a in range(len(words)) for b in range(a + 1, len(words) + 1)]
    sounds = dict(
        zip(spans, sounds_of([" ".join(words[a:b]) for a, b in spans], language), strict=True)
    )
    return [
        _Run(
            stop - start,
            own,
            own.translate(_BLURRED),
            len(sounds.get((0, start), "")),
            len(sounds.get((stop, len(words)), "")),
        )
        for (start, stop), own in sounds.items()
    ] or [_Run(0, "", "", 0, 0)]
