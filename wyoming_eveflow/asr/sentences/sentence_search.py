"""Searches the audio for the sentences that come closest to it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

import numpy as np

from ...parakeet.guided_search import Beam, GuidedSearch
from ...parakeet.lattice import Hypothesis, Lattice, Window
from ...parakeet.transducer import Floats
from ...parakeet.vocabulary import Tokens, Vocabulary
from .automaton import Automaton, State
from .letters import NUMBER_MARK, letters_of, letters_of_digit
from .parser import Sentence, parse

BEAM = Beam(width=8, depth=14.0, runners_up=6.0)
BONUS_PER_LETTER = 0.7
MOST_COST = 35.0
# Such as the comma and the space of ", 5".
_MOST_MARKS_IN_A_ROW = 2


class Alias(NamedTuple):
    """Pieces of the best path that may stand for a name, whose own spelling the model shuns."""

    tokens: tuple[int, ...]
    name: str
    price: float


class Candidate(NamedTuple):
    """A sentence that may have been said."""

    cost: float
    #: As the search spelled it.
    text: str
    sentence: Sentence


def find_sentences(
    automaton: Automaton,
    lattice: Lattice,
    alphabet: str,
    aliases: Sequence[Alias],
    free_cost: float,
) -> list[Candidate]:
    """The likeliest wording of each likely action, best first. `free_cost` is the best path's."""
    vocabulary = lattice.vocabulary
    everywhere = range(lattice.frame_count)
    window = Window(lattice.start, range(1), everywhere, vocabulary.markers[:0], True)
    guide = _SentenceGuide(automaton, _piece_letters(vocabulary, alphabet), aliases)
    search = GuidedSearch(window, guide, BEAM, free_cost + MOST_COST)
    lattice.run([search])
    found: dict[object, Candidate] = {}
    for result in search.results:
        text = " ".join(result.state.text.split())
        if sentence := parse(automaton, text):
            found.setdefault(sentence.meaning, Candidate(result.cost, text, sentence))
    return list(found.values())


class _PieceLetters:
    """What each piece of one alphabet adds to a text's letters. A space is where a word may end."""

    def __init__(self, vocabulary: Vocabulary, alphabet: str) -> None:
        self.vocabulary = vocabulary
        self.letters = [_spaced_letters(text) for text in vocabulary.texts]
        self.lengths = np.array([len(letters.strip()) for letters in self.letters], np.float32)
        by_first: dict[str, list[int]] = {}
        for token in np.flatnonzero(vocabulary.mask(alphabet)[:-1] == 0).tolist():
            first = self.letters[token].strip()[:1]
            by_first.setdefault(first, []).append(token)
        self.marks = np.array(by_first.pop("", []), np.intp)
        self._by_first = {letter: np.array(tokens, np.intp) for letter, tokens in by_first.items()}

    def starting_with(self, letters: frozenset[str]) -> list[Tokens]:
        if not letters.isdisjoint(".0123456789"):
            letters |= {NUMBER_MARK}
        return [self._by_first[letter] for letter in letters if letter in self._by_first]

    def added(self, before: str, token: int) -> str:
        text = self.vocabulary.texts[token]
        return letters_of_digit(before, text) if text.isdigit() else self.letters[token]


_piece_letters = cache(_PieceLetters)


def _spaced_letters(text: str) -> str:
    letters = letters_of(text, " ")
    return " " + letters if text and not (letters and text[0] != " ") and text != "'" else letters


@dataclass(frozen=True)
class _Progress:
    """A hypothesis's place in the sentences."""

    state: State
    letters: str
    #: What is left of an alias.
    forced: tuple[int, ...] = ()
    text: str = field(default="", compare=False)
    price: float = field(default=0.0, compare=False)
    marks_in_a_row: int = field(default=0, compare=False)


class _SentenceGuide:
    def __init__(
        self, automaton: Automaton, pieces: _PieceLetters, aliases: Sequence[Alias]
    ) -> None:
        self.start = _Progress(automaton.start, "")
        self._pieces = pieces
        self._aliases = aliases
        self._alias_starts = np.array([alias.tokens[0] for alias in aliases], np.intp)
        self._said: dict[Hypothesis, int] = {}

    def pieces(self, state: _Progress, hypothesis: Hypothesis) -> tuple[Tokens, Floats]:
        if state.forced:
            groups = [np.array(state.forced[:1], np.intp)]
        else:
            spaced = state.state.after(" ") or state.state
            groups = [*self._pieces.starting_with(spaced.next_letters), self._alias_starts]
            if state.marks_in_a_row < _MOST_MARKS_IN_A_ROW:
                groups.append(self._pieces.marks)
            # A sentence that starts with a wildcard would keep any speech in the beam.
            if spaced.takes_wildcard and state.letters:
                self._said[hypothesis] = int(hypothesis.costs(slice(-1)).argmin())
                groups.append(np.array([self._said[hypothesis]], np.intp))
        pieces = np.concatenate(groups)
        letters = len(state.letters) + self._pieces.lengths[pieces] * (not state.forced)
        return pieces, BONUS_PER_LETTER * letters

    def steps(self, state: _Progress, hypothesis: Hypothesis, token: int) -> Iterator[_Progress]:
        if state.forced:
            yield _Progress(state.state, state.letters, state.forced[1:], state.text, state.price)
            return
        freely = self._said.get(hypothesis) == token
        for alias in self._aliases:
            if alias.tokens[0] == token:
                letters = letters_of(alias.name, " ")
                if after := state.state.after(f" {letters} ", freely and alias.price <= 0):
                    text, price = f"{state.text} {alias.name}", state.price + alias.price
                    yield _Progress(after, state.letters + letters, alias.tokens[1:], text, price)
        letters = self._pieces.added(state.text, token)
        if after := state.state.after(letters, freely):
            text = state.text + self._pieces.vocabulary.texts[token]
            marks = 0 if letters.strip() else state.marks_in_a_row + 1
            yield _Progress(after, state.letters + letters.strip(), (), text, state.price, marks)

    def price(self, state: _Progress) -> float:
        return state.price

    def is_whole(self, state: _Progress) -> bool:
        return state.state.is_whole and not state.forced
