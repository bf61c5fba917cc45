"""Runs the graphs that `builder` writes."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx

from ..audio import Samples
from ..errors import ModelError
from ..runtime import Cancellation, Runtime, Session
from ..token_list import read_pieces
from .features import log_mel
from .transducer import Floats

#: Raised when the graphs change. Older builds serve until the new one is ready.
BUILD_VERSION = 1
PIECES_FILE = "tokens.txt"
# Three quarters of the way up, the encoder knows the sounds but hasn't yet settled on words.
_PHONETIC_DEPTH = 0.75
_NORMS_IN_A_LAYER = 5


class BuiltModel:
    """Parakeet as three int8 graphs: the encoder, the predictor and the joint network."""

    quantisation = "int8"

    def __init__(self, name: str, folder: Path, runtime: Runtime) -> None:
        self.name = name
        self.provider = runtime.provider
        self.pieces = read_pieces(folder / PIECES_FILE)
        self._encoder = _open_encoder(folder / "encoder.onnx", runtime)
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
        return self.encode_with_phonetic_layer(samples, cancellation)[0]

    def encode_with_phonetic_layer(
        self, samples: Samples, cancellation: Cancellation
    ) -> tuple[Floats, Floats]:
        """The frames, and for each the output of an inner layer."""
        frames, inner = cancellation.run(self._encoder, {"features": log_mel(samples, self._mels)})
        return frames, inner[0]

    def predict(self, predictions: Sequence[Floats], tokens: Sequence[int]) -> list[Floats]:
        inputs = {"tokens": np.array(tokens, np.int64), "predictions": np.array(predictions)}
        return list(self._predictor.run(None, inputs)[0])

    def join(self, frames: Floats, predictions: Sequence[Floats]) -> Floats:
        summed = frames + np.array([row[: frames.shape[1]] for row in predictions])
        logits: Floats = self._joint.run(None, {"summed": summed})[0]
        return logits


def _open_encoder(path: Path, runtime: Runtime) -> Session:
    """The inner layer is made an output here, so that no build on disk has to change."""
    try:
        model = onnx.load(path, load_external_data=False)
        norms = [node for node in model.graph.node if node.op_type == "LayerNormalization"]
        layer = round(_PHONETIC_DEPTH * len(norms) / _NORMS_IN_A_LAYER)
        model.graph.output.add(name=norms[layer * _NORMS_IN_A_LAYER - 1].output[0])
    except Exception as error:  # protobuf's errors and the disk's share no base class
        raise ModelError(f"Can't load {path}: {error}") from error
    return runtime.open(path, model.SerializeToString())
