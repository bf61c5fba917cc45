"""Runs the graphs that `builder` writes."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..audio import Samples
from ..runtime import Cancellation, Runtime
from ..token_list import read_pieces
from .features import log_mel
from .transducer import Floats

#: Raised when the graphs change. Older builds serve until the new one is ready.
BUILD_VERSION = 1
PIECES_FILE = "tokens.txt"


class BuiltModel:
    """Parakeet as three int8 graphs: the encoder, the predictor and the joint network."""

    quantisation = "int8"

    def __init__(self, name: str, folder: Path, runtime: Runtime) -> None:
        self.name = name
        self.provider = runtime.provider
        self.pieces = read_pieces(folder / PIECES_FILE)
        self._encoder = runtime.open(folder / "encoder.onnx")
        # These take microseconds: waking threads, or a trip to a GPU, would cost more.
        self._predictor = Runtime().open(folder / "predictor.onnx")
        self._joint = Runtime().open(folder / "joint.onnx")
        self._mels: int = self._encoder.get_inputs()[0].shape[1]
        empty = np.zeros(self._predictor.get_inputs()[1].shape[1], np.float32)
        [self.start] = self.predict([empty], [len(self.pieces)])

    def adopt(self, rebuilt: "BuiltModel") -> None:
        """Switch to a new build of the same weights, which a request may do halfway."""
        vars(self).update(vars(rebuilt))

    def encode(self, samples: Samples, cancellation: Cancellation) -> Floats:
        inputs = {"features": log_mel(samples, self._mels)}
        frames: Floats = cancellation.run(self._encoder, inputs)[0]
        return frames

    def predict(self, predictions: Sequence[Floats], tokens: Sequence[int]) -> list[Floats]:
        inputs = {"tokens": np.array(tokens, np.int64), "predictions": np.array(predictions)}
        return list(self._predictor.run(None, inputs)[0])

    def join(self, frames: Floats, predictions: Sequence[Floats]) -> Floats:
        summed = frames + np.array([row[: frames.shape[1]] for row in predictions])
        logits: Floats = self._joint.run(None, {"summed": summed})[0]
        return logits
