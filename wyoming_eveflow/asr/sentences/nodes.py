"""The parts that compiled templates are made of. Equal parts are one object."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

T = TypeVar("T")


class WordTable(Generic[T]):
    """Entries by their letters, which can be looked up one letter at a time."""

    def __init__(self, entries: Iterable[tuple[str, T]]) -> None:
        self.entries: dict[str, tuple[T, ...]] = {}
        for letters, entry in entries:
            if entry not in (known := self.entries.get(letters, ())):
                self.entries[letters] = (*known, entry)
        self._sorted = sorted(self.entries)
        self.first_letters = frozenset(letters[0] for letters in self._sorted)

    def continues(self, prefix: str) -> bool:
        """Whether an entry starts with the prefix and is longer."""
        index = bisect_left(self._sorted, prefix + "\0")
        return index < len(self._sorted) and self._sorted[index].startswith(prefix)

    def after(self, prefix: str) -> Iterator[str]:
        """The letters that may follow a prefix."""
        index = bisect_left(self._sorted, prefix + "\0")
        while index < len(self._sorted) and self._sorted[index].startswith(prefix):
            yield (letter := self._sorted[index][len(prefix)])
            index = bisect_left(self._sorted, prefix + chr(ord(letter) + 1), index)

    def entries_at(self, letters: str, start: int) -> Iterator[tuple[int, T]]:
        """The entries whose letters stand at that place, each with where it stops."""
        if letters[start : start + 1] in self.first_letters:
            for stop in range(start + 1, len(letters) + 1):
                yield from ((stop, entry) for entry in self.entries.get(letters[start:stop], ()))
                if not self.continues(letters[start:stop]):
                    break


class Meaning(NamedTuple):
    """What a part of a sentence adds to its action: an intent, or a slot's value."""

    text: str
    #: Whether it acts on a lock, a door or an alarm.
    guarded: bool = False
    #: Whether it acts on the satellite's own area, for lack of any other.
    unplaced: bool = False


class Entry(NamedTuple):
    """A word or a list's value, as the matcher wants it written."""

    written: str
    meaning: Meaning | None = None


@dataclass(frozen=True, eq=False, slots=True)
class Word:
    """A template's own word, with the letters of each way to write it."""

    spellings: tuple[str, ...]
    entry: Entry


@dataclass(frozen=True, eq=False, slots=True)
class Values:
    """A list's plain values, or a range's numbers."""

    table: WordTable[Entry]


@dataclass(frozen=True, eq=False, slots=True)
class Wildcard:
    """Any words."""


@dataclass(frozen=True, eq=False, slots=True)
class Gap:
    """What stands between words: a space, a hyphen or nothing."""

    text: str


@dataclass(frozen=True, eq=False, slots=True)
class End:
    """The end of a template, with its intent."""

    meaning: Meaning


@dataclass(frozen=True, eq=False, slots=True)
class Pair:
    """One part, and then another."""

    first: "Node"
    second: "Node"
    size: int


@dataclass(frozen=True, eq=False, slots=True)
class Choice:
    """Any one of several parts."""

    options: "tuple[Node, ...]"
    size: int


Node = Word | Values | Wildcard | Gap | End | Pair | Choice

WILDCARD = Wildcard()
EMPTY = Gap("")
#: Matches no text, as a list with no values does.
NOTHING = Choice((), 0)


def size_of(node: Node) -> int:
    """How many places the node has with every rule written out, which bounds the work on it."""
    return node.size if isinstance(node, Pair | Choice) else 1
