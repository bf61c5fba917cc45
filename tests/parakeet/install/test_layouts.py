from pathlib import Path

import pytest

from wyoming_eveflow.errors import ModelError
from wyoming_eveflow.parakeet.install.layouts import find_layout


def layout_of(names):
    return find_layout("mine", map(Path, names.split()))


def chosen(names):
    return {role: str(path) for role, path in layout_of(names).files.items()}


def test_prefers_int8_and_takes_the_folders_preprocessor():
    assert chosen(
        "encoder-model.onnx encoder-model.onnx.data encoder-model.int8.onnx nemo128.onnx "
        "decoder_joint-model.onnx decoder_joint-model.int8.onnx vocab.txt config.json"
    ) == {
        "encoder": "encoder-model.int8.onnx",
        "decoder": "decoder_joint-model.int8.onnx",
        "preprocessor": "nemo128.onnx",
        "pieces": "vocab.txt",
    }


def test_a_float_graph_brings_its_weights():
    layout = layout_of("encoder.onnx encoder.weights decoder.onnx joiner.onnx tokens.txt")
    assert (layout.kind, layout.weights) == ("sherpa", (Path("encoder.weights"),))


def test_finds_files_at_any_depth_and_ignores_macos_notes():
    assert chosen(
        "__MACOSX/a/._encoder.int8.onnx a/b/._encoder.int8.onnx a/b/encoder.onnx "
        "a/b/decoder_joint.onnx ._tokenizer.model a/tokenizer.model"
    ) == {
        "encoder": "a/b/encoder.onnx",
        "decoder": "a/b/decoder_joint.onnx",
        "pieces": "a/tokenizer.model",
    }


def test_two_models_in_one_folder_are_not_mixed():
    files = chosen(
        "a/encoder.onnx a/decoder_joint.int8.onnx a/vocab.txt "
        "b/encoder.int8.onnx b/decoder.onnx b/joiner.onnx b/tokens.txt"
    )
    assert {Path(path).parent.name for path in files.values()} == {"b"}


@pytest.mark.parametrize(
    ("names", "missing"),
    [
        ("README.md", "model.safetensors or encoder"),
        ("model.safetensors tokenizer.json", "config.json"),
        ("model.safetensors config.json", "tokenizer.json"),
        ("encoder.onnx tokens.txt", "decoder"),
        ("encoder.onnx decoder.onnx tokens.txt", "joiner"),
    ],
)
def test_names_what_is_missing(names, missing):
    with pytest.raises(ModelError, match=f"mine has no .*{missing}"):
        layout_of(names)
