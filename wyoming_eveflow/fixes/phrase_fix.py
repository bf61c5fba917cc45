"""From a wake that went wrong, or a few recordings, to a phrase's spellings and sensitivity."""

import copy
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from rapidfuzz.distance import Indel

from ..asr.transcript import words_as_said
from ..audio import SAMPLE_RATE, Samples
from ..pronunciation import traits_of
from ..wake.detector import WakeDetector
from ..wake.engine import WakeEvent
from ..wake.phrase import MAX_SPELLINGS, Phrase
from ..wake.sensitivity import NEAR_MISS, sensitivity_for, threshold_at
from .refusal import Refused, is_everyday

if TYPE_CHECKING:
    from ..asr.recognizer import Recognizer

#: Below the one, a phrase is missed too often. Above the other, it wakes falsely too often.
LOWEST_SENSITIVITY, HIGHEST_SENSITIVITY = 0.2, 0.6
# As Home Assistant's slider moves.
_STEPS = 20
# In nats. A voice scores this much lower on a bad day than in the worst of a few careful tries.
_MARGIN = 2.0
# In nats. A spelling that gains less isn't worth its false wakes.
_LEAST_GAIN = 0.5
# Less alike than this is another phrase, and shorter than this is only a part of it.
_LEAST_LIKENESS, _LEAST_LENGTH = 0.6, 0.75
# Less than a tenth of unrelated talk is more like a phrase than this.
_LEAST_TRY_LIKENESS = 0.5
# The listeners decide once a pause has followed.
_PAUSE = SAMPLE_RATE


@dataclass(frozen=True)
class Saying:
    """One saying of a phrase: its score, and what the models made of it."""

    score: float
    heard: tuple[str, ...]
    audio: Samples | None = None


@dataclass(frozen=True)
class PhraseFix:
    """A phrase before and after."""

    before: Phrase
    after: Phrase
    #: Each saying's score afterwards. None if it can't be told without the audio.
    scores: tuple[float, ...] | None
    left_out: tuple[Refused, ...] = ()


class PhraseFixer:
    """Tries changes to one of a detector's phrases, without disturbing its streams."""

    def __init__(
        self, detector: WakeDetector, name: str, recognizer: "Recognizer | None" = None
    ) -> None:
        self._recognizer = recognizer
        self._detector = copy.copy(detector)
        self._others = [t.phrase for _, t in detector.phrases.targets if t.phrase.name != name]
        own = [(e, t.phrase) for e, t in detector.phrases.targets if t.phrase.name == name]
        if not own:
            raise Refused("phrase-gone")
        [(engine, self.phrase)] = own
        if engine.name == "sherpa":
            raise Refused("no-scores")
        self._language = self.phrase.base_language

    def listen(self, audio: Samples, phrase: Phrase | None = None) -> Saying:
        """A recording that doesn't even come close gets the lowest score."""
        # At the lowest sensitivity no early, middling score is taken for the last word.
        self._detector.phrases = self._detector.compile(
            [replace(phrase or self.phrase, sensitivity=0)]
        )
        events: list[WakeEvent] = self._detector.spot(np.pad(audio, (0, _PAUSE)))
        best = max(events, key=lambda event: event.score, default=None)
        return Saying(best.score, (best.heard,), audio) if best else Saying(NEAR_MISS, (), audio)

    def try_in(self, audio: Samples) -> Saying | None:
        """The recording as a try at the phrase, or None if it is plainly other talk."""
        saying = self.listen(audio)
        heard = [*saying.heard]
        if self._recognizer:
            heard.append(self._recognizer.transcribe_command(audio, None, self._language).text)
        heard = [*dict.fromkeys(filter(None, map(self._said, heard)))]
        likeness = max((self._likeness(said, self.phrase) for said in heard), default=0)
        if saying.score <= NEAR_MISS and likeness < _LEAST_TRY_LIKENESS:
            return None
        return replace(saying, heard=tuple(heard))

    def accept(self, saying: Saying) -> PhraseFix:
        """For "That was me": the sensitivity if that is enough, and otherwise a spelling."""
        phrase = self.phrase
        if saying.score >= threshold_at(phrase.sensitivity):
            raise Refused("already-right")
        if (needed := _accepting(saying.score)) <= HIGHEST_SENSITIVITY:
            return PhraseFix(phrase, replace(phrase, sensitivity=needed), (saying.score,))
        spellings, left_out = self._spellings_from(saying)
        if not spellings:
            raise left_out[0] if left_out else Refused("too-far")
        after = self._with(spellings[:1])
        if saying.audio is None:
            return PhraseFix(phrase, after, None)
        score = self.listen(saying.audio, after).score
        if (needed := _accepting(score)) > max(HIGHEST_SENSITIVITY, phrase.sensitivity):
            raise Refused("too-far")
        return PhraseFix(
            phrase, replace(after, sensitivity=max(needed, phrase.sensitivity)), (score,)
        )

    def reject(self, saying: Saying) -> PhraseFix:
        """For "That wasn't me": drops the spelling that was heard, or lowers the sensitivity."""
        phrase = self.phrase
        if saying.score < threshold_at(phrase.sensitivity):
            raise Refused("already-right")
        heard = {self._said(text) for text in saying.heard} - {self._said(phrase.text)}
        kept = tuple(text for text in phrase.spellings if self._said(text) not in heard)
        if kept != phrase.spellings:
            return PhraseFix(phrase, replace(phrase, spellings=kept), None)
        needed = round(_accepting(saying.score) - 1 / _STEPS, 2)
        if needed < LOWEST_SENSITIVITY:
            raise Refused("too-sure", next(iter(saying.heard), ""))
        return PhraseFix(phrase, replace(phrase, sensitivity=needed), (saying.score,))

    def teach(self, tries: Sequence[Saying]) -> PhraseFix:
        """The spellings that help these recordings, and the sensitivity for others like them."""
        phrase, left_out = self.phrase, []
        useful: list[list[str]] = []
        for saying in tries:
            useful.append([])
            if saying.score < threshold_at(phrase.sensitivity) + _MARGIN:
                spellings, refused = self._spellings_from(saying)
                left_out += refused
                useful[-1] = [
                    text
                    for text in spellings
                    if self._score(saying, [text]) > saying.score + _LEAST_GAIN
                ]
        # A try flatters its own spelling, so the next one is foretold by the others' alone.
        foretold = [
            self._score(saying, [text for other in useful if other is not own for text in other])
            for saying, own in zip(tries, useful, strict=True)
        ]
        needed = min(_accepting(min(foretold) - _MARGIN), HIGHEST_SENSITIVITY)
        spellings = [text for own in useful for text in own]
        after = replace(self._with(spellings), sensitivity=max(needed, phrase.sensitivity))
        scores = tuple(self._score(saying, spellings) for saying in tries)
        threshold = threshold_at(after.sensitivity)
        if after == phrase and min(scores) >= threshold:
            raise Refused("already-right")
        if after == phrase or max(scores) < threshold:
            raise left_out[0] if left_out else Refused("too-far")
        return PhraseFix(phrase, after, scores, tuple(left_out))

    def _score(self, saying: Saying, spellings: list[str]) -> float:
        if not spellings or saying.audio is None:
            return saying.score
        return self.listen(saying.audio, self._with(spellings)).score

    def _with(self, spellings: list[str]) -> Phrase:
        every = tuple(dict.fromkeys((*self.phrase.spellings, *spellings)))
        return replace(self.phrase, spellings=every[:MAX_SPELLINGS])

    def _spellings_from(self, saying: Saying) -> tuple[list[str], list[Refused]]:
        known = {"", *map(self._said, self.phrase.spoken())}
        spellings, left_out = [], []
        for said in dict.fromkeys(map(self._said, saying.heard)):
            if said not in known:
                try:
                    self._refuse_capture(said)
                    spellings.append(said)
                except Refused as refused:
                    left_out.append(refused)
        return spellings, left_out

    def _refuse_capture(self, said: str) -> None:
        phrase, likeness = self.phrase, self._likeness(said, self.phrase)
        for other in self._others:
            if self._likeness(said, other) > max(likeness, _LEAST_LIKENESS):
                raise Refused("other-phrase", said, other.text)
        heard, own = traits_of([said, self._said(phrase.spoken()[0])], self._language)
        if likeness < _LEAST_LIKENESS or len(heard) < _LEAST_LENGTH * len(own):
            raise Refused("unlike", said)
        [report] = self._detector.compile([replace(phrase, text=said, spellings=())]).reports
        if report.state == "refused":
            raise Refused("unlike", said)
        if report.state == "weak" or is_everyday(said, self._language):
            raise Refused("everyday", said)
        if len(phrase.spellings) >= MAX_SPELLINGS:
            raise Refused("too-many-spellings", said)

    def _likeness(self, said: str, phrase: Phrase) -> float:
        heard, *forms = traits_of([said, *map(self._said, phrase.spoken())], self._language)
        return max(Indel.normalized_similarity(heard, form) for form in forms)

    def _said(self, text: str) -> str:
        return " ".join(words_as_said(text, self._language))


def _accepting(score: float) -> float:
    """The lowest of the slider's steps at which the score wakes."""
    step = math.floor(sensitivity_for(score) * _STEPS)
    return (step if threshold_at(step / _STEPS) <= score else step + 1) / _STEPS
