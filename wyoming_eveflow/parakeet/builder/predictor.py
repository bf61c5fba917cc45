"""The predictor and the joint, as two graphs so that a blank costs only the joint."""

from pathlib import Path

import numpy as np
from onnx import TensorProto

from .checkpoint import Checkpoint
from .onnx_writer import Graph


def build_predictor(checkpoint: Checkpoint, layers: int, size: int, path: Path) -> None:
    """`tokens`, `predictions` -> `extended`.

    A prediction is one row: the joint's input, then each LSTM layer's hidden and cell state.
    """
    graph = Graph(path)
    module = checkpoint / "decoder"
    tokens = graph.input("tokens", ["batch"], TensorProto.INT64)
    predictions = graph.input("predictions", ["batch", (1 + 2 * layers) * size])
    _, *states = graph.multi_op("Split", 1 + 2 * layers, predictions, axis=1)

    embedded = graph.op("Gather", module["embedding.weight"].astype(np.float16), tokens)
    value = graph.op("Cast", embedded, to=TensorProto.FLOAT)
    new_states = []
    for layer in range(layers):
        hidden, cell = states[2 * layer : 2 * layer + 2]
        from_input, from_hidden = (
            graph.rowwise_linear(
                source, module[f"lstm.weight_{kind}_l{layer}"], module[f"lstm.bias_{kind}_l{layer}"]
            )
            for source, kind in ((value, "ih"), (hidden, "hh"))
        )
        gates = graph.op("Add", from_input, from_hidden)
        admit, keep, candidate, emit = graph.multi_op("Split", 4, gates, axis=1)
        kept = graph.op("Mul", graph.op("Sigmoid", keep), cell)
        admitted = graph.op("Mul", graph.op("Sigmoid", admit), graph.op("Tanh", candidate))
        cell = graph.op("Add", kept, admitted)
        value = graph.op("Mul", graph.op("Sigmoid", emit), graph.op("Tanh", cell))
        new_states += [value, cell]

    projected = graph.rowwise_linear(value, *(module / "decoder_projector").affine())
    graph.save({"extended": graph.op("Concat", projected, *new_states, axis=1)})


def build_joint(checkpoint: Checkpoint, size: int, path: Path) -> None:
    """`summed` (frames plus predictions) -> `logits`."""
    graph = Graph(path)
    activated = graph.op("Relu", graph.input("summed", ["batch", size]))
    graph.save({"logits": graph.rowwise_linear(activated, *(checkpoint / "joint.head").affine())})
