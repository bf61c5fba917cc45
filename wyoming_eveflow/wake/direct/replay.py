"""Plays a clip to the keyword model again, for when Parakeet isn't loaded.

A model this small is swayed by what came before, by pitch and pace, and by where its chunks fall.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from statistics import fmean

import numpy as np
import soxr

from ...audio import SAMPLE_RATE, Samples
from ...runtime import Cancellation
from ..candidate import KEPT_LEAD, LEAD, Candidate, by_clip
from ..engine import Signs
from ..phonemes.phoneme_model import PhonemeModel
from ..phrase import Phrase
from .features import HOP, Floats, mel_energies
from .frames import FrameStream, peak
from .guess import Guess
from .keyword_model import KeywordModel
from .phrase_graph import Graph
from .phrase_search import SETTLING_FRAMES, Network, Search

# As it was said, and higher and quicker. Lower and slower is heard worse than either.
_LENGTHS = (1.0, 0.88)
# A steady noise stays below so many times its low percentile, and talk doesn't.
_ABOVE_FLOOR, _FLOOR_PERCENTILE = 4, 15
# With one phrase and one clip, the search can afford to follow far worse paths.
_SLACK, _MOST_PATHS, _NO_HIT = 10.0, 60, 36.0


class Replay:
    """The verifier that needs only the keyword model."""

    def __init__(self, model: KeywordModel, phonemes: PhonemeModel | None) -> None:
        self._model = model
        self._phonemes = phonemes
        self.hears_phonemes = phonemes is not None
        self._network_of = lru_cache(256)(self._network)

    def prepare(self, phrase: Phrase) -> None:
        self._network_of(phrase)

    def measure(
        self, candidates: Sequence[Candidate], cancellation: Cancellation
    ) -> list[Candidate]:
        measured = []
        for clip, group in by_clip(candidates).items():
            versions = [self._frames(clip.audio, length) for length in _LENGTHS]
            guesses = [Guess.of(self._model, [], frames[SETTLING_FRAMES:]) for frames in versions]
            if self._phonemes is not None:
                quicker = np.array(versions[-1][SETTLING_FRAMES - 1 :])
                group = self._phonemes.measure(quicker, group, "replay")
            for candidate in group:
                signs, heard = self._signs(candidate, versions, guesses)
                measured.append(candidate.with_signs("replay", signs, heard))
        return measured

    def _network(self, phrase: Phrase) -> Network:
        """The phrase, and then the phrase without its first word, which the model will imagine."""
        forms = phrase.spoken()
        rests = [form.split(maxsplit=1)[-1] for form in forms]
        graphs = [Graph.of(texts, self._model.pieces) for texts in (forms, rests)]
        return Network(graphs[: 1 + (rests != forms)], _SLACK, _MOST_PATHS)

    def _frames(self, audio: Samples, length: float) -> list[Floats]:
        energies = mel_energies(soxr.resample(audio, SAMPLE_RATE, length * SAMPLE_RATE))
        lead = energies[: round((LEAD - KEPT_LEAD) * length / HOP)]
        np.minimum(
            lead, _ABOVE_FLOOR * np.percentile(energies, _FLOOR_PERCENTILE, axis=0), out=lead
        )
        stream = FrameStream(self._model, peak(energies))
        return stream.feed(energies) + stream.peek(0)

    def _signs(
        self, candidate: Candidate, versions: list[list[Floats]], guesses: list[Guess]
    ) -> tuple[Signs, str]:
        network = self._network_of(candidate.target.phrase)
        costs, first_word_costs = [], []
        for frames in versions:
            hits = {hit.phrase: -hit.score for hit in Search(self._model, network).advance(frames)}
            costs.append(hits.get(0, _NO_HIT))
            first_word_costs.append(max(0.0, costs[-1] - hits.get(1, _NO_HIT)))
        likenesses = [candidate.target.sounds.compare(guess.text.split()) for guess in guesses]
        best = int(np.argmin(costs))
        signs = {
            "cost": costs[best],
            "log_cost": math.log1p(costs[best]),
            "mean_cost": fmean(costs),
            "first_word_cost": math.log1p(min(first_word_costs)),
            "guess_cost": fmean(guess.signs["guess_cost"] for guess in guesses),
            **{name: fmean(signs[name] for signs in likenesses) for name in likenesses[0]},
        }
        return signs, guesses[best].text
