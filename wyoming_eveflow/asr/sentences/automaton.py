"""The templates as an automaton, whose states are made when speech first reaches them.

It has two levels. A `Junction` lies between words, and knows every word, list and wildcard that
may come next. A `State` is all that a run of letters may be the start of.
"""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, TypeAlias

from ...text import fold
from .aliases import Sounds
from .nodes import Choice, End, Entry, Gap, Meaning, Node, Pair, Values, Word, WordTable

#: What is left of a template: a node, and what is left after that.
_Rest: TypeAlias = "tuple[Node, _Rest] | None"
# Past this many states and junctions all are forgotten, so that months of speech take no memory.
_MOST_REMEMBERED = 10_000


class Junction:
    """A place between words in many templates at once. Each arc has the gap that leads to it."""

    def __init__(self, automaton: "Automaton", rests: frozenset[_Rest]) -> None:
        self._automaton = automaton
        self._rests = rests
        self.is_first = rests == automaton.whole

    @cached_property
    def words(self) -> "WordTable[tuple[str, Entry, Junction]]":
        return WordTable(
            (letters, (gap, node.entry, after))
            for gap, node, after in self._arcs
            if isinstance(node, Word)
            for letters in node.spellings
        )

    @cached_property
    def lists(self) -> "list[tuple[str, WordTable[Entry], Junction]]":
        return [(gap, n.table, after) for gap, n, after in self._arcs if isinstance(n, Values)]

    @cached_property
    def wildcards(self) -> "list[tuple[str, Junction]]":
        others = Word | Values | End
        return [(gap, after) for gap, node, after in self._arcs if not isinstance(node, others)]

    @cached_property
    def first_letters(self) -> frozenset[str]:
        return self.words.first_letters.union(*(table.first_letters for _, table, _ in self.lists))

    @cached_property
    def ends(self) -> list[Meaning]:
        return [node.meaning for _, node, _ in self._arcs if isinstance(node, End)]

    @cached_property
    def _arcs(self) -> "list[tuple[str, Node, Junction]]":
        following: dict[tuple[str, Node], set[_Rest]] = {}
        unread = [("", rest) for rest in self._rests]
        seen = set()
        while unread:
            if (place := unread.pop()) in seen or place[1] is None:
                continue
            seen.add(place)
            gap, (node, rest) = place[0], place[1]
            if isinstance(node, Pair):
                unread.append((gap, (node.first, (node.second, rest))))
            elif isinstance(node, Choice):
                unread += [(gap, (option, rest)) for option in node.options]
            elif isinstance(node, Gap):
                unread.append((gap if gap.endswith(node.text) else gap[-1:] + node.text, rest))
            else:
                following.setdefault((gap, node), set()).add(rest)
        junction = self._automaton.junction
        return [(gap, node, junction(frozenset(rests))) for (gap, node), rests in following.items()]


#: A word under way: its table, its letters so far, and where it leads. A junction's own table
#: says that for each word.
_Begun: TypeAlias = tuple[WordTable[Any], str, frozenset[Junction] | None]
_NOWHERE: frozenset[Junction] = frozenset()


class State:
    """Where a run of letters may have led."""

    def __init__(
        self,
        automaton: "Automaton",
        begun: frozenset[_Begun],
        junctions: frozenset[Junction],
        in_wildcard: frozenset[Junction],
        after_space: bool,
    ) -> None:
        self._automaton = automaton
        self._begun = begun
        self._junctions = junctions
        #: Where each open wildcard leads.
        self.in_wildcard = in_wildcard
        self._after_space = after_space
        self._next: dict[tuple[str, bool], State | None] = {}

    @cached_property
    def is_whole(self) -> bool:
        return any(junction.ends for junction in self._junctions | self.in_wildcard)

    @cached_property
    def next_letters(self) -> frozenset[str]:
        """Those that may follow, outside any wildcard or skip word."""
        letters = {letter for table, prefix, _ in self._begun for letter in table.after(prefix)}
        return frozenset(letters.union(*(junction.first_letters for junction in self._junctions)))

    @property
    def is_unplaced(self) -> bool:
        return any(end.unplaced for junction in self._junctions for end in junction.ends)

    @property
    def may_go_on(self) -> bool:
        """Whether more than a skip word may follow."""
        return any(j.words.entries or j.lists or j.wildcards for j in self._junctions)

    def after(self, letters: str, freely: bool = False) -> "State | None":
        """Spaces only mark where words may end. Wildcards and skip words need `freely`."""
        state: State | None = self
        for letter in letters:
            if state is None:
                break
            if (key := (letter, freely)) not in state._next:
                state._next[key] = state._space() if letter == " " else state._letter(*key)
            state = state._next[key]
        return state

    def _space(self) -> "State | None":
        junctions = self._junctions | self.in_wildcard
        return self._automaton.state(self._begun, junctions, self.in_wildcard, True)

    def _letter(self, letter: str, freely: bool) -> "State | None":
        begun: set[_Begun] = set()
        reached: set[Junction] = set()
        for table, prefix, leads_to in (*self._begun, *self._beginning_with(letter, freely)):
            prefix += letter
            if table.continues(prefix):
                begun.add((table, prefix, leads_to))
            if entries := table.entries.get(prefix):
                reached.update(leads_to or (after for _, _, after in entries))
        in_wildcard = self.in_wildcard if freely else _NOWHERE
        if freely and self._after_space:
            # Any speech at all would be the start of a sentence that opens with a wildcard.
            inner = (junction for junction in self._junctions if not junction.is_first)
            in_wildcard |= {after for junction in inner for _, after in junction.wildcards}
        return self._automaton.state(frozenset(begun), frozenset(reached), in_wildcard, False)

    def _beginning_with(self, letter: str, freely: bool) -> Iterator[_Begun]:
        for junction in self._junctions:
            if letter in junction.words.first_letters:
                yield junction.words, "", None
            for _, table, after in junction.lists:
                if letter in table.first_letters:
                    yield table, "", frozenset([after])
        skip_words = self._automaton.skip_words
        if freely and self._after_space and self._junctions and letter in skip_words.first_letters:
            yield skip_words, "", self._junctions


class Automaton:
    """Every sentence of one language in one home."""

    def __init__(
        self,
        sentences: Node,
        skip_words: Iterable[tuple[str, Entry]],
        sounds: Sounds,
        value_words: Iterable[str],
    ) -> None:
        #: Of the templates' own words.
        self.sounds = sounds
        self.whole: frozenset[_Rest] = frozenset([(sentences, None)])
        self.skip_words = WordTable(skip_words)
        skipped = (entry.written for of in self.skip_words.entries.values() for entry in of)
        #: Every word of the templates, their lists and the skip words, folded.
        self.words = frozenset(fold(" ".join([*sounds.texts, *skipped])).split()).union(value_words)
        self._known: dict[object, Any] = {}

    @property
    def first_junction(self) -> Junction:
        if len(self._known) > _MOST_REMEMBERED:
            self._known = {}
        return self.junction(self.whole)

    @property
    def start(self) -> State:
        state = self.state(frozenset(), frozenset([self.first_junction]), _NOWHERE, True)
        assert state is not None
        return state

    def junction(self, rests: frozenset[_Rest]) -> Junction:
        if (junction := self._known.get(rests)) is None:
            junction = self._known[rests] = Junction(self, rests)
        return junction

    def state(
        self,
        begun: frozenset[_Begun],
        junctions: frozenset[Junction],
        in_wildcard: frozenset[Junction],
        after_space: bool,
    ) -> State | None:
        """None if no sentence is left."""
        if not (begun or junctions or in_wildcard):
            return None
        if (state := self._known.get(key := (begun, junctions, in_wildcard, after_space))) is None:
            state = self._known[key] = State(self, *key)
        return state
