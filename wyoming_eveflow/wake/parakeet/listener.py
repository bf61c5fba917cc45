"""Parakeet as the wake engine: it is asked about the start of each stretch of speech."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...audio import SAMPLE_RATE, Samples
from ...parakeet.speech_model import Parakeet
from ...runtime import Cancellation
from ...voice_activity import FRAME, VoiceActivity
from ..direct.thresholds import NEAR_MISS, allowance_for_length, at_sensitivity, fewest_letters
from ..engine import SHORTEST_PHRASE_STEPS, STEP, Check, Finding, Target, WakeEvent
from ..gate import Gate
from ..history import History
from ..phrase import Phrase
from .second_opinion import Encoded, Opinion, Question, Transcription

_SPEECH, _SILENCE = 0.4, 0.25
_PAUSE = 6 * FRAME
# A pause this short may lie inside a phrase.
_COMMA = SAMPLE_RATE * 7 // 10
_PRE_ROLL = SAMPLE_RATE * 4 // 10
_BASE_SECONDS, _SECONDS_PER_LETTER = 1.2, 0.08
_LEAST_LIKENESS = 0.4
_CONFIDENT, _HOPELESS, _SECOND_TRY_COST, _HISS_LEVEL = 0.7, -26.0, 1.5, 0.006
_THRESHOLD, _THRESHOLD_PER_LETTER = -13.0, -2.2
_WEAK_LETTERS = 4


@dataclass(frozen=True)
class ParakeetTarget(Target):
    question: Question
    default_threshold: float
    #: How many samples it takes to say it slowly.
    length: int


class ParakeetEngine:
    name = "parakeet"

    def __init__(self, parakeet: Parakeet) -> None:
        self._parakeet = parakeet

    def prepare(self, phrase: Phrase) -> Target:
        question, forms = Question(self._parakeet, phrase), phrase.spoken()
        letters = fewest_letters(forms)
        default = max(_THRESHOLD, _THRESHOLD_PER_LETTER * letters) - allowance_for_length(forms)
        threshold = at_sensitivity(default, phrase.sensitivity)
        length = round(SAMPLE_RATE * (_BASE_SECONDS + _SECONDS_PER_LETTER * max(map(len, forms))))
        return ParakeetTarget(
            phrase, threshold, letters <= _WEAK_LETTERS, question, default, length
        )

    def open(self, position: int) -> "ParakeetListener":
        return ParakeetListener(self._parakeet, position)


class ParakeetListener:
    def __init__(self, parakeet: Parakeet, position: int) -> None:
        self._parakeet = parakeet
        self._history = History(position)
        self._gate = Gate()
        self._activity = VoiceActivity()
        self._examined = position
        self._start: int | None = None
        self._first_start = self._last_speech = -_COMMA
        self._asked = False

    @property
    def idle_steps(self) -> int:
        if self._start is None:
            return SHORTEST_PHRASE_STEPS
        return max(1, (self._last_speech + _PAUSE - self._examined) // STEP)

    def listen_for(self, targets: Sequence[Target]) -> None:
        self._targets = [target for target in targets if isinstance(target, ParakeetTarget)]
        self._length = max(target.length for target in self._targets)

    def step(self, samples: Samples) -> list[Finding]:
        history = self._history
        history.add(samples)
        if self._gate.is_open(samples):
            self._follow_speech()
        else:
            self._examined = history.position
        if self._start is None:
            return []
        if self._examined - self._last_speech >= _PAUSE:
            return self.finish()
        return self._ask(cut_off=True) if history.position - self._start >= self._length else []

    def finish(self) -> list[Finding]:
        findings = [] if self._start is None else self._ask(cut_off=False)
        self._start = None
        return findings

    def _follow_speech(self) -> None:
        audio = self._history.between(self._examined, self._history.position)
        for frame in np.reshape(audio[: len(audio) // FRAME * FRAME], (-1, FRAME)):
            now, self._examined = self._examined, self._examined + FRAME
            if self._activity(frame) < (_SPEECH if self._start is None else _SILENCE):
                continue
            if self._start is None:
                if now - self._last_speech >= _COMMA or now - self._first_start > self._length:
                    self._first_start = now
                self._start, self._asked = now, False
            self._last_speech = self._examined

    def _ask(self, cut_off: bool) -> list[Finding]:
        asked, self._asked = self._asked, True
        if asked:
            return []
        history, targets = self._history.copy(), self._targets
        start = history.clip(self._first_start - _PRE_ROLL)

        def run(cancellation: Cancellation) -> list[WakeEvent]:
            return _check(self._parakeet, history, start, cut_off, targets, cancellation)

        return [Check(run)]


def _check(
    parakeet: Parakeet,
    history: History,
    start: int,
    cut_off: bool,
    targets: Sequence[ParakeetTarget],
    cancellation: Cancellation,
) -> list[WakeEvent]:
    audio = history.between(start, history.position)
    opinions = _opinions(parakeet, audio, cut_off, targets, cancellation)
    scored = [(opinion.score, target, opinion) for target, opinion in opinions]
    doubtful = [t for t, opinion in opinions if _is_doubtful(opinion)] if opinions else targets
    if doubtful and not cut_off and all(score < t.default_threshold for score, t, _ in scored):
        again = _opinions(parakeet, _with_hiss(audio), cut_off, doubtful, cancellation)
        scored += [(opinion.score - _SECOND_TRY_COST, target, opinion) for target, opinion in again]
    events = []
    for score, target, opinion in scored:
        if score >= target.default_threshold - NEAR_MISS:
            span = history.span(start + opinion.start, start + opinion.end)
            events.append(target.event(score, *span, history.position, opinion.heard))
    return events


def _opinions(
    parakeet: Parakeet,
    audio: Samples,
    cut_off: bool,
    targets: Sequence[ParakeetTarget],
    cancellation: Cancellation,
) -> list[tuple[ParakeetTarget, Opinion]]:
    encoded = Encoded.of(parakeet, audio, cancellation)
    codes = {target.question.language for target in targets}
    by_language = {code: Transcription.of(parakeet, encoded, code, cancellation) for code in codes}
    opinions = []
    for target in targets:
        heard = by_language[target.question.language]
        # Most of a television's talk isn't worth a search for each phrase.
        if not heard.words or (cut_off and target.question.likest(heard)[0] < _LEAST_LIKENESS):
            continue
        opinion = target.question.answer(heard, cancellation)
        # The last word of a cut may be half of another.
        if opinion.precedes_words or not cut_off:
            opinions.append((target, opinion))
    return opinions


def _is_doubtful(opinion: Opinion) -> bool:
    alone = not (opinion.follows_words or opinion.precedes_words)
    return alone and opinion.confidence < _CONFIDENT and opinion.log_probability > _HOPELESS


def _with_hiss(audio: Samples) -> Samples:
    """On two words Parakeet often guesses the wrong language, and guesses afresh over a hiss."""
    hiss = np.random.default_rng(0).standard_normal(len(audio), np.float32)
    noisy: Samples = audio + hiss * np.abs(audio).max() * _HISS_LEVEL
    return noisy
