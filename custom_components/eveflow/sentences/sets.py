"""Sentence sets as the server takes them, and the room that they have in a message."""

import json
from collections.abc import Iterable
from dataclasses import dataclass

from ..protocol import MAX_SENTENCE_SETS, Json, RefusedSet


@dataclass(frozen=True)
class SentenceSet:
    """`name` is for people, `content` is in hassil's format, and no language means any."""

    name: str
    language: str | None
    content: Json


def fit(sets: Iterable[SentenceSet], room: int) -> tuple[list[Json], list[RefusedSet]]:
    """The sets that JSON can hold in so many bytes, and why the others are left out."""
    kept: list[Json] = []
    refused = []
    for item in sets:
        try:
            encoded = _encode(vars(item), room)
        except (TypeError, ValueError, RecursionError) as error:
            refused.append(RefusedSet(item.name, str(error), "unreadable-sentences"))
            continue
        if encoded is None or len(kept) == MAX_SENTENCE_SETS:
            refused.append(RefusedSet(item.name, "", "sentences-too-large"))
        else:
            kept.append(json.loads(encoded))
            room -= len(encoded) + len(", ")
    return kept, refused


def _encode(value: Json, limit: int) -> bytearray | None:
    """None past the limit. It goes piece by piece, since YAML's aliases can make a value vast."""
    encoded = bytearray()
    # YAML reads some unquoted texts as dates.
    for piece in json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=str).iterencode(
        value
    ):
        encoded += piece.encode()
        if len(encoded) > limit:
            return None
    return encoded
