"""Fits a network that writes phonemes, and saves it in 8 bits. It needs torch."""

import tempfile
import time
from pathlib import Path

import numpy as np
import torch
from onnxruntime.quantization import quantize_dynamic

from wyoming_eveflow.wake.phonemes.pronouncer import PHONEMES


def batches(lengths, size, random):
    """Lists of indexes, each of examples of one length, so that nothing is padded."""
    order = random.permutation(len(lengths))
    lengths = np.asarray(lengths)[order]
    groups = (order[lengths == length] for length in np.unique(lengths))
    parts = [part for group in groups for part in np.array_split(group, -(-len(group) // size))]
    return [parts[i] for i in random.permutation(len(parts))]


def train(model, inputs_of, lengths, labels, epochs, size, rate, decay):
    """`inputs_of` gives the model's arguments for a batch. Time is the first axis."""
    random = np.random.default_rng(0)
    targets = [torch.tensor([PHONEMES.index(p) for p in label], dtype=int) for label in labels]
    steps = [batches(lengths, size, random) for _ in range(epochs)]
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=decay, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, rate, total_steps=sum(map(len, steps)), pct_start=0.1
    )
    for epoch, own in enumerate(steps):
        began, total = time.monotonic(), 0.0
        for batch in own:
            inputs = inputs_of(batch)
            with torch.autocast("cpu"):
                slots = model(*inputs)
            wanted = [targets[i] for i in batch]
            loss = torch.nn.functional.ctc_loss(
                slots,
                torch.cat(wanted),
                [len(slots)] * len(batch),
                [len(target) for target in wanted],
                reduction="sum",
                zero_infinity=True,
            )
            optimiser.zero_grad()
            (loss / size).backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 10)
            optimiser.step()
            schedule.step()
            total += loss.item() / len(labels)
        print(f"Epoch {epoch}: {total:.2f} nats, {time.monotonic() - began:.0f} s", flush=True)
    model.eval()


def as_slots(logits):
    """From several sets of phonemes in each row, to a row of log-probabilities for each set."""
    sets = logits.float().unflatten(2, (-1, len(PHONEMES)))
    return sets.transpose(1, 2).flatten(0, 1).log_softmax(2)


def save(model, inputs, path):
    """The first of the named `inputs` may have any length."""
    with tempfile.TemporaryDirectory() as folder:
        whole, names = Path(folder, "float.onnx"), list(inputs)
        torch.onnx.export(
            model,
            tuple(inputs.values()),
            whole,
            input_names=names,
            output_names=["slots"],
            dynamic_axes={names[0]: {0: "time"}},
            dynamo=False,
        )
        # 7 bits, which can't saturate on a processor without VNNI.
        kinds = ["MatMul", "LSTM"]
        quantize_dynamic(whole, path, kinds, per_channel=True, reduce_range=True)
