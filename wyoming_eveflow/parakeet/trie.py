"""An immutable prefix trie of spellings, and the pieces that lead through it."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator

import numpy as np

from .vocabulary import Tokens, Vocabulary

_AFTER_EVERY_LETTER = "\U0010ffff"


class Trie:
    """A node is a prefix, and its subtree a run of the sorted spellings.

    Kept this way, 20,000 names take one list and compile in the time of one sort.
    """

    def __init__(self, spellings: Iterable[str], vocabulary: Vocabulary) -> None:
        self._spellings = sorted(set(spellings))
        self._vocabulary = vocabulary
        pieces = self._pieces_after("")
        self._first_pieces = pieces[vocabulary.starts_word[pieces]]

    def __contains__(self, spelling: str) -> bool:
        return self._first_from(spelling) == spelling

    def has_prefix(self, prefix: str) -> bool:
        return (self._first_from(prefix) or "").startswith(prefix)

    def next_pieces(self, prefix: str, in_word: bool) -> Tokens:
        """Every piece, in any case and with any accents, that keeps `prefix` inside the trie."""
        return self._first_pieces if not prefix and not in_word else self._pieces_after(prefix)

    def _pieces_after(self, prefix: str) -> Tokens:
        tokens: list[int] = []
        stems = [""]
        for stem in stems:
            for letter in self._children(prefix + stem):
                if stem + letter in self._vocabulary.stems:
                    stems.append(stem + letter)
                    tokens += self._vocabulary.by_spelling.get(stem + letter, ())
        return np.array(tokens, np.intp)

    def _children(self, node: str) -> Iterator[str]:
        spelling = self._first_from(node + "\0")
        while spelling and spelling.startswith(node):
            letter = spelling[len(node)]
            yield letter
            spelling = self._first_from(node + letter + _AFTER_EVERY_LETTER)

    def _first_from(self, text: str) -> str | None:
        index = bisect_left(self._spellings, text)
        return self._spellings[index] if index < len(self._spellings) else None
