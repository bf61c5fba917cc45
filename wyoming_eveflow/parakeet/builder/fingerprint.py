"""Identifies a build's contents, whichever machine built it.

Builds of the same weights differ in their bytes: weights are aligned to the machine's page size,
and the position tables come from a matrix product, whose last bits depend on the processor.
"""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx
import xxhash

from ...token_list import read_pieces
from ..built_model import PIECES_FILE

# Processors' kernels move the tables' energy by about 2e-8. One lost 4 kB block moves it by 8e-5.
_ENERGY_TOLERANCE = 1e-6


@dataclass(frozen=True)
class Fingerprint:
    """`digest` covers the pieces, operators and weights, except for the position tables."""

    digest: str
    #: The position tables' sum of squares.
    energy: float

    def matches(self, other: "Fingerprint") -> bool:
        close = math.isclose(self.energy, other.energy, rel_tol=_ENERGY_TOLERANCE)
        return close and self.digest == other.digest


def fingerprint(build: Path) -> Fingerprint:
    digest, energy = xxhash.xxh3_64("\n".join(read_pieces(build / PIECES_FILE)).encode()), 0.0
    for name in ("encoder", "predictor", "joint"):
        model = onnx.load(build / f"{name}.onnx", load_external_data=False)
        digest.update(repr(_structure(model)).encode())
        for tensor in model.graph.initializer:
            data = _bytes_of(tensor, build)
            if tensor.data_type == onnx.TensorProto.FLOAT16 and len(tensor.dims) == 3:
                table = np.frombuffer(data, np.float16).astype(np.float64)
                energy += float(table @ table)
            else:
                digest.update(data)
    return Fingerprint(digest.hexdigest(), energy)


def _structure(model: onnx.ModelProto) -> list[object]:
    """Plain values, because serialised bytes may differ between versions of onnx."""
    graph = model.graph
    return [
        [model.ir_version, *((opset.domain, opset.version) for opset in model.opset_import)],
        [(v.name, v.type.tensor_type.elem_type) for v in (*graph.input, *graph.output)],
        [(tensor.name, tensor.data_type, *tensor.dims) for tensor in graph.initializer],
        [(node.domain, node.op_type, [*node.input], [*node.output]) for node in graph.node],
        [[(a.name, a.i, a.f, *a.ints) for a in node.attribute] for node in graph.node],
    ]


def _bytes_of(tensor: onnx.TensorProto, build: Path) -> bytes:
    if not (place := {entry.key: entry.value for entry in tensor.external_data}):
        return tensor.raw_data
    with (build / place["location"]).open("rb") as file:
        file.seek(int(place["offset"]))
        return bytes(file.read(int(place["length"])))
