"""Parakeet's float weights, in the layout that transformers saves."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from safetensors import safe_open

from ..transducer import Floats


@dataclass(frozen=True)
class Checkpoint:
    """A file of weights. `checkpoint / "encoder"` is a module, and `module["bias"]` a tensor."""

    path: Path
    prefix: str = ""

    def __truediv__(self, module: str) -> "Checkpoint":
        return replace(self, prefix=f"{self.prefix}{module}.")

    def __getitem__(self, name: str) -> Floats:
        # Opened for each tensor: a lasting mapping would hold all 2.5 GB in memory.
        with safe_open(self.path, "np") as tensors:
            return np.asarray(tensors.get_tensor(self.prefix + name), np.float32)

    def affine(self) -> tuple[Floats, Floats]:
        """The module's weight and bias. Some models leave the bias out."""
        weight = self["weight"]
        with safe_open(self.path, "np") as tensors:
            names = tensors.keys()
        has_bias = f"{self.prefix}bias" in names
        return weight, self["bias"] if has_bias else np.zeros(len(weight), np.float32)
