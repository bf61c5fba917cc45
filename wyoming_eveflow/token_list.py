"""Reads a model's list of pieces from any of the files that models come with."""

import json
from pathlib import Path

from .errors import ModelError

FILE_NAMES = ("vocab.txt", "tokens.txt", "tokenizer.json", "tokenizer.model")
_BLANKS = ("<blk>", "<blank>")


def read_pieces(path: Path) -> tuple[str, ...]:
    """In token order, without the blank."""
    reader = {".json": _from_tokenizers, ".model": _from_sentencepiece}.get(path.suffix, _from_text)
    try:
        pieces = tuple(piece for piece in reader(path) if piece not in _BLANKS)
    except (OSError, ValueError, LookupError, RuntimeError, TypeError) as error:
        raise ModelError(f"Can't read the vocabulary {path}: {error}") from error
    if not pieces:
        raise ModelError(f"The vocabulary {path} is empty")
    return pieces


def _from_text(path: Path) -> list[str]:
    """A line is a piece and its number."""
    lines = path.read_text("utf-8-sig").split("\n")
    entries = [line.rsplit(maxsplit=1) for line in lines if line.strip()]
    return [entry[0] for entry in sorted(entries, key=lambda entry: int(entry[1]))]


def _from_tokenizers(path: Path) -> list[str]:
    numbers: dict[str, int] = json.loads(path.read_bytes())["model"]["vocab"]
    return sorted(numbers, key=numbers.__getitem__)


def _from_sentencepiece(path: Path) -> list[str]:
    from sentencepiece import SentencePieceProcessor

    processor = SentencePieceProcessor(model_file=str(path))
    return [processor.id_to_piece(token) for token in range(processor.get_piece_size())]
