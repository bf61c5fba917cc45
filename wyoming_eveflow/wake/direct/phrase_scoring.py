"""What the keyword model makes of a possible phrase, beyond the phrase's own probability."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

import numpy as np
import soxr

from ...audio import SAMPLE_RATE, Samples
from .features import HOP, Floats, mel_energies
from .frames import FrameStream, peak
from .keyword_model import FRAME, ROWS_PER_FRAME, KeywordModel
from .phrase_graph import Graph
from .phrase_search import SETTLING_FRAMES, Hit, Network, Search
from .thresholds import fewest_letters
from .vocabulary import BLANK

# Fitted by logistic regression on the tuning half of the benchmark's recordings.
_SPEECH_BEFORE_WEIGHT, _MOST_SPEECH_BEFORE = 4.4, 2.0
_RIVAL_WEIGHT = 9.2
_UNHEARD_WEIGHT = 7.0
# Nothing counts against a phrase that costs much less than this.
_PLAINLY_SAID = 2.0
# The model will imagine a short first word for a few nats, so beyond these they count more.
_SHORT_WORD, _FREE_FIRST_WORD, _FIRST_WORD_WEIGHT = 4, 3.0, 4.0

_WARM_UP_FRAMES, _BEFORE_FRAMES, _MARGIN_FRAMES, _AFTER_FRAMES = 22, 16, 3, 8
# The model likes to wait for a better frame, and then drops the piece altogether.
_BLANK_HANDICAP = 1.0
# Each other hearing's length, the rows that it skips to move the chunks, and whether it is cleaned.
_VERSIONS = ((1.0, 0, False), (0.88, 0, False), (1.1, 10, False), (1.0, 6, True))


@dataclass(frozen=True)
class Hearing:
    log_probability: float
    #: Where in the stream the first and the last piece were written.
    first: int
    last: int
    #: The expected number of pieces just before. People pause before a wake phrase.
    speech_before: float
    #: The probability of the model's own best guess. If that is low too, noise or an accent is
    #: to blame for the phrase's. If it is high, something else was plainly said.
    rival: float
    #: The share of the phrase's length that the guess leaves empty.
    unheard: float
    heard: str


def best(hearings: Sequence[Hearing]) -> Hearing:
    return max(hearings, key=lambda hearing: hearing.log_probability)


def score(hearings: Sequence[Hearing]) -> float:
    """One number for hearings of the same audio, in nats. The stream's own comes first."""
    against = (
        _SPEECH_BEFORE_WEIGHT * min(hearings[0].speech_before, _MOST_SPEECH_BEFORE)
        + _RIVAL_WEIGHT * fmean(hearing.rival for hearing in hearings)
        + _UNHEARD_WEIGHT * max(0.0, fmean(hearing.unheard for hearing in hearings))
    )
    log_probability = best(hearings).log_probability
    return log_probability - min(1.0, -log_probability / _PLAINLY_SAID) * against


class Examiner:
    """Looks into the hits of one phrase."""

    def __init__(self, model: KeywordModel, forms: Sequence[str]) -> None:
        self._model = model
        self._letters = fewest_letters(forms)
        self.network = Network([Graph.of(forms, model.pieces)])
        parts = [form.partition(" ") for form in forms]
        rests = [rest for first, _, rest in parts if rest and len(first) <= _SHORT_WORD]
        self._rest = Network([Graph.of(rests, model.pieces)]) if rests else None

    def hear(
        self, frames: Mapping[int, Floats], hit: Hit, origin: int, frame_size: float = FRAME
    ) -> Hearing:
        """`frames` are by number, and frame 0 lies at `origin` in the stream."""
        model, first, last = self._model, hit.first_frame, hit.last_frame
        start = max(SETTLING_FRAMES, first - _WARM_UP_FRAMES)
        around = {now: frames[now] for now in range(start, last + _AFTER_FRAMES) if now in frames}
        guess = list(_best_guess(model, around))
        before = sum(s.sound for s in guess if first - _BEFORE_FRAMES <= s.frame < first - 1)
        inside = [s for s in guess if first - _MARGIN_FRAMES <= s.frame <= last + _MARGIN_FRAMES]
        letters = len(self._text(inside).replace(" ", ""))
        excess = 0.0
        if self._rest is not None:
            for rest in Search(model, self._rest, start).advance(list(around.values())):
                excess = max(0.0, rest.score - hit.score - _FREE_FIRST_WORD)
        return Hearing(
            hit.score - _FIRST_WORD_WEIGHT * excess,
            origin + round(first * frame_size),
            origin + round(last * frame_size),
            before,
            _probability(model, around, inside),
            1 - letters / self._letters,
            self._text(guess),
        )

    def listen_again(self, samples: Samples, origin: int, over: bool) -> Iterator[Hearing]:
        """A model this small is swayed by pitch, pace, noise and where its chunks fall.

        Unless the speech is `over`, what follows the samples may not be taken for silence.
        """
        for stretch, skipped, cleaned in _VERSIONS:
            energies = mel_energies(soxr.resample(samples, SAMPLE_RATE, stretch * SAMPLE_RATE))
            energies = (_without_steady_noise(energies) if cleaned else energies)[skipped:]
            stream = FrameStream(self._model, peak(energies))
            frames = stream.feed(energies) + stream.peek(0)
            frames = frames if over else frames[: len(energies) // ROWS_PER_FRAME]
            for hit in Search(self._model, self.network).advance(frames):
                start = origin + round(skipped * HOP / stretch)
                yield self.hear(dict(enumerate(frames)), hit, start, FRAME / stretch)

    def _text(self, steps: Sequence["_Step"]) -> str:
        return self._model.pieces.decode(tuple(step.token for step in steps))


class _Step(NamedTuple):
    frame: int
    context: int
    token: int
    #: The probability of any piece at all.
    sound: float


def _best_guess(model: KeywordModel, frames: Mapping[int, Floats]) -> Iterator[_Step]:
    context = model.first_context
    for now, frame in frames.items():
        [row] = model.join(frame, [context])
        token = int(row[1:].argmax()) + 1
        token = token if row[token] > row[BLANK] - _BLANK_HANDICAP else BLANK
        yield _Step(now, context, token, 1 - float(np.exp(row[BLANK])))
        if token != BLANK:
            context = model.context_after(context, token)


def _probability(model: KeywordModel, frames: Mapping[int, Floats], steps: list[_Step]) -> float:
    """Of the steps' pieces, however they are aligned to the steps' frames."""
    if not steps:
        return 0.0
    pieces = [step for step in steps if step.token != BLANK]
    contexts = [steps[0].context, *(model.context_after(s.context, s.token) for s in pieces)]
    tokens = np.array([step.token for step in pieces], np.intp)
    reached = np.eye(len(contexts))[0]
    for step in steps:
        table = np.exp(model.join(frames[step.frame], contexts))
        stepped = reached[:-1] * table[np.arange(len(tokens)), tokens]
        reached = reached * table[:, BLANK]
        reached[1:] += stepped
    return float(reached[-1])


def _without_steady_noise(energies: Floats) -> Floats:
    smooth = np.pad(energies, 1, "edge").astype(np.float64)
    smooth = (smooth[:-2] + 2 * smooth[1:-1] + smooth[2:]) / 4
    smooth = (smooth[:, :-2] + 2 * smooth[:, 1:-1] + smooth[:, 2:]) / 4
    noise = 1.5 * np.percentile(energies, 25, axis=0)
    cleaned: Floats = energies * np.maximum(1 - noise / (smooth + 1e-12), 0.2) ** 2
    return cleaned.astype(np.float32)
