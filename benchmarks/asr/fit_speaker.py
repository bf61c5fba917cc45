"""Fits the model that finds the speaker, and writes wyoming_eveflow/asr/speaker.onnx.

python -m benchmarks.asr.fit_speaker [--scenes 8000] [--epochs 20]

It needs torch, which nothing else in the benchmarks does. Only the fitting half of each set of
recordings is used.
"""

import argparse
import hashlib
import inspect
import pickle

import numpy as np
import torch

from benchmarks.data import speaker_scenes
from harness.paths import CACHE
from wyoming_eveflow.asr import frame_features as columns
from wyoming_eveflow.asr.speaker import MODEL_FILE

WIDTH, VOICE_WIDTH = 32, 12
BATCH = 32
SHARD = 500


class SpeakerModel(torch.nn.Module):
    """For each frame so far: is it inside the speaker's part, and does it hold any speech?"""

    def __init__(self):
        super().__init__()
        self.mix = torch.nn.Linear(columns.COLUMNS + 1, WIDTH)
        self.nearby = torch.nn.LSTM(WIDTH, WIDTH, bidirectional=True)
        self.prominence = torch.nn.Linear(2 * WIDTH, 1)
        self.voice = torch.nn.Linear(3 * WIDTH, VOICE_WIDTH)
        self.context = torch.nn.LSTM(2 * (WIDTH + VOICE_WIDTH), WIDTH, bidirectional=True)
        self.decide = torch.nn.Linear(2 * WIDTH, 2)

    def forward(self, features):
        # Levels count only against each other, since a satellite's gain is unknown.
        level, bands = features[..., :1], features[..., 1 : columns.LEVELS.stop]
        chance = features[..., columns.SPEECH_CHANCE :]
        voiced = level - 30 * (1 - chance)
        below_speech = (level - voiced.amax(0, keepdim=True)).clamp(-60, 30)
        periodicity = features[..., columns.PERIODICITY, None]
        signs = (
            below_speech / 15 + 1,
            (level - level.amax(0, keepdim=True)).clamp(min=-24) / 6 + 2,
            (bands - level).clamp(min=-60) / 15 + 1.5,
            features[..., columns.FALL, None] * 2,
            (features[..., columns.PITCH, None] - 5.7) * periodicity * 4,
            periodicity * 4 - 1,
            chance * 2 - 1,
        )
        mixed = self.mix(torch.cat(signs, -1))
        nearby = self.nearby(mixed)[0]
        # Each frame's voice is compared with the most prominent one, however long ago that spoke.
        voice = self.voice(torch.cat([mixed, nearby], -1))
        shares = (self.prominence(nearby) * 4 + below_speech / 4).softmax(0)
        difference = voice - (shares * voice).sum(0, keepdim=True)
        return self.decide(self.context(torch.cat([nearby, difference, difference.abs()], -1))[0])


def scenes(count, half):
    """They take longer to make than the fit does, so they are kept between runs."""
    source = inspect.getsource(speaker_scenes) + inspect.getsource(columns)
    folder = CACHE / "speaker-scenes" / hashlib.sha256(source.encode()).hexdigest()[:12]
    folder.mkdir(parents=True, exist_ok=True)
    for first in range(0, count, SHARD):
        if not (path := folder / f"{half}-{first}.pickle").exists():
            made = [speaker_scenes.scene(seed, half) for seed in range(first, first + SHARD)]
            path.write_bytes(pickle.dumps(made))
        yield from pickle.loads(path.read_bytes())


def batches(all_scenes, random):
    """Each scene is cut short as a live request is, most often soon after the last word."""
    longest = len(all_scenes[0].features)

    def cut(scene):
        if scene.speaker.any() and random.random() < 0.45:
            return min(longest, np.flatnonzero(scene.speaker)[-1] + random.integers(1, 35))
        return min(longest, random.integers(12, 1.15 * longest))

    lengths = np.array([cut(scene) for scene in all_scenes])
    groups = np.array_split(np.argsort(lengths), len(lengths) // BATCH)
    for index in random.permutation(len(groups)):
        length = lengths[groups[index]].max()
        features, speaker, speech = (
            np.stack([getattr(all_scenes[member], name)[:length] for member in groups[index]], 1)
            for name in ("features", "speaker", "speech")
        )
        inside = (speaker.cumsum(0) > 0) & (speaker[::-1].cumsum(0)[::-1] > 0)
        # Another microphone each time.
        features[..., 1 : columns.LEVELS.stop] += random.normal(
            0, 2, (features.shape[1], columns.BANDS)
        )
        yield torch.tensor(features), torch.tensor(np.stack([inside, speech], -1)).float()


def loss_of(model, features, labels):
    losses = torch.nn.functional.binary_cross_entropy_with_logits(
        model(features), labels, reduction="none"
    )
    return losses.mean((0, 1))


def fit(training, held_out, epochs):
    torch.manual_seed(0)
    random, model = np.random.default_rng(0), SpeakerModel()
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=0.05)
    steps = epochs * (len(training) // BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 8e-3, steps, pct_start=0.1)
    for epoch in range(epochs):
        losses = []
        for batch in batches(training, random):
            optimiser.zero_grad()
            losses.append((loss := loss_of(model, *batch)).detach())
            (loss[0] + loss[1] / 2).backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 0.5)
            optimiser.step()
            schedule.step()
        with torch.no_grad():
            unseen = [loss_of(model, *each) for each in batches(held_out, np.random.default_rng(0))]
        print(epoch, "loss", np.mean(losses, 0), "on unseen voices", np.mean(unseen, 0), flush=True)
    return model


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scenes", type=int, default=8000)
    parser.add_argument("--epochs", type=int, default=20)
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    training, held_out = list(scenes(arguments.scenes, "fit")), list(scenes(SHARD, "report"))
    torch.onnx.export(
        fit(training, held_out, arguments.epochs).eval(),
        (torch.tensor(training[0].features[:, None]),),
        MODEL_FILE,
        input_names=["features"],
        output_names=["logits"],
        dynamic_axes={"features": {0: "frames"}, "logits": {0: "frames"}},
        opset_version=17,
        dynamo=False,
    )


if __name__ == "__main__":
    main()
