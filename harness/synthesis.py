"""Speech synthesised with Piper."""

import hashlib
import os
from functools import cache

import numpy as np
import soundfile
import soxr
from huggingface_hub import hf_hub_download

from harness.paths import CACHE
from wyoming_eveflow.audio import SAMPLE_RATE, read_file

VOICES = ("en_US-ljspeech-medium", "en_US-john-medium", "en_GB-cori-high")


@cache
def piper_voice(voice):
    from piper import PiperVoice

    locale, speaker, quality = voice.split("-")
    path = f"{locale[:2]}/{locale}/{speaker}/{quality}/{voice}.onnx"
    config = hf_hub_download("rhasspy/piper-voices", f"{path}.json")
    return PiperVoice.load(hf_hub_download("rhasspy/piper-voices", path), config)


def speech_file(text, voice=VOICES[0], speaker=None, pace=1.0):
    """A WAV file of Piper saying the text. With its noise off, Piper says it alike every time."""
    key = hashlib.sha256(repr((text, voice, speaker, pace)).encode()).hexdigest()[:24]
    path = CACHE / "speech" / f"{key}.wav"
    if not path.exists():
        from piper import SynthesisConfig

        config = SynthesisConfig(speaker, length_scale=pace, noise_scale=0, noise_w_scale=0)
        chunks = list(piper_voice(voice).synthesize(text, config))
        audio = np.concatenate([chunk.audio_float_array for chunk in chunks]) / 2
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(f".{os.getpid()}.wav")
        soundfile.write(
            partial, soxr.resample(audio, chunks[0].sample_rate, SAMPLE_RATE), SAMPLE_RATE
        )
        partial.replace(path)
    return path


def speak(text, voice=VOICES[0], speaker=None, pace=1.0):
    return read_file(speech_file(text, voice, speaker, pace))
