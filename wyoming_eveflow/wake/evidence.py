"""What the keyword model makes of a possible phrase, beyond the phrase's own probability."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np
import soxr

from ..audio import SAMPLE_RATE, Samples
from .acoustic import KeywordModel
from .features import Floats, mel_energies
from .frames import FrameStream, peak
from .graph import Graph
from .pieces import BLANK
from .search import SETTLING_FRAMES, Hit, Network, Search
from .thresholds import fewest_letters

# Fitted by logistic regression on the tuning half of the benchmark's recordings.
_SPEECH_BEFORE_WEIGHT, _MOST_SPEECH_BEFORE = 2.9, 2.0
_DOUBT_WEIGHT, _MOST_DOUBT = 1.0, 6.0
_UNHEARD_WEIGHT = 3.75
# Speech before a phrase doesn't count against it when it costs much less than this.
_PLAINLY_SAID = 2.0
# The model will imagine a short first word for a few nats, so beyond these they count more.
_SHORT_WORD, _FREE_FIRST_WORD, _FIRST_WORD_WEIGHT = 4, 3.0, 2.0

_WARM_UP_FRAMES, _BEFORE_FRAMES, _AFTER_FRAMES = 22, 16, 8
# The model likes to wait for a better frame, and then drops the piece altogether.
_BLANK_HANDICAP = 1.0


@dataclass(frozen=True)
class Hearing:
    log_probability: float
    #: The expected number of pieces just before. People pause before a wake phrase.
    speech_before: float
    #: The cost of the model's own best guess. If that is high too, noise or an accent is to
    #: blame for the phrase's. If it is low, something else was plainly said.
    doubt: float
    heard: str


class Examiner:
    """Weighs the hits of one phrase."""

    def __init__(self, model: KeywordModel, forms: Sequence[str]) -> None:
        self._model = model
        self._letters = fewest_letters(forms)
        self.network = Network([Graph.of(forms, model.pieces)])
        parts = [form.partition(" ") for form in forms]
        rests = [rest for first, _, rest in parts if rest and len(first) <= _SHORT_WORD]
        self._rest = Network([Graph.of(rests, model.pieces)]) if rests else None

    def score(self, hearings: Sequence[Hearing]) -> float:
        """One number for hearings of the same audio, in nats. The stream's own comes first."""
        best = max(hearing.log_probability for hearing in hearings)
        unsure = min(1.0, -best / _PLAINLY_SAID)
        before = min(hearings[0].speech_before, _MOST_SPEECH_BEFORE)
        doubt = fmean(min(hearing.doubt, _MOST_DOUBT) for hearing in hearings)
        letters = fmean(len(hearing.heard.replace(" ", "")) for hearing in hearings)
        unheard = max(0.0, 1 - letters / self._letters)
        against = _SPEECH_BEFORE_WEIGHT * before + _UNHEARD_WEIGHT * unheard
        return best + _DOUBT_WEIGHT * doubt - unsure * against

    def hear(self, frames: Sequence[Floats], hit: Hit, offset: int = 0) -> Hearing:
        """Transcribes the audio around a hit. `frames` begin at frame `offset`."""
        model, first, last = self._model, hit.first_frame, hit.last_frame
        start = max(offset, SETTLING_FRAMES, first - _WARM_UP_FRAMES)
        frames = frames[start - offset : last + _AFTER_FRAMES - offset]
        context, tokens, before, doubt = model.first_context, [], 0.0, 0.0
        for now, frame in enumerate(frames, start):
            [row] = model.join(frame, [context])
            token = int(row[1:].argmax()) + 1
            if row[token] > row[BLANK] - _BLANK_HANDICAP:
                context = model.context_after(context, token)
                tokens.append(token)
            else:
                token = BLANK
            if first - _BEFORE_FRAMES <= now < first - 1:
                before += 1 - float(np.exp(row[BLANK]))
            elif first <= now <= last:
                doubt -= float(row[token])
        rest = Search(model, self._rest, start).advance(frames) if self._rest else []
        excess = max(0.0, rest[0].score - hit.score - _FREE_FIRST_WORD) if rest else 0.0
        heard = model.pieces.decode(tuple(tokens))
        return Hearing(hit.score - _FIRST_WORD_WEIGHT * excess, before, doubt, heard)

    def listen_again(self, samples: Samples) -> Iterator[Hearing]:
        """A model this small is swayed by pitch, pace, noise and where its chunks fall."""
        energies = mel_energies(samples)
        slower = mel_energies(soxr.resample(samples, SAMPLE_RATE, 1.1 * SAMPLE_RATE))
        faster = mel_energies(soxr.resample(samples, SAMPLE_RATE, 0.88 * SAMPLE_RATE))
        for version in (energies, faster, slower[10:], _without_steady_noise(energies)[6:]):
            stream = FrameStream(self._model, peak(version))
            frames = stream.feed(version) + stream.peek(0)
            for hit in Search(self._model, self.network).advance(frames):
                yield self.hear(frames, hit)


def _without_steady_noise(energies: Floats) -> Floats:
    smooth = np.pad(energies, 1, "edge").astype(np.float64)
    smooth = (smooth[:-2] + 2 * smooth[1:-1] + smooth[2:]) / 4
    smooth = (smooth[:, :-2] + 2 * smooth[:, 1:-1] + smooth[:, 2:]) / 4
    noise = 1.5 * np.percentile(energies, 25, axis=0)
    cleaned: Floats = energies * np.maximum(1 - noise / (smooth + 1e-12), 0.2) ** 2
    return cleaned.astype(np.float32)
