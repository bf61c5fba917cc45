"""Writes an ONNX graph whose weights go straight to disk, so that a build needs little memory."""

import mmap
from collections.abc import Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt
import onnx
from onnx import helper, numpy_helper

from ..transducer import Floats

Shape = Sequence[int | str]

# AVX2 without VNNI adds two byte products in 16 bits, which saturate silently past 255 * 64 * 2.
# Weights within this limit are right on every CPU, and the data folder may move between them.
WEIGHT_LIMIT = 64
# Smaller constants stay in the graph's file, where shape inference can read them.
_INLINE_BYTES = 1024


def quantise(weight: Floats) -> tuple[npt.NDArray[np.int8], Floats]:
    """Integers of the same shape, and a scale for each row."""
    scales = np.maximum(np.abs(weight).max(axis=1), 1e-12) / WEIGHT_LIMIT
    return np.rint(weight / scales[:, None]).astype(np.int8), scales


class Graph:
    """A graph being written. An operator takes tensors' names, and arrays for its constants."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._data_path = path.with_suffix(".data")
        self._graph = helper.make_graph([], path.stem, [], [])
        self._serial = count()

    def input(self, name: str, shape: Shape, dtype: int = onnx.TensorProto.FLOAT) -> str:
        self._graph.input.append(helper.make_tensor_value_info(name, dtype, shape))
        return name

    def op(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        return self.multi_op(kind, 1, *inputs, **attributes)[0]

    def multi_op(self, kind: str, outputs: int, *inputs: Any, **attributes: Any) -> list[str]:
        names = [f"{kind}_{next(self._serial)}" for _ in range(outputs)]
        values = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        domain = "" if onnx.defs.has(kind) else "com.microsoft"
        self._graph.node.append(
            helper.make_node(kind, values, names, names[0], domain=domain, **attributes)
        )
        return names

    def linear(self, value: str, weight: Floats, bias: Floats | None = None) -> str:
        """`value @ weight.T + bias` in 8 bits, with one scale for all of `value`."""
        integers, scales = quantise(weight)
        bias_input = "" if bias is None else bias
        return self.op("DynamicQuantizeMatMul", value, integers.T, scales, "", bias_input)

    def rowwise_linear(self, value: str, weight: Floats, bias: Floats) -> str:
        """Like `linear` with a scale for each row, so that no row depends on its batch."""
        integers, scales = quantise(weight)
        peaks = self.op("ReduceMax", self.op("Abs", value), axes=[-1])
        peaks = self.op("Max", peaks, np.float32(1e-12))
        step, zero = np.float32(1 / 127), np.uint8(128)
        rows = self.op("QuantizeLinear", self.op("Div", value, peaks), step, zero)
        product = self.op("MatMulIntegerToFloat", rows, integers.T, step, scales, zero)
        return self.op("Add", self.op("Mul", product, peaks), bias)

    def save(self, outputs: Mapping[str, str]) -> None:
        for name, value in outputs.items():
            self._graph.node.append(helper.make_node("Identity", [value], [name]))
            self._graph.output.append(
                helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None)
            )
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        onnx.save(helper.make_model(self._graph, opset_imports=opsets, ir_version=9), self._path)

    def _constant(self, value: Any) -> str:
        array = np.asarray(value)
        name = f"constant_{next(self._serial)}"
        if array.nbytes <= _INLINE_BYTES:
            self._graph.initializer.append(numpy_helper.from_array(array, name))
            return name
        with self._data_path.open("ab") as data:
            # Page-aligned, so that onnxruntime can map each weight and drop it once repacked.
            data.write(bytes(-data.tell() % mmap.PAGESIZE))
            place = {"location": self._data_path.name, "offset": data.tell()}
            data.write(array.tobytes())
        tensor = self._graph.initializer.add(
            name=name,
            dims=array.shape,
            data_type=helper.np_dtype_to_tensor_dtype(array.dtype),
            data_location=onnx.TensorProto.EXTERNAL,
        )
        for key, entry in (place | {"length": array.nbytes}).items():
            tensor.external_data.add(key=key, value=str(entry))
        return name
