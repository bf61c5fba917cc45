"""The user's own hotwords."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property


@dataclass(frozen=True, kw_only=True)
class Hotword:
    """`notes` may say how it sounds and what it weighs; the server reads them."""

    uid: str
    text: str
    notes: str | None
    enabled: bool

    @cached_property
    def key(self) -> str:
        """The same for texts that are one name to the server."""
        return unicodedata.normalize("NFC", self.text).casefold().replace("’", "'")


def overridden(words: Iterable[Hotword]) -> list[Hotword]:
    """The enabled words that a later one of the same name replaces."""
    enabled = [word for word in words if word.enabled]
    last = {word.key: word for word in enabled}
    return [word for word in enabled if last[word.key] is not word]
