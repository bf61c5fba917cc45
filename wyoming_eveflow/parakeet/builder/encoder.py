"""The FastConformer encoder, for one utterance at a time and so without masks."""

import logging
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from onnx import TensorProto

from ..transducer import Floats
from .checkpoint import Checkpoint
from .onnx_writer import Graph

_LOGGER = logging.getLogger(__name__)

# Position projections are computed at build time, for this many frames: 25.6 s.
# The segmenter cuts audio shorter than that.
MAX_FRAMES = 320
_NORM_EPSILON = 1e-5  # the batch norm's, as in training


def build_encoder(checkpoint: Checkpoint, config: Mapping[str, Any], path: Path) -> None:
    """`features` (time, mels) -> `frames` (time / 8, joint size)."""
    graph = Graph(path)
    features = graph.input("features", ["time", config["num_mel_bins"]])
    hidden = _subsample(graph, checkpoint / "encoder.subsampling", config, features)
    conformer = _Conformer(graph, config, hidden)
    layers = config["num_hidden_layers"]
    for index in range(layers):
        hidden = conformer.layer(checkpoint / f"encoder.layers.{index}", hidden)
        if (index + 1) % 4 == 0:
            _LOGGER.info("Built %d of %d layers", index + 1, layers)
    frames = graph.linear(hidden, *(checkpoint / "encoder_projector").affine())
    graph.save({"frames": graph.op("Squeeze", frames, [0])})


def _subsample(graph: Graph, module: Checkpoint, config: Mapping[str, Any], features: str) -> str:
    def convolve(value: str, index: int, **attributes: Any) -> str:
        return graph.op("Conv", value, *(module / f"layers.{index}").affine(), **attributes)

    channels = config["subsampling_conv_channels"]
    halving = {"strides": [2, 2], "pads": [1, 1, 1, 1]}
    image = graph.op("Relu", convolve(graph.op("Unsqueeze", features, [0, 1]), 0, **halving))
    for index in (2, 5):
        depthwise = convolve(image, index, group=channels, **halving)
        image = graph.op("Relu", convolve(depthwise, index + 1))

    # Channels last is the cheap way out of the convolutions, so the weight is reordered to match.
    weight, bias = (module / "linear").affine()
    size, width = weight.shape
    weight = weight.reshape(size, channels, -1).swapaxes(1, 2).reshape(size, width)
    rows = graph.op("Transpose", image, perm=[0, 2, 3, 1])
    rows = graph.op("Reshape", rows, [1, -1, width])
    gain = math.sqrt(config["hidden_size"]) if config["scale_input"] else 1.0
    return graph.linear(rows, weight * gain, bias * gain)


def _position_encodings(size: int) -> Floats:
    """A row for each distance, from MAX_FRAMES - 1 down to -MAX_FRAMES."""
    distances = np.arange(MAX_FRAMES - 1, -MAX_FRAMES - 1, -1)
    angles = np.outer(distances, 10_000.0 ** (-np.arange(0, size, 2) / size))
    return np.stack([np.sin(angles), np.cos(angles)], axis=-1).reshape(-1, size).astype(np.float32)


class _Conformer:
    """Adds layers to the graph. All values are (1, time, size)."""

    def __init__(self, graph: Graph, config: Mapping[str, Any], hidden: str) -> None:
        self._graph = graph
        self._size: int = config["hidden_size"]
        self._heads: int = config["num_attention_heads"]
        self._encodings = _position_encodings(self._size)

        # Shapes that depend on the length, worked out once for all layers.
        time = self._time = graph.op("Shape", hidden, start=1, end=2)
        self._first_distance = graph.op("Sub", [MAX_FRAMES], time)
        self._last_distance = graph.op("Add", [MAX_FRAMES], time)
        skewed_width = graph.op("Sub", graph.op("Add", time, time), [1])
        self._skew_start = graph.op("Sub", time, [1])
        self._skewed_shape = graph.op("Concat", [1, self._heads], time, skewed_width, axis=0)

    def layer(self, module: Checkpoint, hidden: str) -> str:
        normed = self._graph.op(
            "LayerNormalization", hidden, *(module / "norm_feed_forward1").affine()
        )
        for block, name, next_norm in (
            (self._feed_forward, "feed_forward1", "norm_self_att"),
            (self._attention, "self_attn", "norm_conv"),
            (self._convolution, "conv", "norm_feed_forward2"),
            (self._feed_forward, "feed_forward2", "norm_out"),
        ):
            hidden = self._graph.op("Add", block(module / name, normed), hidden)
            normed = self._graph.op("LayerNormalization", hidden, *(module / next_norm).affine())
        return normed

    def _silu(self, value: str) -> str:
        return self._graph.op("QuickGelu", value, alpha=1.0)

    def _feed_forward(self, module: Checkpoint, value: str) -> str:
        inner = self._silu(self._graph.linear(value, *(module / "linear1").affine()))
        weight, bias = (module / "linear2").affine()
        return self._graph.linear(inner, weight * 0.5, bias * 0.5)

    def _attention(self, module: Checkpoint, value: str) -> str:
        graph = self._graph
        weights, biases = zip(*((module / f"{part}_proj").affine() for part in "qkv"), strict=True)
        bias = np.concatenate(biases)
        bias[: self._size] += module["bias_u"].ravel()
        projected = graph.linear(value, np.concatenate(weights), bias)
        query, key, content = graph.multi_op("Split", 3, projected, axis=2)
        position_scores = self._position_scores(module, query)
        attended = graph.op(
            "MultiHeadAttention", query, key, content, "", "", position_scores,
            num_heads=self._heads,
        )  # fmt: skip
        return graph.linear(attended, *(module / "o_proj").affine())

    def _position_scores(self, module: Checkpoint, query: str) -> str:
        """(1, heads, time, time): what each query makes of its distance to each key."""
        graph, head_size = self._graph, self._size // self._heads
        table = self._encodings @ module["relative_k_proj.weight"].T / math.sqrt(head_size)
        # Distance comes first, so that a short command reads only the middle of the table.
        table = table.reshape(-1, self._heads, head_size).astype(np.float16)
        distances = graph.op("Slice", table, self._first_distance, self._last_distance, [0])
        distances = graph.op("Cast", distances, to=TensorProto.FLOAT)

        query = graph.op("Reshape", query, [-1, self._heads, head_size])
        query = graph.op("Add", query, module["bias_v"] - module["bias_u"])
        scores = graph.op("FusedMatMul", query, distances, transBatchA=1, transBatchB=1, transB=1)

        # Read with rows one shorter, each row starts one distance later: distances become keys.
        flat = graph.op("Reshape", scores, [self._heads, -1])
        flat = graph.op("Slice", flat, self._skew_start, [-1], [1])
        skewed = graph.op("Reshape", flat, self._skewed_shape)
        return graph.op("Slice", skewed, [0], self._time, [3])

    def _convolution(self, module: Checkpoint, value: str) -> str:
        graph = self._graph
        weight, bias = (module / "pointwise_conv1").affine()
        linear, gate = graph.multi_op("Split", 2, graph.linear(value, weight[..., 0], bias), axis=2)
        gated = graph.op("Mul", linear, graph.op("Sigmoid", gate))

        norm = module / "norm"
        gain = norm["weight"] / np.sqrt(norm["running_var"] + _NORM_EPSILON)
        kernel, bias = (module / "depthwise_conv").affine()
        margin = kernel.shape[-1] // 2
        # As an image of height 1: onnxruntime's fast depthwise kernels are all 2-D.
        image = graph.op("Transpose", graph.op("Unsqueeze", gated, [1]), perm=[0, 3, 1, 2])
        image = graph.op(
            "Conv",
            image,
            (kernel * gain[:, None, None])[:, None],
            (bias - norm["running_mean"]) * gain + norm["bias"],
            group=self._size,
            pads=[0, margin, 0, margin],
        )
        mixed = graph.op("Squeeze", graph.op("Transpose", image, perm=[0, 2, 3, 1]), [1])

        weight, bias = (module / "pointwise_conv2").affine()
        return graph.linear(self._silu(mixed), weight[..., 0], bias)
