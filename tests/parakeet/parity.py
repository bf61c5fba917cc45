"""Our front end and built graphs beside transformers' float Parakeet. script/parity runs it."""

import argparse
import sys
from pathlib import Path

import numpy as np

from harness.paths import CACHE
from wyoming_eveflow.audio import SAMPLE_RATE, read_file
from wyoming_eveflow.parakeet.features import log_mel
from wyoming_eveflow.parakeet.install.store import DEFAULT_MODEL, DEFAULT_REVISION, load_parakeet
from wyoming_eveflow.parakeet.install.verification import CLIP
from wyoming_eveflow.runtime import Cancellation, Runtime

EXPECTED = Path(__file__).with_name("reference.npz")
FEATURE_TOLERANCE = 5e-3
# 8-bit arithmetic leaves 0.99 or so. A misplaced weight leaves far less.
LEAST_LIKENESS = 0.97


def likeness(ours, reference):
    return float(np.corrcoef(np.ravel(ours), np.ravel(reference))[0, 1])


def compare(model, samples, reference):
    """The largest error in the features, and each graph's correlation with the reference."""
    features = log_mel(samples, reference["features"].shape[1])
    predictions = [model.start]
    for token in reference["tokens"]:
        predictions += model.predict(predictions[-1:], [token])
    frames = reference["frames"].astype(np.float32)
    logits = model.join(frames[[len(frames) // 2] * len(predictions)], predictions)
    return float(np.abs(features - reference["features"]).max()), {
        "encoder": likeness(model.encode(samples, Cancellation()), frames),
        "predictor and joint": likeness(logits[:, ::16], reference["logits"]),
    }


def reference_outputs(paths):
    import torch
    from transformers import AutoFeatureExtractor, ParakeetForTDT

    torch.set_grad_enabled(False)
    extractor = AutoFeatureExtractor.from_pretrained(DEFAULT_MODEL, revision=DEFAULT_REVISION)
    model = ParakeetForTDT.from_pretrained(DEFAULT_MODEL, revision=DEFAULT_REVISION).eval()
    blank = model.config.blank_token_id
    tokens = np.random.default_rng(0).integers(blank, size=4)
    hidden, _ = model.decoder.lstm(model.decoder.embedding(torch.tensor([[blank, *tokens]])))
    predictions = model.decoder.decoder_projector(hidden)[0]
    for path in paths:
        inputs = extractor(read_file(path), sampling_rate=SAMPLE_RATE, return_tensors="pt")
        features = inputs.input_features[:, : int(inputs.attention_mask.sum())]
        frames = model.encoder_projector(model.encoder(features).last_hidden_state)[0]
        logits = model.joint.head(torch.relu(frames[len(frames) // 2] + predictions))
        outputs = {"features": features[0], "frames": frames, "logits": logits[:, ::16]}
        yield {"tokens": tokens} | {name: value.half().numpy() for name, value in outputs.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, help="audio files of at most 25 s")
    parser.add_argument("--save", action="store_true", help="rewrite the tests' expected outputs")
    arguments = parser.parse_args()
    model = load_parakeet(DEFAULT_MODEL, CACHE, Runtime())
    paths = [CLIP, *arguments.paths]
    agree = True
    for path, reference in zip(paths, reference_outputs(paths), strict=True):
        if arguments.save and path == CLIP:
            np.savez_compressed(EXPECTED, **reference)
        error, graphs = compare(model, read_file(path), reference)
        agree &= error <= FEATURE_TOLERANCE and min(graphs.values()) >= LEAST_LIKENESS
        report = ", ".join(f"{name} {value:.4f}" for name, value in graphs.items())
        print(f"{path.name}: features within {error:.4f}; correlation: {report}")
    sys.exit(0 if agree else "They differ")


if __name__ == "__main__":
    main()
