"""The search for the spellings in a trie: a name's, or a wake phrase's."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .guided_search import Beam, GuidedSearch
from .lattice import Hypothesis, Window
from .transducer import Floats
from .trie import Trie
from .vocabulary import Tokens, Vocabulary

# About what a letter of an unfamiliar name costs, so that hypotheses that have come differently
# far compete fairly.
_BONUS_PER_LETTER = 1.5
# With so few paths through one name, those further behind don't catch up.
_DEPTH = 5.0


class _Prefix(NamedTuple):
    """The start of a spelling."""

    letters: str
    last_token: int | None


class _TrieGuide:
    """Leads a search through a trie."""

    start = _Prefix("", None)

    def __init__(self, trie: Trie, vocabulary: Vocabulary) -> None:
        self._trie = trie
        self._vocabulary = vocabulary

    def pieces(self, state: _Prefix, hypothesis: Hypothesis) -> tuple[Tokens, Floats]:
        """Those that the trie allows, and one punctuation mark or word-start marker at a time."""
        vocabulary = self._vocabulary
        pieces = self._trie.next_pieces(state.letters, in_word=state.last_token is not None)
        if state.last_token is None:
            pieces = np.concatenate([pieces, vocabulary.markers])
        elif len(pieces) and vocabulary.spellings[state.last_token]:
            pieces = np.concatenate([pieces, vocabulary.markers, vocabulary.punctuation])
        return pieces, _BONUS_PER_LETTER * (len(state.letters) + vocabulary.lengths[pieces])

    def steps(
        self, state: _Prefix, hypothesis: Hypothesis, token: int
    ) -> Iterator[tuple[_Prefix, float]]:
        yield _Prefix(state.letters + self._vocabulary.spellings[token], token), 0

    def price(self, state: _Prefix) -> float:
        return 0.0

    def ending_price(self, state: _Prefix) -> float | None:
        return 0.0 if state.letters in self._trie else None


class SpellingSearch(GuidedSearch[_Prefix]):
    """Only a whole spelling counts: an abandoned prefix earns nothing."""

    def __init__(
        self,
        window: Window,
        trie: Trie,
        vocabulary: Vocabulary,
        limit: float,
        width: int,
        temperature: float = 1.0,
    ) -> None:
        beam = Beam(width, _DEPTH / temperature, temperature=temperature, pieces=width)
        super().__init__(window, _TrieGuide(trie, vocabulary), beam, limit)
