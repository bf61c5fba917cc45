"""From encoder frames to text: the best path, then its names, then the sentence that it is."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from ..parakeet.speech_model import Parakeet
from ..parakeet.transducer import Floats
from ..runtime import Cancellation
from .guides import Guides
from .names.hotword_set import HotwordSet
from .names.hotwords import Hotword
from .sentences.choice import fitted_choice
from .sentences.completeness import Completeness, completeness_of
from .sentences.parser import parse
from .utterance import Utterance

SearchKind = Literal["beam", "greedy"]

# More than any command, and it bounds the work on a long stretch of speech.
_MOST_SENTENCE_WORDS = 40


@dataclass(frozen=True)
class Decoded:
    """What was said."""

    text: str
    #: With names, but not made to fit a sentence.
    free_text: str
    #: As the model wrote it unaided.
    plain_text: str
    is_sentence: bool = False
    completeness: Completeness = Completeness.FREE

    @classmethod
    def joined(cls, parts: Iterable["Decoded"]) -> "Decoded":
        """An utterance's segments as one. A sentence counts only if it is all that was said."""
        spoken = [part for part in parts if part.text]
        if len(spoken) == 1:
            return spoken[0]
        free = " ".join(part.free_text for part in spoken if part.free_text)
        return cls(free, free, " ".join(part.plain_text for part in spoken if part.plain_text))


class Decoder:
    """The searches, in the order in which an utterance gets them."""

    def __init__(self, parakeet: Parakeet, search: SearchKind = "beam") -> None:
        self.parakeet = parakeet
        self._search = search
        self.vocabulary = parakeet.vocabulary

    def compile(
        self, hotwords: Iterable[Hotword], strength: float = 1.0, language: str = "en"
    ) -> HotwordSet:
        code = self.parakeet.resolve_language(language) or "en"
        return HotwordSet(hotwords, self.vocabulary, strength, code)

    def decode(
        self,
        frames: Floats,
        guides: Guides | None,
        language: str | None,
        cancellation: Cancellation,
        is_cut_off: bool = False,
    ) -> Decoded:
        guides = guides or Guides()
        utterance = Utterance(self.parakeet, frames, guides.hotwords, language, cancellation)
        plain = utterance.transcript.text
        free = utterance.find_names(greedy=self._search == "greedy")
        if guides.sentences is None or len(utterance.transcript.words) > _MOST_SENTENCE_WORDS:
            return Decoded(free, free, plain)
        automaton = guides.sentences.automaton(utterance.language)
        sentence = parse(automaton, free)
        as_heard = completeness_of(automaton, free)
        if sentence is None and self._search == "beam":
            candidates, signs = utterance.find_sentences(automaton)
            chosen = fitted_choice().choose(candidates, signs, is_cut_off)
            sentence = chosen.sentence if chosen else None
        if sentence is None:
            return Decoded(free, free, plain, False, as_heard)
        # Words that begin a sentence may yet go on, whichever other sentence they come close to.
        unfinished = as_heard == Completeness.UNFINISHED
        completeness = as_heard if unfinished else completeness_of(automaton, sentence.text)
        return Decoded(sentence.text, free, plain, True, completeness)
