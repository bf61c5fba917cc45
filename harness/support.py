"""Speech and models for tests and benchmarks."""

import csv
import hashlib
import os
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import jiwer
import numpy as np
import platformdirs
import soundfile
import soxr
from huggingface_hub import hf_hub_download

from wyoming_eveflow.audio import SAMPLE_RATE, read_file

# Built models and synthesised speech, kept between runs.
CACHE = Path(
    os.environ.get("EVEFLOW_TEST_CACHE") or platformdirs.user_cache_dir("wyoming-eveflow-tests")
)
# Recordings in `speech/`, a folder and a manifest.tsv for each set. Optional for tests.
TEST_DATA = Path(folder) if (folder := os.environ.get("EVEFLOW_TEST_DATA")) else None
VOICES = ("en_US-ljspeech-medium", "en_US-john-medium", "en_GB-cori-high")


@dataclass(frozen=True)
class Clip:
    path: Path
    text: str
    seconds: float
    row: dict

    @property
    def samples(self):
        return read_file(self.path)


def clips(name):
    """A set of recordings, or none when there is no test data."""
    if TEST_DATA is None:
        return []
    folder = TEST_DATA / "speech" / name
    with (folder / "manifest.tsv").open(encoding="utf-8") as manifest:
        rows = csv.DictReader(manifest, delimiter="\t", quoting=csv.QUOTE_NONE)
        return [Clip(folder / row["path"], row["text"], float(row["seconds"]), row) for row in rows]


@cache
def _piper(voice):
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
        chunks = list(_piper(voice).synthesize(text, config))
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


def silence(seconds):
    return np.zeros(round(seconds * SAMPLE_RATE), np.float32)


def pad(samples, before, after):
    return np.concatenate([silence(before), samples, silence(after)])


def hiss(seconds, dbfs=-60, seed=0):
    """White noise, as a microphone gives in a quiet room."""
    noise = np.random.default_rng(seed).standard_normal(round(seconds * SAMPLE_RATE))
    return (noise * 10 ** (dbfs / 20)).astype(np.float32)


def loudest_frame(samples):
    """The RMS of the loudest 512 samples."""
    frames = samples[: len(samples) // 512 * 512].reshape(-1, 512)
    return float(np.sqrt((frames**2).mean(axis=1).max()))


def at_level(samples, dbfs):
    return samples * np.float32(10 ** (dbfs / 20) / loudest_frame(samples))


def add_noise(samples, noise, snr_db):
    """Mix so that the speech's loudest frame is `snr_db` above the noise's."""
    noise = np.resize(noise, len(samples))
    gain = loudest_frame(samples) / max(loudest_frame(noise), 1e-9) / 10 ** (snr_db / 20)
    mixed = samples + np.float32(gain) * noise
    return mixed / max(1.0, float(np.abs(mixed).max()))


def words(text):
    """Text without case and punctuation, with titles spelled as LibriSpeech does."""
    titles = {"mr": "mister", "mrs": "missus", "dr": "doctor", "st": "saint"}
    return " ".join(titles.get(word, word) for word in re.findall(r"\w+(?:'\w+)*", text.lower()))


def word_error_rate(references, transcripts):
    return jiwer.wer([words(text) for text in references], [words(text) for text in transcripts])


def new_data_dir(path):
    """An empty data folder that shares the cache's models, so that they are built only once."""
    (CACHE / "models").mkdir(parents=True, exist_ok=True)
    path.mkdir(parents=True, exist_ok=True)
    (path / "models").symlink_to(CACHE / "models")
    return path
