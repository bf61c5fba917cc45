"""One stretch of speech on its way through the searches."""

from ..parakeet.best_path import best_path
from ..parakeet.languages import alphabet_of
from ..parakeet.lattice import Lattice
from ..parakeet.speech_model import Parakeet
from ..parakeet.transducer import Floats
from ..runtime import Cancellation
from .names.boosting import Booster, boosted_names
from .names.command_words import command_words
from .names.hotword_set import HotwordSet
from .names.matches import Match
from .names.name_search import NameSearch
from .rescoring import Rescorer
from .sentences.aliases import Sounds, find_aliases
from .sentences.automaton import Automaton
from .sentences.edits import CLEAR_COST, Editor, Signs
from .sentences.sentence_search import Candidate, find_sentences
from .transcript import Transcript

# Each takes time to judge, and the right one is rarely further down.
_MOST_CANDIDATES = 3
# The choice would never replace more, so most free speech is spared the search.
_MOST_CLEAR_WORDS_OUTSIDE = 2


class Utterance:
    """The best path through some frames, and what else the frames may say."""

    def __init__(
        self,
        parakeet: Parakeet,
        frames: Floats,
        hotwords: HotwordSet | None,
        language: str | None,
        cancellation: Cancellation,
    ) -> None:
        self._parakeet, self._frames, self._cancellation = parakeet, frames, cancellation
        stated = parakeet.resolve_language(language)
        self.language = stated or (hotwords.language if hotwords else "en")
        self._mask = parakeet.vocabulary.mask(alphabet_of(stated) if stated else None)
        self.transcript = self._best_path()
        self._strength = hotwords.strength if hotwords and hotwords.active else 0
        self._indexes = hotwords.indexes(self.language) if hotwords and self._strength else ()
        self._lattice = Lattice(parakeet.model, parakeet.vocabulary, frames, cancellation)
        self._rescorer = Rescorer(self.transcript, self._lattice, self.language)
        self._names: list[Match] = []

    def find_names(self, greedy: bool) -> str:
        """The free text: the best path's, with the hotwords that were said."""
        if self._indexes and greedy:
            tries = [index.trie for index in self._indexes]
            boosted = self._best_path(Booster(tries, self._parakeet.vocabulary, self._strength))
            words = command_words(self.language)
            self._names = boosted_names(
                self.transcript, boosted, self._indexes, words, self._strength
            )
        elif self._indexes:
            self._names = self.name_search().names(self._strength)
        return self.transcript.written_with((match.span, match.name.text) for match in self._names)

    def name_search(self) -> NameSearch:
        words = command_words(self.language)
        return NameSearch(self.transcript, self._indexes, words, self._rescorer)

    def find_sentences(self, automaton: Automaton) -> tuple[list[Candidate], list[list[Signs]]]:
        """The likeliest sentences, and the signs of each one's edits to the free text."""
        transcript, language = self.transcript, self.language
        if self._clear_words_outside(automaton) > _MOST_CLEAR_WORDS_OUTSIDE:
            return [], []
        names = [(match.span, match.name.text) for match in self._names]
        known = [automaton.sounds, *(Sounds(index.texts, index.traits) for index in self._indexes)]
        aliases = list(find_aliases(transcript, names, known, language))
        found = find_sentences(
            automaton, self._lattice, alphabet_of(language), aliases, transcript.steps
        )
        list_size = sum(len(index.names) for index in self._indexes)
        editor = Editor(transcript, names, automaton, list_size, self._rescorer, language)
        found = [c for c in found if editor.is_admissible(c.text)][:_MOST_CANDIDATES]
        return found, editor.signs(found)

    def _clear_words_outside(self, automaton: Automaton) -> int:
        """How many clearly heard words no sentence has."""
        named = {index for match in self._names for index in match.span.words}
        return sum(
            not (word.is_number or index in named or automaton.words.issuperset(word.said.split()))
            and self.transcript.cost(self.transcript.span(index, index + 1)) < CLEAR_COST
            for index, word in enumerate(self.transcript.words)
        )

    def _best_path(self, booster: Booster | None = None) -> Transcript:
        choose = booster.choose if booster else None
        steps = best_path(
            self._parakeet.model, self._frames, self._mask, self._cancellation, choose
        )
        return Transcript(steps, self._parakeet.vocabulary, self.language)
