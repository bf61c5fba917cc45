"""Runs the ONNX exports of Parakeet that other programs use.

Inputs are bound by position, since exporters name them by accident. Decoders run a row at a time:
some fix their batch at 1, and quantised ones would make each row depend on the rest of the batch.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..audio import Samples
from ..runtime import Cancellation, Runtime, Session
from .features import log_mel
from .transducer import Floats

_DTYPES = {"tensor(float)": np.float32, "tensor(int32)": np.int32, "tensor(int64)": np.int64}
_DEFAULT_MELS = 128

States = Sequence[Floats]


class _PositionalSession:
    """A session that is called with its inputs in order."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._inputs = session.get_inputs()
        self.shapes = [entry.shape for entry in self._inputs]

    def __call__(self, *values: Any, cancellation: Cancellation | None = None) -> Any:
        inputs = {
            entry.name: np.asarray(value, _DTYPES[entry.type])
            for entry, value in zip(self._inputs, values, strict=True)
        }
        return (cancellation or Cancellation()).run(self._session, inputs)

    def empty_states(self) -> States:
        """Zeros for the LSTM's two states, which both layouts take last."""
        return [np.zeros((layers, 1, size), np.float32) for layers, _, size in self.shapes[-2:]]


class ExportedEncoder:
    """An export's encoder, behind its own preprocessor if it has one."""

    def __init__(self, path: Path, preprocessor: Path | None, runtime: Runtime) -> None:
        self.quantisation = "int8" if "int8" in path.name else "float"
        self.provider = runtime.provider
        self._graph = _PositionalSession(runtime.open(path))
        self._preprocessor = (
            _PositionalSession(Runtime().open(preprocessor)) if preprocessor else None
        )
        mels = self._graph.shapes[0][1]
        self._mels = mels if isinstance(mels, int) else _DEFAULT_MELS

    def __call__(self, samples: Samples, cancellation: Cancellation) -> Floats:
        if self._preprocessor:
            features, lengths = self._preprocessor(samples[None], [len(samples)])
        else:
            rows = log_mel(samples, self._mels)
            # NeMo's front end adds one masked frame.
            features, lengths = np.pad(rows, ((0, 1), (0, 0))).T[None], [len(rows)]
        frames, lengths = self._graph(features, lengths, cancellation=cancellation)
        return np.ascontiguousarray(frames[0].T[: lengths[0]])


class _ExportedModel:
    """What both layouts share."""

    def __init__(self, name: str, pieces: tuple[str, ...], encoder: ExportedEncoder) -> None:
        self.name = name
        self.pieces = pieces
        self.quantisation = encoder.quantisation
        self.provider = encoder.provider
        self._encoder = encoder

    def encode(self, samples: Samples, cancellation: Cancellation) -> Floats:
        return self._encoder(samples, cancellation)


@dataclass
class _Step:
    """A token and the LSTM's states. Those after it are known only once it has been joined."""

    token: int
    before: States
    after: States | None = None


class CombinedModel(_ExportedModel):
    """onnx-asr's layout: one graph for the predictor and the joint."""

    def __init__(
        self, name: str, pieces: tuple[str, ...], encoder: ExportedEncoder, decoder_joint: Path
    ) -> None:
        super().__init__(name, pieces, encoder)
        self._graph = _PositionalSession(Runtime().open(decoder_joint))
        self.start = _Step(len(pieces), self._graph.empty_states())

    def predict(self, predictions: Sequence[_Step], tokens: Sequence[int]) -> list[_Step]:
        return [
            _Step(token, self._states_after(step))
            for step, token in zip(predictions, tokens, strict=True)
        ]

    def join(self, frames: Floats, predictions: Sequence[_Step]) -> Floats:
        return np.array([self._run(*pair)[0] for pair in zip(frames, predictions, strict=True)])

    def _states_after(self, step: _Step) -> States:
        return step.after or self._run(np.zeros(self._graph.shapes[0][1], np.float32), step)[1]

    def _run(self, frame: Floats, step: _Step) -> tuple[Floats, States]:
        logits, *_, hidden, cell = self._graph(
            frame[None, :, None], [[step.token]], [1], *step.before
        )
        step.after = (hidden, cell)
        return logits.ravel(), step.after


class SherpaModel(_ExportedModel):
    """sherpa-onnx's layout. A prediction is the predictor's output and its states."""

    def __init__(
        self,
        name: str,
        pieces: tuple[str, ...],
        encoder: ExportedEncoder,
        decoder: Path,
        joiner: Path,
    ) -> None:
        super().__init__(name, pieces, encoder)
        self._decoder = _PositionalSession(Runtime().open(decoder))
        self._joiner = _PositionalSession(Runtime().open(joiner))
        self.start = self._step(self._decoder.empty_states(), len(pieces))

    def predict(self, predictions: Sequence[States], tokens: Sequence[int]) -> list[States]:
        return [
            self._step(prediction[1:], token)
            for prediction, token in zip(predictions, tokens, strict=True)
        ]

    def join(self, frames: Floats, predictions: Sequence[States]) -> Floats:
        return np.array(
            [
                self._joiner(frame[None, :, None], prediction[0])[0].ravel()
                for frame, prediction in zip(frames, predictions, strict=True)
            ]
        )

    def _step(self, states: States, token: int) -> States:
        output, *_, hidden, cell = self._decoder([[token]], [1], *states)
        return output, hidden, cell
