"""A beam search for any spelling that sounds like a name.

The model would never write "Paulmann", however clearly it is said, but it may well write "Polman".
"""

import numpy as np
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist

from ..parakeet.languages import alphabet_of
from ..parakeet.lattice import Hypothesis, Window
from ..parakeet.vocabulary import Tokens, Vocabulary, spelling
from ..pronunciation import traits_of

# These define the sound cost that the weights for names and for sentences are fitted to.
#: The price of each trait in which a spelling's sound differs from the name's.
NATS_PER_TRAIT = 2.5
_CREDIT_PER_TRAIT = 0.8
_BEAM_NATS = 6.0
_WIDTH = 4
_MODELS_PIECES = 10
_NAMES_PIECES = 4


class SoundSearch:
    """For a `Lattice` to run. No guide can list its pieces: a sound depends on its neighbours."""

    temperature = 1.0

    def __init__(
        self, window: Window, form: str, vocabulary: Vocabulary, language: str, limit: float
    ) -> None:
        self.window = window
        #: The least of a spelling's cost plus the price of its sound, or `limit`.
        self.cost = limit
        self._vocabulary = vocabulary
        self._language = language
        [wanted] = traits_of([form], language)
        self._prefixes = [wanted[:end] for end in range(len(wanted) + 1)]
        self._own_pieces = vocabulary.pieces_within(spelling(form))
        self._prices: dict[Hypothesis, float] = {}
        self._texts: dict[Hypothesis, str] = {}
        self._steps_left = len(self._prefixes)

    def advance(self, beam: list[Hypothesis]) -> list[Hypothesis]:
        for h in beam:
            if (price := self._prices.get(h, np.inf)) < self.cost:
                self.cost = min(self.cost, price + h.cost_of_ending())
        self._steps_left -= 1
        options = [(h, *option) for h in beam for option in self._options(h)]
        if not options or self._steps_left < 0:
            return []
        texts = [
            (self._texts.get(h, "") + self._vocabulary.words[token]).strip()
            for h, token, _ in options
        ]
        heard = traits_of(texts, self._language)
        prices = NATS_PER_TRAIT * cdist(heard, self._prefixes, scorer=Indel.distance)
        totals = prices + np.array([[cost] for *_, cost in options])
        ranks = (totals - _CREDIT_PER_TRAIT * np.arange(len(self._prefixes))).min(axis=1)
        ranks[totals.min(axis=1) >= self.cost] = np.inf
        self._prices, self._texts, earlier = {}, {}, self._texts
        for i in np.argsort(ranks)[:_WIDTH]:
            if ranks[i] < ranks.min() + _BEAM_NATS:
                h, token, _ = options[i]
                longer = h.extended(token)
                self._prices[longer] = prices[i, -1]
                self._texts[longer] = earlier.get(h, "") + self._vocabulary.words[token]
        return list(self._prices)

    def _options(self, h: Hypothesis) -> list[tuple[int, float]]:
        """The model's likeliest pieces, and the likeliest of the name's own."""
        vocabulary = self._vocabulary
        costs = h.costs(slice(None)) - vocabulary.mask(alphabet_of(self._language))
        costs[vocabulary.blank] = np.inf
        if h.token is None:
            costs[:-1][~vocabulary.starts_word] = np.inf
        elif not vocabulary.spellings[h.token]:
            costs[vocabulary.markers] = costs[vocabulary.punctuation] = np.inf
        own: Tokens = self._own_pieces[np.argsort(costs[self._own_pieces])[:_NAMES_PIECES]]
        tokens = np.union1d(np.argpartition(costs, _MODELS_PIECES)[:_MODELS_PIECES], own)
        tokens = tokens[costs[tokens] < self.cost]
        return list(zip(tokens.tolist(), costs[tokens].tolist(), strict=True))
