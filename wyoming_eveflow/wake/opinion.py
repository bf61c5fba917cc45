"""What Parakeet thinks of a phrase in a short piece of audio."""

import re
from dataclasses import dataclass

import numpy as np
from rapidfuzz.distance import Levenshtein

from ..asr.languages import language
from ..asr.path import best_path
from ..asr.recognizer import Recognizer
from ..asr.sounds import sounds_of
from ..asr.transducer import Floats
from ..audio import Samples
from ..runtime import Cancellation
from ..text import fold, spoken_forms
from .phrase import Phrase

LEAST_LOG_PROBABILITY = -30.0
_MOST_DOUBT, _DOUBT_OF_NOTHING = 2.5, 1.0
# Sounds that noise and accents blur into each other.
_BLURRED = str.maketrans("bdgvTCSjmeiouy", "ptkffsssnaaaaa")


@dataclass(frozen=True)
class Transcription:
    """Parakeet's own best guess at some audio."""

    frames: Floats
    text: str
    #: The mean cost of its pieces.
    doubt: float
    #: Each word as it is said, with the frames of its first and last piece.
    words: list[tuple[str, int, int]]

    @classmethod
    def of(
        cls, recognizer: Recognizer, frames: Floats, code: str, cancellation: Cancellation
    ) -> "Transcription":
        vocabulary = recognizer.decoder.vocabulary
        mask = vocabulary.mask(language(code).alphabet)
        steps = best_path(recognizer.model, frames, mask, cancellation)
        written: list[tuple[str, int, int]] = []
        for step in steps:
            if vocabulary.starts_word[step.token] or not written:
                written.append(("", step.frame, step.frame))
            if vocabulary.spellings[step.token]:
                word, first, _ = written[-1]
                written[-1] = (word + vocabulary.texts[step.token], first, step.frame)
        words = [
            (fold(forms[0]), first, last)
            for word, first, last in written
            if (forms := spoken_forms(word, code))
        ]
        doubts = [step.doubt for step in steps if vocabulary.spellings[step.token]]
        doubt = min(_MOST_DOUBT, float(np.mean(doubts))) if doubts else _DOUBT_OF_NOTHING
        text = "".join(vocabulary.texts[step.token] for step in steps).strip()
        return cls(frames, text, doubt, words)


@dataclass(frozen=True)
class Opinion:
    log_probability: float
    #: From 0 to 1: how much some run of the transcript's words sounds like the phrase.
    likeness: float
    #: How many of the transcript's words lie before and after that run.
    words_before: int
    words_after: int
    doubt: float
    heard: str
    first_frame: int
    last_frame: int

    @property
    def correction(self) -> float:
        """What to add to the keyword model's score. Fitted as the weights in `evidence` are."""
        log_probability = max(self.log_probability, -12)
        return 0.85 * log_probability + 9.5 * self.likeness + 3.7 * self.doubt - 1


class Question:
    """A phrase, ready to be put to Parakeet. Raises `EveflowError` if it can't be."""

    def __init__(self, recognizer: Recognizer, phrase: Phrase) -> None:
        self._recognizer = recognizer
        self.language = recognizer.decoder.resolve_language(phrase.language) or "en"
        forms = [fold(form) for form in phrase.spoken()]
        self._sounds = sounds_of(forms, self.language)
        self._most_words = max(len(form.split()) for form in forms) + 3
        written = (text for text in (phrase.text, *phrase.spellings) if re.search(r"[^\W_]", text))
        self._tries = [recognizer.decoder.compile_phrase(text, self.language) for text in written]

    def ask(self, samples: Samples, cancellation: Cancellation) -> Opinion:
        frames = self._recognizer.encode(samples, cancellation)
        heard = Transcription.of(self._recognizer, frames, self.language, cancellation)
        return self.answer(heard, cancellation)

    def answer(self, heard: Transcription, cancellation: Cancellation) -> Opinion:
        likeness, run = self.likest(heard)
        found = self._recognizer.decoder.find_phrases(heard.frames, self._tries, cancellation)
        best = min(filter(None, found), key=lambda spelled: spelled.cost, default=None)
        log_probability = min(0.0, -best.cost) if best else LEAST_LOG_PROBABILITY
        first, last = (heard.words[run[0]][1], heard.words[run[-1]][2]) if run else (0, 0)
        if best and not run:
            first, last = best.first_frame, best.last_frame
        after = len(heard.words) - run.stop
        return Opinion(
            log_probability, likeness, run.start, after, heard.doubt, heard.text, first, last
        )

    def likest(self, heard: Transcription) -> tuple[float, range]:
        """The run of words that sounds most like the phrase, and how much."""
        words = [word for word, _, _ in heard.words]
        runs = [
            range(start, stop)
            for start in range(len(words))
            for stop in range(start + 1, min(len(words), start + self._most_words) + 1)
        ]
        sounds = sounds_of([" ".join(words[run.start : run.stop]) for run in runs], self.language)
        likenesses = (max(_likeness(own, other) for own in self._sounds) for other in sounds)
        return max(zip(likenesses, runs, strict=True), key=lambda x: x[0], default=(0.0, range(0)))


def _likeness(one: str, other: str) -> float:
    blurred = Levenshtein.normalized_similarity(one.translate(_BLURRED), other.translate(_BLURRED))
    return (Levenshtein.normalized_similarity(one, other) + blurred) / 2
