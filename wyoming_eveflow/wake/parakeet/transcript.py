"""Parakeet's own best guess at a short piece of audio."""

from dataclasses import dataclass
from typing import NamedTuple

from ...parakeet.best_path import best_path
from ...parakeet.languages import alphabet_of
from ...parakeet.speech_model import Parakeet
from ...parakeet.transducer import Floats
from ...runtime import Cancellation
from ...text import fold, spoken_forms


class Word(NamedTuple):
    #: Folded, with any digits spelled out.
    text: str
    #: Where its first piece is written.
    frame: int


@dataclass(frozen=True)
class Transcript:
    text: str
    words: list[Word]
    #: Minus the log-probability of each piece that holds letters.
    costs: list[float]

    @classmethod
    def of(
        cls, parakeet: Parakeet, frames: Floats, language: str, cancellation: Cancellation
    ) -> "Transcript":
        vocabulary = parakeet.vocabulary
        mask = vocabulary.mask(alphabet_of(language))
        steps = best_path(parakeet.model, frames, mask, cancellation)
        written: list[Word] = []
        for step in steps:
            if vocabulary.starts_word[step.token] or not written:
                written.append(Word("", step.frame))
            if vocabulary.spellings[step.token]:
                text, frame = written[-1]
                written[-1] = Word(text + vocabulary.texts[step.token], frame)
        return cls(
            "".join(vocabulary.texts[step.token] for step in steps).strip(),
            [
                Word(fold(forms[0]), frame)
                for text, frame in written
                if (forms := spoken_forms(text, language))
            ],
            [step.cost for step in steps if vocabulary.spellings[step.token]],
        )
