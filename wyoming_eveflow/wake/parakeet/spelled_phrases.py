"""Finds a phrase's likeliest spelling anywhere in Parakeet's frames."""

from collections.abc import Sequence
from typing import Any

from ...parakeet.guided_search import Result
from ...parakeet.lattice import Lattice, Window
from ...parakeet.speech_model import Parakeet
from ...parakeet.spelling_search import SpellingSearch
from ...parakeet.spellings import spellings_of
from ...parakeet.transducer import Floats
from ...parakeet.trie import Trie
from ...runtime import Cancellation
from ...text import tidy

_PHRASE_COST_LIMIT = 30.0
_PHRASE_BEAM = 4


def compile_phrase(parakeet: Parakeet, text: str, language: str) -> Trie:
    """The spellings of a phrase, for `find_phrases`."""
    vocabulary = parakeet.vocabulary
    return Trie(spellings_of(tidy(text), (), vocabulary, language).spellings, vocabulary)


def find_phrases(
    parakeet: Parakeet, frames: Floats, phrases: Sequence[Trie], cancellation: Cancellation
) -> list[Result[Any] | None]:
    """Each phrase's likeliest spelling, up to the end of a word."""
    model, vocabulary = parakeet.model, parakeet.vocabulary
    anywhere = range(len(frames))
    window = Window(model.start, anywhere, anywhere, vocabulary.after_word, True)
    searches = [
        SpellingSearch(window, phrase, vocabulary, _PHRASE_COST_LIMIT, _PHRASE_BEAM)
        for phrase in phrases
    ]
    if anywhere:
        Lattice(model, vocabulary, frames, cancellation).run(searches)
    return [search.best for search in searches]
