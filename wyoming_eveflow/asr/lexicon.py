"""How common a word is in a language."""

from functools import lru_cache

import wordfreq

from ..parakeet.languages import LANGUAGES_KEPT
from ..text import fold

#: On the Zipf scale, where 3 is once in a million words and "the" is 7.7.
UNKNOWN = 2.0
_ORDINARY = 4.0
# wordfreq lists Croatian with its neighbours.
_LIST_NAMES = {"hr": "sh"}


class Lexicon:
    """One language's word frequencies, which take about 9 MB."""

    def __init__(self, language: str) -> None:
        name = _LIST_NAMES.get(language, language)
        listed = name in wordfreq.available_languages("small")
        bands = wordfreq.get_frequency_list(name, "small") if listed else []
        # Commonest last, so that it wins where words fold alike.
        self._zipfs = {
            fold(word): 9 - centibels / 100
            for centibels, words in reversed(list(enumerate(bands)))
            for word in words
        }
        # With no list, any word may be a real one, which favours leaving it alone.
        self._default = UNKNOWN if listed else _ORDINARY

    def zipf(self, word: str) -> float:
        """Of a folded word."""
        return self._zipfs.get(word) or self._zipfs.get(word.removesuffix("'s"), self._default)


@lru_cache(LANGUAGES_KEPT)
def lexicon(language: str) -> Lexicon:
    return Lexicon(language)
