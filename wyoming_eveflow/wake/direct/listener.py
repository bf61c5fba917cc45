"""The default engine: each phrase's probability, computed on the keyword model.

A plain match is reported at once. A borderline one is listened to again, and then goes to
Parakeet for a second opinion if that is loaded.
"""

import copy
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ...audio import Samples
from ...runtime import Cancellation
from ..engine import SHORTEST_PHRASE_STEPS, STEP, Check, Finding, Target, WakeEvent
from ..gate import Gate
from ..history import History
from ..phrase import Phrase
from .features import HOP, Floats, mel_energies
from .frames import FrameStream, loudness
from .keyword_model import FRAME, KeywordModel
from .phrase_scoring import Examiner, Hearing, best, score
from .phrase_search import SETTLING_FRAMES, Hit, Network, Search
from .thresholds import NEAR_MISS, at_sensitivity, commonness, default_threshold, is_weak

if TYPE_CHECKING:
    from ...parakeet.speech_model import Parakeet
    from ..parakeet.second_opinion import Question

# Distances from the default threshold. A hit below the first is dropped. It is listened to again
# until it is hopeless or good enough.
_WORTH_A_LOOK, _HOPELESS, _GOOD_ENOUGH = -9.0, -6.5, 3.0
# Where the model guesses next to nothing, it is only echoing a word that it has just heard.
_MOST_UNHEARD = 0.65
# A hit with less than this log-probability gives way to another phrase that is sure.
_DOUBTFUL = -6.0
_PRE_ROLL = SETTLING_FRAMES * FRAME
# Speech has paused after this many steps, this far below the last second's loudest.
_PAUSE_STEPS, _PAUSE_DROP, _LOUDNESS_STEPS = 3, 10 ** (-18 / 10), 15
_PEEK_ROWS = 8
_KEPT_FRAMES = 250
# A hit repeats an earlier one unless it ends this much later or scores this much more.
_REPEAT_FRAMES, _REPEAT_NATS = 8, 1.5
# The model writes a piece a little after its sound.
_START_LAG, _END_LAG = 4 * FRAME, FRAME
_HEARD_BEFORE, _HEARD_AFTER = 16 * FRAME, 13 * FRAME


@dataclass(frozen=True)
class DirectTarget(Target):
    examiner: Examiner
    default_threshold: float
    question: "Question | None"


class DirectEngine:
    name = "direct"

    def __init__(self, model_dir: Path, parakeet: "Parakeet | None" = None) -> None:
        self.model = KeywordModel(model_dir)
        self._parakeet = parakeet
        # Streams that listen for the same phrases share one.
        self.network_of = lru_cache(4)(_joined)

    def prepare(self, phrase: Phrase) -> Target:
        forms = phrase.spoken()
        self.model.pieces.encode_all(forms)  # refuses what the model can't write
        examiner = Examiner(self.model, forms)
        common = commonness(self.model, examiner.network.graph)
        default = default_threshold(forms, common)
        question = None
        if self._parakeet is not None:
            from ..parakeet.second_opinion import Question

            question = Question(self._parakeet, phrase)
        threshold, weak = at_sensitivity(default, phrase.sensitivity), is_weak(forms, common)
        return DirectTarget(phrase, threshold, weak, examiner, default, question)

    def open(self, position: int) -> "DirectListener":
        return DirectListener(self, position)


def _joined(networks: tuple[Network, ...]) -> Network:
    return Network([network.graph for network in networks])


class _Stretch:
    """The model's state from when a quiet room stirs until it is quiet again."""

    def __init__(self, model: KeywordModel, network: Network, start: int) -> None:
        self.start = start
        self.search = Search(model, network)
        self.frames: list[Floats] = []
        self.encoder = FrameStream(model)
        self.quiet_steps = _PAUSE_STEPS
        self._unframed: Samples = np.zeros(0, np.float32)
        self._loudness: deque[float] = deque(maxlen=_LOUDNESS_STEPS)

    def feed(self, samples: Samples) -> tuple[list[Hit], bool]:
        """The hits, and whether speech has just paused."""
        audio = np.concatenate([self._unframed, samples])
        energies = mel_energies(audio)
        self._unframed = audio[len(energies) * HOP :]
        self._loudness.append(float(loudness(energies[-STEP // HOP :]).mean()))
        quiet = self._loudness[-1] < _PAUSE_DROP * max(self._loudness)
        self.quiet_steps = self.quiet_steps + 1 if quiet else 0
        frames = self.encoder.feed(energies)
        if frames:
            self.frames = [*self.frames, *frames][-_KEPT_FRAMES:]
        return self.search.advance(frames), self.quiet_steps == _PAUSE_STEPS


class DirectListener:
    def __init__(self, engine: DirectEngine, position: int) -> None:
        self._engine = engine
        self._model = engine.model
        self._history = History(position)
        self._gate = Gate()
        self._stretch: _Stretch | None = None
        self._targets: list[DirectTarget] = []
        self._judged: dict[int, Hit] = {}
        # Up to here, the audio is surely one of the phrases, so doubtful others aren't pursued.
        self._settled_until = position

    @property
    def idle_steps(self) -> int:
        if (stretch := self._stretch) is None:
            return SHORTEST_PHRASE_STEPS
        to_pause = _PAUSE_STEPS - stretch.quiet_steps
        to_chunk = -(-stretch.encoder.wanted * HOP // STEP)
        return min(to_chunk, to_pause if to_pause > 0 else _PAUSE_STEPS + 1)

    def listen_for(self, targets: Sequence[Target]) -> None:
        before = [target.phrase.spoken() for target in self._targets]
        self._targets = [target for target in targets if isinstance(target, DirectTarget)]
        self._network = self._engine.network_of(tuple(t.examiner.network for t in self._targets))
        if self._stretch and before != [target.phrase.spoken() for target in self._targets]:
            self._stretch.search = Search(self._model, self._network, self._stretch.search.frame)
            self._judged = {}

    def step(self, samples: Samples) -> list[Finding]:
        history = self._history
        history.add(samples)
        if not self._gate.is_open(samples):
            self._stretch = None
            return []
        if self._stretch is None:
            start = history.position - STEP - _PRE_ROLL
            self._stretch, self._judged = _Stretch(self._model, self._network, start), {}
            samples = history.between(start, history.position)
        stretch = self._stretch
        hits, paused = stretch.feed(samples)
        findings = self._judge_new(stretch, hits, [], over=False)
        return findings + self.finish() if paused else findings

    def finish(self) -> list[Finding]:
        """Scores what there is of the next chunk, and leaves the stream free to go on."""
        if (stretch := self._stretch) is None:
            return []
        frames = stretch.encoder.peek(_PEEK_ROWS)
        hits = copy.copy(stretch.search).advance(frames)
        return self._judge_new(stretch, hits, frames, over=True)

    def _judge_new(
        self, stretch: _Stretch, hits: list[Hit], peeked: list[Floats], over: bool
    ) -> list[Finding]:
        findings: list[Finding] = []
        for hit in sorted(hits, reverse=True):
            settled = stretch.start + hit.last_frame * FRAME < self._settled_until
            if settled and hit.score < _DOUBTFUL:
                continue
            earlier = self._judged.get(hit.phrase)
            if (
                earlier is None
                or hit.last_frame > earlier.last_frame + _REPEAT_FRAMES
                or hit.score > earlier.score + _REPEAT_NATS
            ):
                self._judged[hit.phrase] = hit
                target = self._targets[hit.phrase]
                oldest = stretch.search.frame - len(stretch.frames)
                frames = dict(enumerate([*stretch.frames, *peeked], oldest))
                hearing = target.examiner.hear(frames, hit, stretch.start)
                findings += self._judge(target, hearing, over)
        return findings

    def _judge(self, target: DirectTarget, hearing: Hearing, over: bool) -> list[Finding]:
        history, default = self._history, target.default_threshold
        hearings, sure = [hearing], at_sensitivity(default, 0)
        margin = score(hearings) - default
        if hearing.unheard > _MOST_UNHEARD or margin < _WORTH_A_LOOK:
            return []
        start, stop = hearing.first - _HEARD_BEFORE, hearing.last + _HEARD_AFTER
        audio = history.between(start, stop)
        if margin < _GOOD_ENOUGH:
            over = over and stop >= history.position
            for again in target.examiner.listen_again(audio, start, over):
                hearings.append(again)
                if not _HOPELESS < score(hearings) - default < _GOOD_ENOUGH:
                    break
        own_score, hearing = score(hearings), best(hearings)
        if own_score >= sure:
            self._settled_until = hearing.last + _REPEAT_FRAMES * FRAME
        span = history.span(hearing.first - _START_LAG, hearing.last - _END_LAG)
        close = own_score >= default - NEAR_MISS
        unaided = [target.event(own_score, *span, history.position, hearing.heard)] if close else []
        if (question := target.question) is None or not default + _WORTH_A_LOOK < own_score < sure:
            return [*unaided]
        history = history.copy()

        def ask_parakeet(cancellation: Cancellation) -> list[WakeEvent]:
            opinion = question.answer(question.transcribe(audio, cancellation), cancellation)
            total, heard = own_score + opinion.correction, opinion.heard or hearing.heard
            if not close and total < default - NEAR_MISS:
                return []
            times = span
            if opinion.is_plain and opinion.log_probability > hearing.log_probability:
                times = history.span(start + opinion.start, start + opinion.end)
            return [target.event(total, *times, history.position, heard)]

        return [Check(ask_parakeet, if_shed=tuple(unaided))]
