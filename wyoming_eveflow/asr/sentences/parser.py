"""Reads a text as one of the sentences, and writes it as Home Assistant's matcher takes it."""

import heapq
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, count
from typing import NamedTuple

from hassil.util import remove_punctuation

from .automaton import Automaton, Junction
from .letters import letters_of, words_of
from .nodes import Entry, Meaning

# Of several readings, the one wins that needs the fewest wildcard words, and then the one that
# changes the text least.
_WILDCARD_WORD_COST = 100


@dataclass(frozen=True)
class Sentence:
    """A text that Home Assistant understands."""

    text: str
    #: Equal for two ways to say one action.
    meaning: frozenset[Meaning]
    #: The values of its lists and wildcards, as written.
    values: tuple[str, ...]
    has_wildcard: bool

    @property
    def guarded(self) -> bool:
        return any(part.guarded for part in self.meaning)


class _Reading(NamedTuple):
    """A way through the letters so far."""

    cost: int
    text: str
    values: tuple[Entry, ...]


def parse(automaton: Automaton, text: str) -> Sentence | None:
    """The sentence with the text's letters, however they are spaced."""
    return _Parser(automaton, text).best()


class _Parser:
    """A shortest-path search over one text's letters and the junctions that they reach."""

    def __init__(self, automaton: Automaton, text: str) -> None:
        self._automaton = automaton
        self._text = text
        words = words_of(text)
        self._letters = "".join(letters for letters, _ in words)
        self._places = [place for _, place in words]
        #: The number of the word that starts at a letter. One more starts at the end.
        starts = accumulate((len(letters) for letters, _ in words), initial=0)
        self._word_at = {start: number for number, start in enumerate(starts)}

    def best(self) -> Sentence | None:
        turn = count()
        first = _Reading(0, "", ())
        unread = [(first, next(turn), 0, self._automaton.first_junction)]
        seen = set()
        while unread and self._letters:
            reading, _, start, junction = heapq.heappop(unread)
            if (start, junction) in seen:
                continue
            seen.add((start, junction))
            if start == len(self._letters) and junction.ends:
                meaning = frozenset(
                    filter(None, [*junction.ends, *(v.meaning for v in reading.values)])
                )
                written = tuple(value.written for value in reading.values)
                has_wildcard = reading.cost >= _WILDCARD_WORD_COST
                return Sentence(self._finished(reading.text), meaning, written, has_wildcard)
            for stop, gap, entry, after, cost in self._arcs(start, junction):
                values = (*reading.values, entry) if entry.meaning else reading.values
                longer = _Reading(reading.cost + cost, reading.text + gap + entry.written, values)
                heapq.heappush(unread, (longer, next(turn), stop, after))
        return None

    def _arcs(self, start: int, here: Junction) -> Iterator[tuple[int, str, Entry, Junction, int]]:
        letters = self._letters
        arcs = [(stop, *arc) for stop, arc in here.words.entries_at(letters, start)]
        for gap, table, after in here.lists:
            arcs += [(stop, gap, entry, after) for stop, entry in table.entries_at(letters, start)]
        if (word := self._word_at.get(start)) is not None:
            for stop, entry in self._automaton.skip_words.entries_at(letters, start):
                if stop in self._word_at:
                    arcs.append((stop, " ", Entry(entry.written + " "), here))
            for stop, next_word in self._word_at.items() if here.wildcards else ():
                if next_word > word:
                    entry = Entry(heard := self._heard(start, stop), Meaning(heard.lower()))
                    cost = _WILDCARD_WORD_COST * (next_word - word)
                    yield from ((stop, gap, entry, after, cost) for gap, after in here.wildcards)
        for stop, gap, entry, after in arcs:
            yield stop, gap, entry, after, self._changes(start, stop, gap, entry.written)

    def _changes(self, start: int, stop: int, gap: str, written: str) -> int:
        """How much an arc differs from the text: in the gap before it, and in its own letters."""
        word = self._word_at.get(start)
        heard_gap = ""
        if word and word < len(self._places):
            heard_gap = self._text[self._places[word - 1].stop : self._places[word].start]
        respaced = bool(start) * ((bool(gap) != bool(heard_gap)) + (gap != heard_gap[-1:]))
        whole_words = word is not None and stop in self._word_at
        if whole_words and _plain(self._heard(start, stop)) == _plain(written):
            return respaced
        return respaced + 1 + (letters_of(written) != self._letters[start:stop])

    def _heard(self, start: int, stop: int) -> str:
        first, last = self._places[self._word_at[start]], self._places[self._word_at[stop] - 1]
        return self._text[first.start : last.stop]

    def _finished(self, written: str) -> str:
        """The text as it stands if the matcher sees no difference."""
        if _plain(written) == _plain(self._text):
            return self._text
        written = re.sub("(?<=\\w') ", "", " ".join(written.split()))
        if self._text[self._places[0].start].isupper() and written.split()[0].islower():
            written = written[0].upper() + written[1:]
        closing = self._text[-1]
        return written + closing if closing in ".?!" and not written.endswith(closing) else written


def _plain(text: str) -> str:
    return " ".join(remove_punctuation(text).lower().replace("' ", "'").split())
