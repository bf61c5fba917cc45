"""The default engine: the keyword model listens all the time.

A candidate is a span in which that model finds a phrase, or a short utterance by the nearest
voice, since in noise the model often finds nothing at all.
"""

import copy
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from ...audio import Samples
from ..advice import is_weak
from ..candidate import KEPT_LEAD, Candidate, Clip, SpokenTarget, Verifier
from ..cascade import Cascade
from ..decision import StageName, stage
from ..engine import SHORTEST_PHRASE_STEPS, STEP, Target
from ..gate import Gate
from ..history import History
from ..levels import Levels
from ..likeness import PhraseSounds
from ..phonemes.matching import Pronunciations
from ..phonemes.phoneme_model import PhonemeModel
from ..phonemes.pronouncer import pronunciations
from ..phrase import Phrase
from ..utterances import Utterance, UtteranceFinder
from .commonness import commonness
from .decoding import Decoding
from .features import HOP
from .frames import frames_of
from .guess import Guess
from .keyword_model import FRAME, KeywordModel
from .phrase_graph import Graph
from .phrase_search import SETTLING_FRAMES, Hit, Network, Search
from .replay import Replay

if TYPE_CHECKING:
    from ...parakeet.speech_model import Parakeet

# The gate may open a step or two into a soft first sound.
_PRE_ROLL = SETTLING_FRAMES * FRAME + STEP
# How far the model's idea of a start or an end may lie from the level's.
_AGREEMENT = 10 * FRAME
# The cost that stands for no hit, a little beyond the search's limit.
_NO_HIT = 27.0
# Half a piece. The model hears less in the swell of a gain control, and more in any phrase.
_NO_SPEECH = math.log1p(0.5)


@dataclass(frozen=True)
class DirectTarget(SpokenTarget):
    graph: Graph


class DirectEngine:
    """English phrases on the keyword model, verified by Parakeet if that is loaded."""

    name = "direct"

    def __init__(self, model_dir: Path, parakeet: "Parakeet | None" = None) -> None:
        self.model = KeywordModel(model_dir)
        self.phonemes = PhonemeModel.if_suited("keyword", partial(frames_of, self.model))
        self._has_parakeet = parakeet is not None
        self._verifier: Verifier = Replay(self.model, self.phonemes)
        if parakeet is not None:
            from ..parakeet.verifier import ParakeetVerifier

            self._verifier = ParakeetVerifier(parakeet)
        # Streams that listen for the same phrases share one.
        self.network_of = lru_cache(4)(Network)

    def prepare(self, phrase: Phrase) -> DirectTarget:
        forms = phrase.spoken()
        self.model.pieces.encode_all(forms)  # refuses what the model can't write
        self._verifier.prepare(phrase)
        graph = Graph.of(forms, self.model.pieces)
        weak = is_weak(forms, commonness(self.model, graph))
        sounds, ways = PhraseSounds(forms, "en"), Pronunciations.of(pronunciations(forms, "en"))
        return DirectTarget(phrase, weak, sounds, ways, graph)

    def open(self, position: int) -> Cascade:
        hears_phonemes = self.phonemes is not None
        second: StageName = "both" if self._has_parakeet else "replay"
        return Cascade(
            KeywordSpotter(self, position),
            stage("stream", hears_phonemes),
            self._verifier,
            stage(second, hears_phonemes and self._verifier.hears_phonemes),
            deferred=self._has_parakeet,
            can_wake=True,
        )


class KeywordSpotter:
    """Finds one stream's candidates."""

    def __init__(self, engine: DirectEngine, position: int) -> None:
        self._engine = engine
        self._model = engine.model
        self._history = History(position)
        self._levels = Levels(position)
        self._gate = Gate()
        self._finder = UtteranceFinder()
        self._decoding: Decoding | None = None
        self._targets: list[DirectTarget] = []

    @property
    def idle_steps(self) -> int:
        return SHORTEST_PHRASE_STEPS if self._decoding is None else 1

    def listen_for(self, targets: Sequence[Target]) -> None:
        before = [target.phrase.spoken() for target in self._targets]
        self._targets = [target for target in targets if isinstance(target, DirectTarget)]
        self._longest = max(target.longest for target in self._targets)
        self._network = self._engine.network_of(tuple(t.graph for t in self._targets))
        if self._decoding and before != [target.phrase.spoken() for target in self._targets]:
            self._decoding.search = Search(self._model, self._network, self._decoding.search.frame)
            self._decoding.hits = {}

    def step(self, samples: Samples) -> list[Candidate]:
        self._history.add(samples)
        self._levels.add(samples)
        if not self._gate.is_open(self._levels):
            self._decoding = None
            return []
        if self._decoding is None:
            start = self._history.position - STEP - _PRE_ROLL
            self._decoding = Decoding(self._model, self._network, start)
            samples = self._history.since(start)
        hits = self._decoding.feed(samples)
        utterance = self._finder.step(self._levels, self._longest)
        return self._candidates(self._decoding, hits, utterance)

    def finish(self) -> list[Candidate]:
        if self._decoding is None:
            return []
        utterance = self._finder.step(self._levels, self._longest, ended=True)
        return self._candidates(
            self._decoding, [], utterance or Utterance(None, self._history.position, paused=True)
        )

    def _candidates(
        self, decoding: Decoding, hits: list[Hit], utterance: Utterance | None
    ) -> list[Candidate]:
        paused, peeked = utterance is not None and utterance.paused, []
        if paused:
            # What there is of the next chunk is scored now, and the stream is left free to go on.
            peeked = decoding.encoder.peek(STEP // HOP)
            hits = [*hits, *copy.copy(decoding.search).advance(peeked)]
        spans: dict[tuple[int, int], set[int]] = {}
        if utterance is not None and utterance.start is not None:
            spans[utterance.start, utterance.end] = set(range(len(self._targets)))
        for hit in hits:
            if decoding.is_new(hit):
                decoding.hits[hit.phrase] = hit
                spans.setdefault(self._snapped(*decoding.span(hit), utterance), set()).add(
                    hit.phrase
                )
        candidates = []
        for (start, end), phrases in spans.items():
            clip = Clip.of(start, end, paused, self._history, self._levels)
            guess = Guess.of(self._model, *decoding.around(clip, peeked))
            if guess.signs["pieces"] < _NO_SPEECH:
                continue
            own = [self._candidate(decoding, i, clip, guess) for i in sorted(phrases)]
            if (model := self._engine.phonemes) is not None:
                own = model.measure(decoding.since(start - KEPT_LEAD, peeked), own, "stream")
            candidates += own
        return candidates

    def _snapped(self, start: int, end: int, utterance: Utterance | None) -> tuple[int, int]:
        """A hit's span, moved to where the voice starts and stops if that is close by."""
        if (onset := self._finder.start) is not None and abs(onset - start) <= _AGREEMENT:
            start = onset
        if utterance is not None and utterance.paused and abs(utterance.end - end) <= _AGREEMENT:
            end = utterance.end
        end = min(end, self._history.position)
        return min(start, end - FRAME), end

    def _candidate(self, decoding: Decoding, index: int, clip: Clip, guess: Guess) -> Candidate:
        target, cost, unexplained = self._targets[index], _NO_HIT, 0.0
        if hit := decoding.hits.get(index):
            start, end = decoding.span(hit)
            if clip.start - _AGREEMENT <= start and end <= clip.end + _AGREEMENT:
                cost, unexplained = -hit.score, 1 - (end - start) / (clip.end - clip.start)
        signs = {
            "cost": cost,
            "log_cost": math.log1p(cost),
            "unexplained_share": max(0.0, unexplained),
            **guess.signs,
            **target.sounds.compare(guess.text.split()),
        }
        return Candidate.of(target, clip).with_signs("stream", signs, guess.text)
