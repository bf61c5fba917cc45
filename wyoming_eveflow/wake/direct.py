"""The default engine: each phrase's probability, computed exactly on the keyword model."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..audio import Samples
from .acoustic import FRAME, KeywordModel
from .engine import STEP, Finding, Target
from .phrase import Phrase
from .thresholds import is_weak, threshold


class DirectEngine:
    name = "direct"

    def __init__(self, model_dir: Path) -> None:
        self.model = KeywordModel(model_dir)

    def prepare(self, phrase: Phrase) -> Target:
        forms = phrase.spoken()
        tokens = self.model.pieces.encode_all(forms)
        limit = threshold(self.model, tokens, phrase.sensitivity)
        return Target(phrase, tuple(forms), limit, is_weak(self.model, tokens))

    def open(self, position: int) -> "DirectListener":
        return DirectListener(self.model, position)


class DirectListener:
    def __init__(self, model: KeywordModel, position: int) -> None:
        self._model = model
        self._position = self._frame_position = position
        self._audio: Samples = np.zeros(0, np.float32)
        self._state = model.start

    def listen_for(self, targets: Sequence[Target]) -> None:
        self._paths = []
        for target in targets:
            for tokens in self._model.pieces.encode_all(target.forms):
                predictions = self._model.predict([tokens[:n] for n in range(len(tokens))])
                self._paths.append((target, tokens, predictions, np.full(len(tokens), -np.inf)))

    def step(self, samples: Samples) -> list[Finding]:
        self._position += len(samples)
        return self._score(samples)

    def finish(self) -> list[Finding]:
        return [found for _ in range(10) for found in self._score(np.zeros(STEP, np.float32))]

    def _score(self, samples: Samples) -> list[Finding]:
        model = self._model
        self._audio = np.concatenate([self._audio, samples])
        needed = model.chunk
        if len(self._audio) < needed:
            return []
        frames, self._state = model.encode(self._audio[:needed], self._state)
        self._audio = self._audio[model.hop :]
        findings: list[Finding] = []
        for frame in frames:
            self._frame_position += FRAME
            for target, tokens, predictions, scores in self._paths:
                table = model.join(frame[None], predictions)
                scores[0] = 0
                stepped = scores + table[np.arange(len(tokens)), tokens]
                scores[1:] = np.logaddexp(scores[1:] + table[1:, 0] - 0.02, stepped[:-1])
                if stepped[-1] > target.threshold:
                    end = min(self._frame_position, self._position)
                    start = max(0, end - 15 * FRAME)
                    event = target.event(float(stepped[-1]), True, start, end, self._position)
                    findings.append(event)
        return findings
