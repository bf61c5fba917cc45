"""A model's pieces: what each one spells, and which of them a language may use."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import numpy.typing as npt

from ..text import fold
from .transducer import Floats

Tokens = npt.NDArray[np.intp]

WORD_START = "▁"
_SPECIAL = re.compile(r"<.+>")
_NOT_SPELLED = re.compile(r"[\W_]+")


def spelling(text: str) -> str:
    """The folded letters and digits alone. Names and pieces are compared by this."""
    return _NOT_SPELLED.sub("", fold(text))


def alphabets(text: str) -> set[str]:
    """Such as LATIN or CYRILLIC."""
    return {unicodedata.name(c, "").partition(" ")[0] for c in text if c.isalpha()}


class Vocabulary:
    """Tables over a model's pieces, indexed by token."""

    def __init__(self, pieces: Sequence[str]) -> None:
        self.blank = len(pieces)
        self.texts = ["" if _SPECIAL.fullmatch(p) else p.replace(WORD_START, " ") for p in pieces]
        self.spellings = [spelling(text) for text in self.texts]
        #: The spellings, after a space where a piece starts a word.
        self.words = [
            " " * text.startswith((" ", "-")) + letters
            for text, letters in zip(self.texts, self.spellings, strict=True)
        ]
        self.lengths = np.array([len(letters) for letters in self.spellings])
        self.starts_word = np.array([text.startswith(" ") for text in self.texts])
        self.letters = frozenset("".join(self.spellings))

        self.by_spelling: dict[str, list[int]] = defaultdict(list)
        for token, letters in enumerate(self.spellings):
            if self.texts[token]:
                self.by_spelling[letters].append(token)
        silent = np.array(self.by_spelling.pop("", []), np.intp)
        #: The word-start marker, bare or with punctuation.
        self.markers: Tokens = silent[self.starts_word[silent]]
        self.punctuation: Tokens = silent[~self.starts_word[silent]]
        self.after_word: Tokens = np.union1d(silent, np.flatnonzero(self.starts_word))
        self.stems = {s[:end] for s in self.by_spelling for end in range(1, len(s) + 1)}

        used = [alphabets(text) for text in self.texts]
        self._masks = {
            alphabet: self._mask(alphabet is None or found <= {alphabet} for found in used)
            for alphabet in (None, "LATIN", "CYRILLIC", "GREEK")
        }

    def mask(self, alphabet: str | None) -> Floats:
        """Added to the logits, it rules out special tokens and pieces of other alphabets."""
        return self._masks[alphabet]

    def pieces_within(self, letters: str) -> Tokens:
        """Those that spell any part of the letters."""
        parts = {letters[start:end] for start, end in self._parts(letters)}
        return np.array(
            sorted(token for part in parts for token in self.by_spelling[part]), np.intp
        )

    def fewest_pieces(self, word: str) -> int:
        letters = spelling(word)
        fewest = list(range(len(letters) + 1))
        for start, end in self._parts(letters):
            fewest[end] = min(fewest[end], fewest[start] + 1)
        return fewest[-1]

    def _parts(self, letters: str) -> Iterator[tuple[int, int]]:
        for start in range(len(letters)):
            for end in range(start + 1, len(letters) + 1):
                if letters[start:end] not in self.stems:
                    break
                if letters[start:end] in self.by_spelling:
                    yield start, end

    def _mask(self, allowed: Iterable[bool]) -> Floats:
        usable = [ok and bool(text) for ok, text in zip(allowed, self.texts, strict=True)]
        return np.where([*usable, True], 0, -np.inf).astype(np.float32)
