"""The greedy search: one more pass over the frames, with names' pieces boosted at each argmax."""

from collections.abc import Sequence

import numpy as np
from rapidfuzz.distance import Indel

from ...parakeet.transducer import Floats
from ...parakeet.trie import Trie
from ...parakeet.vocabulary import Vocabulary
from ...pronunciation import traits_of
from ..transcript import Span, Transcript
from .command_words import CommandWords
from .guards import keeps_meaning
from .hotword_set import NameIndex
from .matches import Match, spelled_names, without_overlaps

# These are set by hand, in nats, so that the greedy search errs toward leaving words alone.
# A first piece gets less, since nearly any word starts like some name.
_FIRST_PIECE_BOOST = 3.0
_BOOST_PER_LETTER = 5.0
_MOST_LETTERS_BOOSTED = 2
# What a whole name may cost over the best path, and how like the heard words it must sound.
_EARNED_PER_LETTER = 1.5
_MOST_EARNED = 14.0
_LEAST_LIKENESS = 0.75


class Booster:
    """Follows the names that the path so far has begun."""

    def __init__(self, tries: Sequence[Trie], vocabulary: Vocabulary, strength: float) -> None:
        self._tries = tries
        self._vocabulary = vocabulary
        self._strength = strength
        self._begun: list[tuple[Trie, str]] = []

    def choose(self, scores: Floats) -> int:
        """The piece to emit, given each one's logit."""
        vocabulary = self._vocabulary
        boosts = np.zeros_like(scores)
        for trie in self._tries:
            boosts[trie.next_pieces("", in_word=False)] = _FIRST_PIECE_BOOST
        for trie, prefix in self._begun:
            pieces = trie.next_pieces(prefix, in_word=True)
            letters = np.minimum(vocabulary.lengths[pieces], _MOST_LETTERS_BOOSTED)
            boosts[pieces] = _BOOST_PER_LETTER * letters
        token = int((scores + self._strength * boosts).argmax())

        if vocabulary.starts_word[token]:
            self._begun += [(trie, "") for trie in self._tries]
        extended = ((trie, prefix + vocabulary.spellings[token]) for trie, prefix in self._begun)
        self._begun = [(trie, prefix) for trie, prefix in extended if trie.has_prefix(prefix)]
        return token


def boosted_names(
    plain: Transcript,
    boosted: Transcript,
    indexes: Sequence[NameIndex],
    language: CommandWords,
    strength: float,
) -> list[Match]:
    """The names that boosting finished, placed on the plain words. Other changes are dropped."""
    matches = []
    for match in spelled_names(boosted, indexes, language):
        span = _same_time(plain, boosted, match.span)
        if (
            span
            and _sounds_like(span, match, language)
            and keeps_meaning(plain, span, match.form, language)
        ):
            earned = min(_EARNED_PER_LETTER * len(match.name.spellings[0]), _MOST_EARNED)
            cost = boosted.cost(match.span) - plain.cost(span)
            if cost <= earned * strength * match.name.weight:
                matches.append(Match(span, match.name, match.form))
    spelled = spelled_names(plain, indexes, language)
    # What the model spelled by itself only gives way to a longer name.
    longer = [
        m
        for m in matches
        if all(m.span.surrounds(s.span) for s in spelled if m.span.overlaps(s.span))
    ]
    return without_overlaps([*longer, *spelled])


def _sounds_like(span: Span, match: Match, language: CommandWords) -> bool:
    traits = traits_of([span.said, match.form], language.code)
    return Indel.normalized_similarity(*traits) >= _LEAST_LIKENESS


def _same_time(plain: Transcript, boosted: Transcript, span: Span) -> Span | None:
    """The plain words whose middle lies within the span of boosted ones."""
    steps = boosted.steps_of(span)
    start = boosted.steps[steps.start].frame
    stop = boosted.steps[steps.stop].frame if steps.stop < len(boosted.steps) else np.inf
    within = [
        index
        for index, word in enumerate(plain.words)
        if start
        <= (plain.steps[word.steps[0]].frame + plain.steps[word.steps[-1]].frame) / 2
        < stop
    ]
    return plain.span(within[0], within[-1] + 1) if within else None
