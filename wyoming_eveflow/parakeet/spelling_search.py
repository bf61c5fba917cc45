"""A beam search for the spellings in a trie."""

import numpy as np

from .lattice import Hypothesis, Spelled, Window
from .trie import Trie
from .vocabulary import Tokens, Vocabulary

# What a letter is worth when hypotheses that have come differently far compete for the beam.
_CREDIT_PER_LETTER = 1.5
# A hypothesis this far behind the best of the beam is dropped.
_BEAM_NATS = 5.0


class SpellingSearch:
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
        self.window = window
        self.temperature = temperature
        #: The likeliest spelling that costs less than `limit`.
        self.best: Spelled | None = None
        self._trie = trie
        self._vocabulary = vocabulary
        self._limit = limit
        self._width = width

    def advance(self, beam: list[Hypothesis]) -> list[Hypothesis]:
        for h in beam:
            if h.text in self._trie and (cost := h.cost_of_ending()) < self._limit:
                self.best, self._limit = Spelled(cost, h.first_frame, h.last_frame), cost
        options = [option for h in beam for option in self._options(h)]
        options.sort(key=lambda option: option[0])
        return [
            h.extended(token, self._vocabulary.spellings[token])
            for rank, token, h in options[: self._width]
            if rank <= options[0][0] + _BEAM_NATS / self.temperature
        ]

    def _options(self, h: Hypothesis) -> list[tuple[float, int, Hypothesis]]:
        pieces = self._next_pieces(h)
        if not len(pieces):
            return []
        costs = h.costs(pieces)
        ranks = costs - _CREDIT_PER_LETTER * (len(h.text) + self._vocabulary.lengths[pieces])
        ranks[costs >= self._limit] = np.inf
        best = np.argsort(ranks)[: self._width]
        return [(ranks[i], int(pieces[i]), h) for i in best if ranks[i] < np.inf]

    def _next_pieces(self, h: Hypothesis) -> Tokens:
        """Those that the trie allows, and one punctuation mark or word-start marker at a time."""
        vocabulary = self._vocabulary
        pieces = self._trie.next_pieces(h.text, in_word=h.token is not None)
        if h.token is None:
            return np.concatenate([pieces, vocabulary.markers])
        if len(pieces) and vocabulary.spellings[h.token]:
            return np.concatenate([pieces, vocabulary.markers, vocabulary.punctuation])
        return pieces
