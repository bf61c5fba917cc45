"""What the audio makes of other words in place of some of the best path's."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Indel

from ..parakeet.lattice import Lattice, Window
from ..parakeet.spelling_search import SpellingSearch
from ..parakeet.trie import Trie
from ..pronunciation import traits_of
from .sound_search import NATS_PER_TRAIT, SoundSearch
from .transcript import Span, Transcript

# Costs are cut off here, where the words are long since ruled out.
MOST_SPELLING_COST = 40.0
_MOST_SOUND_COST = 35.0
# The model is too sure of its spellings: softened, one odd letter doesn't sink a name. The weights
# that judge these costs are fitted at this temperature and width.
_TEMPERATURE = 1.6
_WIDTH = 3
# How far past its own frame the next word may be met.
_REJOIN_FRAMES = 3


class Replacement(NamedTuple):
    """Words for a span of the best path."""

    span: Span
    #: Folded words separated by spaces.
    form: str
    spellings: tuple[str, ...]


class Rescorer:
    """Searches that leave the best path where a span starts, and join it again at the next word."""

    def __init__(self, transcript: Transcript, lattice: Lattice, language: str) -> None:
        self._transcript = transcript
        self._lattice = lattice
        self._language = language
        self.vocabulary = lattice.vocabulary

    def spelling_costs(self, of: Sequence[Replacement], limits: Iterable[float]) -> list[float]:
        """Of each one's likeliest spelling. Past its limit, it is `MOST_SPELLING_COST`."""
        searches = [
            SpellingSearch(
                self._window(replacement.span),
                Trie(replacement.spellings, self.vocabulary),
                self.vocabulary,
                limit,
                _WIDTH,
                _TEMPERATURE,
            )
            for replacement, limit in zip(of, limits, strict=False)
        ]
        self._lattice.run(searches)
        return [max(s.best.cost, 0) if s.best else MOST_SPELLING_COST for s in searches]

    def sound_costs(self, of: Sequence[Replacement]) -> list[float]:
        """Of the best spelling that sounds like each one."""
        searches = [
            SoundSearch(
                self._window(replacement.span),
                replacement.form,
                self.vocabulary,
                self._language,
                self.sound_cost_as_heard(replacement),
            )
            for replacement in of
        ]
        self._lattice.run(searches)
        return [search.cost for search in searches]

    def sound_cost_as_heard(self, replacement: Replacement) -> float:
        """The best path is one of the spellings, so a search can only find a lower cost."""
        span = replacement.span
        apart = Indel.distance(*traits_of([span.said, replacement.form], self._language))
        return min(self._transcript.cost(span) + NATS_PER_TRAIT * apart, _MOST_SOUND_COST)

    def _window(self, span: Span) -> Window:
        vocabulary, steps = self.vocabulary, self._transcript.steps
        followers, stop = vocabulary.punctuation, self._lattice.frame_count
        if not span.words:  # nothing was heard at all
            return Window(self._lattice.start, range(1), range(stop), followers, True)
        replaced = self._transcript.steps_of(span)
        first, last = steps[replaced[0]], steps[replaced[-1]]
        if following := self._transcript.words[span.words.stop :]:
            step = steps[following[0].steps.start]
            alike = vocabulary.by_spelling.get(vocabulary.spellings[step.token], [step.token])
            followers, stop = np.union1d(followers, alike), min(step.frame + _REJOIN_FRAMES, stop)
        start = range(first.since, first.since + 1)
        return Window(first.prediction, start, range(last.frame, stop), followers, not following)
