"""Synthetic commands for choosing the search's settings. No figure is reported on them."""

import csv
import hashlib
import io
import random
import subprocess
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import numpy as np
import onnxruntime
import soundfile
import soxr
from huggingface_hub import hf_hub_download
from piper import PiperVoice, SynthesisConfig

from harness import paths, synthesis
from wyoming_eveflow.audio import SAMPLE_RATE, read_file
from wyoming_eveflow.runtime import Runtime

TEMPLATES = (
    "Turn on the {}.",
    "Turn off the {}.",
    "Turn the {} on.",
    "Turn the {} off.",
    "Switch off {}.",
    "Is the {} off?",
    "Is the {} still on?",
    "Set the {} to twenty percent.",
    "Set {} to fifteen.",
    "Dim the {} a little.",
    "Start the {}.",
    "Please stop the {} now.",
    "What is the state of the {}?",
    "Make the {} blue.",
    "Toggle the {} in the kitchen.",
    "{} off.",
)
# Piper's last voice is slow to run. Flite's are plainer, and guess pronunciations differently.
VOICE_SHARES = {
    **dict(zip(synthesis.VOICES, (6, 6, 1), strict=True)),
    **dict.fromkeys(("slt", "rms", "awb", "kal16"), 2),
}


@dataclass(frozen=True)
class Command:
    """`name` was said if `said`. Otherwise it is listed, and something close to it was said."""

    text: str
    name: str
    said: bool
    take: int
    #: The words that were said for the device.
    phrase: str = field(repr=False)

    @property
    def samples(self):
        key = hashlib.sha256(repr(self).encode()).hexdigest()[:24]
        path = paths.CACHE / "speech" / f"{key}.flac"
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            soundfile.write(path, _speak(self.text, random.Random(key)), SAMPLE_RATE)
        return read_file(path)


def tuning_names():
    """Each name, with something that sounds close to it or an empty string."""
    with Path(__file__).with_name("names_tuning.tsv").open(encoding="utf-8") as table:
        return {row["name"]: row["near_miss"] for row in csv.DictReader(table, delimiter="\t")}


def tuning_commands(ordinary_names):
    choose = random.Random(0).choice
    commands = []
    for take in range(3):
        for name, near_miss in tuning_names().items():
            words = "".join(c for c in name.replace("_", " ") if c not in "🎄()")
            commands.append(Command(choose(TEMPLATES).format(words), name, True, take, words))
            if near_miss and take < 2:
                commands.append(
                    Command(choose(TEMPLATES).format(near_miss), name, False, take, near_miss)
                )
        if take == 0:
            commands += [
                Command(choose(TEMPLATES).format(n), "", False, 0, n) for n in ordinary_names
            ]
    return commands


def _speak(text, chance):
    """Played faster or slower, so that a few voices become many."""
    [voice] = chance.choices(list(VOICE_SHARES), list(VOICE_SHARES.values()))
    pitch = chance.uniform(0.88, 1.14)
    synthesise = _piper if voice in synthesis.VOICES else _flite
    audio, rate = synthesise(text, voice, pitch * chance.uniform(0.88, 1.12))
    return soxr.resample(audio / 2, rate * pitch, SAMPLE_RATE)


def _piper(text, name, length):
    chunks = list(_voice(name).synthesize(text, SynthesisConfig(length_scale=length)))
    return np.concatenate([chunk.audio_float_array for chunk in chunks]), chunks[0].sample_rate


def _flite(text, name, length):
    plain = text.replace("é", "e")
    command = ["flite", "-voice", name, "--setf", f"duration_stretch={length}", "-t", plain]
    wav = subprocess.run([*command, "-o", "/dev/stdout"], capture_output=True, check=True).stdout
    return soundfile.read(io.BytesIO(wav), dtype="float32")


@cache
def _voice(name):
    locale, speaker, quality = name.split("-")
    path = f"{locale[:2]}/{locale}/{speaker}/{quality}/{name}.onnx"
    model = hf_hub_download("rhasspy/piper-voices", path)
    onnxruntime.set_seed(0)
    voice = PiperVoice.load(model, hf_hub_download("rhasspy/piper-voices", f"{path}.json"))
    voice.session = Runtime(threads=1).open(Path(model))
    return voice
