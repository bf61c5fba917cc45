"""Which of a folder's or a repository's files make up a Parakeet model."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ...errors import ModelError
from ...token_list import FILE_NAMES


@dataclass(frozen=True)
class Layout:
    """A model's files: a relative path for each role, and the graphs' external `weights`."""

    kind: Literal["checkpoint", "combined", "sherpa"]
    files: dict[str, Path]
    weights: tuple[Path, ...] = ()


def list_folder(folder: Path) -> list[Path]:
    return [path.relative_to(folder) for path in folder.rglob("*") if path.is_file()]


def find_layout(name: str, paths: Iterable[Path]) -> Layout:
    # Hidden files are never a model's: `._*` are macOS's notes on the real ones.
    visible = [path for path in paths if not any(part.startswith(".") for part in path.parts)]

    def find(*patterns: str, beside: Path | None = None) -> Path | None:
        matches = [path for pattern in patterns for path in sorted(visible) if path.match(pattern)]
        return min(
            matches,
            key=lambda path: (
                beside is not None and path.parent != beside.parent,
                "int8" not in path.name,
                "fp16" in path.name,
            ),
            default=None,
        )

    def require(*patterns: str, beside: Path) -> Path:
        if (path := find(*patterns, beside=beside)) is None:
            raise ModelError(f"The speech model {name} has no {' or '.join(patterns)}")
        return path

    if weights := find("*.safetensors"):
        config = require("config.json", beside=weights)
        pieces = require(*FILE_NAMES, beside=weights)
        return Layout("checkpoint", {"weights": weights, "config": config, "pieces": pieces})

    if (encoder := find("*encoder*.onnx")) is None:
        raise ModelError(f"The speech model {name} has no model.safetensors or encoder*.onnx")
    files = {"encoder": encoder, "pieces": require(*FILE_NAMES, beside=encoder)}
    if preprocessor := find("nemo*.onnx", "*preprocessor*.onnx", beside=encoder):
        files["preprocessor"] = preprocessor
    decoder = files["decoder"] = require("*decoder_joint*.onnx", "*decoder*.onnx", beside=encoder)
    combined = "decoder_joint" in decoder.name
    if not combined:
        files["joiner"] = require("*joiner*.onnx", beside=encoder)
    data = {
        graph.with_suffix(suffix)
        for graph in files.values()
        for suffix in (".onnx.data", ".onnx_data", ".weights", ".data")
    }
    return Layout("combined" if combined else "sherpa", files, tuple(data.intersection(visible)))
