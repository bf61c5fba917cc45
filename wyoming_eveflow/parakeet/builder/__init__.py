"""Builds int8 ONNX graphs from Parakeet's float weights.

A change to the graphs needs a new `BUILD_VERSION`, on which every installation downloads the
weights again. A test of their fingerprint guards that.
"""

import json
from pathlib import Path

from .checkpoint import Checkpoint
from .encoder import build_encoder
from .predictor import build_joint, build_predictor


def build_graphs(weights: Path, config_path: Path, folder: Path) -> None:
    config = json.loads(config_path.read_bytes())
    checkpoint = Checkpoint(weights)
    size = config["decoder_hidden_size"]
    build_encoder(checkpoint, config["encoder_config"], folder / "encoder.onnx")
    build_predictor(checkpoint, config["num_decoder_layers"], size, folder / "predictor.onnx")
    build_joint(checkpoint, size, folder / "joint.onnx")
