"""Searches the audio for the sentences that come closest to it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from ...parakeet.best_path import Step
from ...parakeet.guided_search import Beam, GuidedSearch
from ...parakeet.lattice import Hypothesis, Lattice, Window
from ...parakeet.transducer import Floats
from ...parakeet.vocabulary import Tokens, Vocabulary
from .aliases import Alias
from .automaton import Automaton, State
from .letters import NUMBER_MARK, letters_of, letters_of_digit
from .parser import Sentence, parse

# The search only proposes, so these trade time for the chance that the right sentence is among its
# results. `benchmarks.asr.fit_choice` prints that chance. The beam opens wide because the model
# has many ways to start a sentence, whatever it hears.
_BEAM = Beam(width=8, first_width=16, depth=10.0, runners_up=7.0, pieces=32)
_BONUS_PER_LETTER = 0.75
# The model passes over speech almost for free, so each heard letter that is passed has a price.
_SKIP_PRICE = 0.5
# Over the best path's cost. The choice would accept nothing dearer.
_MOST_COST = 35.0
# Such as the comma and the space of ", 5".
_MOST_MARKS_IN_A_ROW = 2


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
    best_path: Sequence[Step],
) -> list[Candidate]:
    """The likeliest wording of each likely action, best first."""
    vocabulary = lattice.vocabulary
    everywhere = range(lattice.frame_count)
    passing = [1.0] * lattice.frame_count
    for step in best_path:
        passing[step.frame] *= math.exp(-_SKIP_PRICE * vocabulary.lengths[step.token])
    window = Window(lattice.start, range(1), everywhere, vocabulary.markers[:0], True, passing)
    guide = _SentenceGuide(
        automaton, _piece_letters(vocabulary, alphabet), aliases, [step.token for step in best_path]
    )
    search = GuidedSearch(window, guide, _BEAM, sum(step.cost for step in best_path) + _MOST_COST)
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
        self.spaces = [token for token, text in enumerate(vocabulary.texts) if text == " "]
        self._by_first = {letter: np.array(tokens, np.intp) for letter, tokens in by_first.items()}

    def starting_with(self, letters: frozenset[str]) -> list[Tokens]:
        if not letters.isdisjoint(".0123456789"):
            letters |= {NUMBER_MARK}
        return [self._by_first[letter] for letter in letters if letter in self._by_first]

    def added(self, before: str, token: int) -> str:
        text = self.vocabulary.texts[token]
        return letters_of_digit(before, text) if text.isdigit() else self.letters[token]


_piece_letters = cache(_PieceLetters)


def _spaced(state: State) -> State:
    return state.after(" ") or state


@lru_cache(maxsize=4096)
def _spaced_words(words: str) -> str:
    return f" {letters_of(words, ' ')} "


def _spaced_letters(text: str) -> str:
    letters = letters_of(text, " ")
    return " " + letters if text and not (letters and text[0] != " ") and text != "'" else letters


@dataclass(frozen=True)
class _Progress:
    """A hypothesis's place in the sentences."""

    state: State
    #: How many letters of the speech it accounts for.
    letters: int
    #: What is left of an alias.
    forced: tuple[int, ...] = ()
    text: str = field(default="", compare=False)
    price: float = field(default=0.0, compare=False)
    marks_in_a_row: int = field(default=0, compare=False)


class _SentenceGuide:
    """Each letter earns a bonus, up to as many as the best path has.

    A sentence with fewer letters than that pays the bonus that it has missed.
    """

    def __init__(
        self,
        automaton: Automaton,
        pieces: _PieceLetters,
        aliases: Sequence[Alias],
        heard: Sequence[int],
    ) -> None:
        self.start = _Progress(automaton.start, 0)
        self._pieces = pieces
        self._heard_letters = sum(len(pieces.letters[token].strip()) for token in heard)
        self._aliases: dict[int, list[tuple[Alias, str]]] = {}
        for alias in aliases:
            self._aliases.setdefault(alias.tokens[0], []).append(
                (alias, _spaced_words(alias.words))
            )
        self._always = np.array([*self._aliases, *pieces.spaces], np.intp)
        self._likeliest: dict[Hypothesis, int] = {}

    def pieces(self, state: _Progress, hypothesis: Hypothesis) -> tuple[Tokens, Floats]:
        if state.forced:
            pieces = np.array(state.forced[:1], np.intp)
        else:
            # Punctuation, skip words and wildcards are taken only as the model writes them.
            likeliest = self._likeliest[hypothesis] = hypothesis.likeliest_piece()
            groups = self._pieces.starting_with(_spaced(state.state).next_letters)
            pieces = np.concatenate([*groups, self._always, [likeliest]])
        earned = np.minimum(state.letters + self._pieces.lengths[pieces], self._heard_letters)
        return pieces, _BONUS_PER_LETTER * earned

    def steps(
        self, state: _Progress, hypothesis: Hypothesis, token: int
    ) -> Iterator[tuple[_Progress, float]]:
        earned = state.letters + len(self._pieces.letters[token].strip())
        if state.forced:
            yield _Progress(state.state, earned, state.forced[1:], state.text, state.price), 0
            return
        freely = self._likeliest[hypothesis] == token
        following = _spaced(state.state).next_letters
        for alias, letters in self._aliases.get(token, ()):
            found = freely and alias.price <= 0
            if (found or letters[1] in following) and (after := state.state.after(letters, found)):
                text, price = f"{state.text} {alias.words}", state.price + alias.price
                yield _Progress(after, earned, alias.tokens[1:], text, price), alias.price
        letters = self._pieces.added(state.text, token)
        marks = 0 if letters.strip() else state.marks_in_a_row + 1
        if marks <= _MOST_MARKS_IN_A_ROW and (after := state.state.after(letters, freely)):
            text = state.text + self._pieces.vocabulary.texts[token]
            yield _Progress(after, earned, (), text, state.price, marks), 0

    def price(self, state: _Progress) -> float:
        return state.price

    def ending_price(self, state: _Progress) -> float | None:
        if state.forced or not state.state.is_whole:
            return None
        return _BONUS_PER_LETTER * max(self._heard_letters - state.letters, 0)
