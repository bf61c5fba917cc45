"""A phrase's words as the keyword model's pieces."""

from collections.abc import Iterable

import sentencepiece

from ...errors import EveflowError, ModelError
from ...text import fold
from ...token_list import read_pieces
from .download import KeywordFiles

WORD_START = "▁"
BLANK = 0

Tokens = tuple[int, ...]


class Pieces:
    """The model's pieces, and how words are split into them."""

    def __init__(self, files: KeywordFiles) -> None:
        self.texts = ["<blk>", *read_pieces(files.tokens)]
        self._ids = {piece: token for token, piece in enumerate(self.texts)}
        self._upper_case = "A" in self._ids
        #: Lower case, with a space for the word-start marker.
        self.by_letters = {
            text.replace(WORD_START, " ").lower(): token
            for token, text in enumerate(self.texts)
            if not text.startswith(("<", "#"))
        }
        self.stems = {text[:end] for text in self.by_letters for end in range(len(text) + 1)}
        self._splitter = None
        if files.sentencepiece is not None:
            try:
                self._splitter = sentencepiece.SentencePieceProcessor(str(files.sentencepiece))
            except (OSError, RuntimeError) as error:
                raise ModelError(f"Can't load {files.sentencepiece}: {error}") from error

    def encode(self, words: str) -> Tokens:
        """Only ever gives pieces that the model has."""
        text = fold(words).upper() if self._upper_case else fold(words)
        if self._splitter is None:
            pieces = self._longest_match(text)
        else:
            pieces = self._splitter.encode(text, out_type=str)
        if unknown := "".join(piece for piece in pieces if piece not in self._ids):
            raise EveflowError(
                f"the English keyword model can't write {unknown.lower()!r}; "
                "set the phrase's language, or spell it as it sounds in English",
                "unwritable",
            )
        return tuple(self._ids[piece] for piece in pieces)

    def encode_all(self, forms: Iterable[str]) -> list[Tokens]:
        return list(dict.fromkeys(map(self.encode, forms)))

    def decode(self, tokens: Tokens) -> str:
        pieces = (self.texts[token] for token in tokens)
        text = "".join(piece for piece in pieces if not piece.startswith("<"))
        return " ".join(text.replace(WORD_START, " ").lower().split())

    def _longest_match(self, text: str) -> list[str]:
        rest = "".join(WORD_START + word for word in text.split())
        pieces = []
        while rest:
            length = next((n for n in range(len(rest), 1, -1) if rest[:n] in self._ids), 1)
            pieces.append(rest[:length])
            rest = rest[length:]
        return pieces
