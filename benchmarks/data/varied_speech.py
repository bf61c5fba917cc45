"""Synthetic speech at many pitches and paces, so that a few voices become many."""

import hashlib
import io
import random
import subprocess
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

_FLITE_VOICES = ("slt", "rms", "awb", "kal16")
_LJSPEECH, _JOHN, _CORI = synthesis.VOICES
# Repeated by their shares. Cori is slow to run. Flite's voices are plainer, and guess
# pronunciations differently.
FIT_VOICES = (*(_LJSPEECH, _JOHN) * 6, _CORI, *_FLITE_VOICES * 2)
REPORT_VOICES = ("en_US-kristin-medium", "en_US-norman-medium", "en_US-bryce-medium")


def varied_speech(text, voice, take=0):
    """One take, which is kept on disk."""
    key = hashlib.sha256(repr((text, voice, take)).encode()).hexdigest()[:24]
    path = paths.CACHE / "speech" / f"{key}.flac"
    if not path.exists():
        chance = random.Random(key)
        pitch = chance.uniform(0.88, 1.14)
        synthesise = _flite if voice in _FLITE_VOICES else _piper
        audio, rate = synthesise(text, voice, pitch * chance.uniform(0.88, 1.12))
        path.parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(path, soxr.resample(audio / 2, rate * pitch, SAMPLE_RATE), SAMPLE_RATE)
    return read_file(path)


def _piper(text, name, length):
    voice = _voice(name)
    config = SynthesisConfig(length_scale=length * voice.config.length_scale)
    chunks = list(voice.synthesize(text, config))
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
