"""What Parakeet thinks of a phrase in a short piece of audio."""

import math
import re
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from ...audio import SAMPLE_RATE, Samples
from ...parakeet.best_path import best_path
from ...parakeet.languages import alphabet_of
from ...parakeet.speech_model import Parakeet
from ...parakeet.transducer import FRAME_SECONDS, Floats
from ...pronunciation import sounds_of
from ...runtime import Cancellation
from ...text import fold, spoken_forms
from ..phrase import Phrase
from .spelled_phrases import compile_phrase, find_phrases

_MOST_COST, _COST_OF_SAME_SOUNDS, _COST_OF_OTHER_SOUNDS = 30.0, 2.0, 60.0
_PLAINLY_SAID = 5.0
_PEAK, _MARGIN = 0.5, SAMPLE_RATE // 20
_FLOOR = np.random.default_rng(0).standard_normal(SAMPLE_RATE, np.float32) * 1e-4
_CONFIDENCE_IN_NOTHING = 0.1
_FRAME = round(FRAME_SECONDS * SAMPLE_RATE)
_LAST_PIECE = SAMPLE_RATE // 5
# Sounds that noise and accents blur into each other.
_BLURRED = str.maketrans("bdgvTCSjmeiouy", "ptkffsssnaaaaa")


class Encoded(NamedTuple):
    frames: Floats
    #: The samples of digital silence before the first frame, which Parakeet isn't given.
    skipped: int

    @classmethod
    def of(cls, parakeet: Parakeet, samples: Samples, cancellation: Cancellation) -> "Encoded":
        # Not padded as a command is: that would move the frames, and blur Parakeet's confidence.
        sound = np.pad(np.trim_zeros(samples), _MARGIN)
        sound *= _PEAK / np.abs(sound).max(initial=1e-9)
        frames = parakeet.model.encode(sound + np.resize(_FLOOR, len(sound)), cancellation)
        return cls(frames, int(np.argmax(samples != 0)))


class Word(NamedTuple):
    said: str
    #: The samples at which its first and last piece are written.
    first: int
    last: int


@dataclass(frozen=True)
class Transcription:
    """Parakeet's own best guess at some audio."""

    frames: Floats
    text: str
    confidence: float
    words: list[Word]

    @classmethod
    def of(
        cls, parakeet: Parakeet, encoded: Encoded, code: str, cancellation: Cancellation
    ) -> "Transcription":
        vocabulary = parakeet.vocabulary
        mask = vocabulary.mask(alphabet_of(code))
        steps = best_path(parakeet.model, encoded.frames, mask, cancellation)
        written: list[tuple[str, int, int]] = []
        for step in steps:
            at = encoded.skipped + step.frame * _FRAME
            if vocabulary.starts_word[step.token] or not written:
                written.append(("", at, at))
            if vocabulary.spellings[step.token]:
                word, first, _ = written[-1]
                written[-1] = (word + vocabulary.texts[step.token], first, at)
        words = [
            Word(fold(forms[0]), first, last)
            for word, first, last in written
            if (forms := spoken_forms(word, code))
        ]
        doubts = [step.cost for step in steps if vocabulary.spellings[step.token]]
        confidence = math.exp(-2.5 * fmean(doubts)) if doubts else _CONFIDENCE_IN_NOTHING
        text = "".join(vocabulary.texts[step.token] for step in steps).strip()
        return cls(encoded.frames, text, confidence, words)


@dataclass(frozen=True)
class Opinion:
    log_probability: float
    #: From 0 to 1: how much some run of the transcript's words sounds like the phrase.
    likeness: float
    #: Whether the transcript has words before that run, and after it.
    follows_words: bool
    precedes_words: bool
    #: From 0 to 1: how sure Parakeet is of its transcript.
    confidence: float
    heard: str
    #: In samples.
    start: int
    end: int

    @property
    def is_plain(self) -> bool:
        return self.log_probability > -_PLAINLY_SAID and self.likeness > 0

    # The weights below are fitted as those in `evidence` are.

    @property
    def correction(self) -> float:
        """What to add to the keyword model's score."""
        against = 16 * self._unsure * self.confidence
        return 0.7 * max(self.log_probability, -12) + 10.6 * self.likeness - against + 4.8

    @property
    def score(self) -> float:
        """For Parakeet listening alone."""
        against = 11 * self.confidence + 10 * self.follows_words + 5 * self.precedes_words
        # A click is written as "Yeah.", and makes any short phrase faintly possible.
        against += 40 * max(0.0, 0.37 - self.likeness)
        return self.log_probability - self._unsure * against

    @property
    def _unsure(self) -> float:
        return min(1.0, -self.log_probability / _PLAINLY_SAID)


class Question:
    """A phrase, ready to be put to Parakeet. Raises `EveflowError` if it can't be."""

    def __init__(self, parakeet: Parakeet, phrase: Phrase) -> None:
        self._parakeet = parakeet
        self.language = parakeet.resolve_language(phrase.language) or "en"
        forms = [fold(form) for form in phrase.spoken()]
        self._sounds = sounds_of(forms, self.language)
        self._most_words = max(len(form.split()) for form in forms) + 3
        written = (text for text in (phrase.text, *phrase.spellings) if re.search(r"[^\W_]", text))
        self._tries = [compile_phrase(parakeet, text, self.language) for text in written]

    def transcribe(self, samples: Samples, cancellation: Cancellation) -> Transcription:
        encoded = Encoded.of(self._parakeet, samples, cancellation)
        return Transcription.of(self._parakeet, encoded, self.language, cancellation)

    def answer(self, heard: Transcription, cancellation: Cancellation) -> Opinion:
        likeness, run = self.likest(heard)
        found = find_phrases(self._parakeet, heard.frames, self._tries, cancellation)
        # Parakeet can't guess how an invented name is spelled, so its sounds count too.
        by_sound = _COST_OF_SAME_SOUNDS + _COST_OF_OTHER_SOUNDS * (1 - likeness)
        cost = min([_MOST_COST, by_sound, *(spelled.cost for spelled in found if spelled)])
        words, later = heard.words[run.start : run.stop], heard.words[run.stop :]
        end = words[-1].last + _LAST_PIECE if words else 0
        return Opinion(
            log_probability=min(0.0, -cost),
            likeness=likeness,
            follows_words=run.start > 0,
            precedes_words=bool(later),
            confidence=heard.confidence,
            heard=heard.text,
            start=words[0].first if words else 0,
            end=min(end, later[0].first) if later else end,
        )

    def likest(self, heard: Transcription) -> tuple[float, range]:
        """The run of words that sounds most like the phrase, and how much."""
        words = [word.said for word in heard.words]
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
