"""A few words at a time in a living room, from which the phoneme models learn.

They use the "fit" half of the readers, voices and noises, less the clips and names that the
decision is fitted on: that must see how the phoneme models do on speech that is new to them.
"""

import subprocess
import tempfile
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soxr
import wordfreq

from benchmarks.data import wake_phrases, wake_recordings, wake_speech
from benchmarks.wake.result_cache import stored
from harness import mixing, rooms, synthesis
from wyoming_eveflow.audio import SAMPLE_RATE, read_file

_VOICES = ("en_US-kristin-medium", "en_US-norman-medium", "en_US-bryce-medium")
_ESPEAK_VOICES = ("m1", "m2", "m3", "m4", "m7", "f1", "f2", "f3", "f4", "klatt")
_OTHER_LANGUAGES = ("es", "de", "fr", "it", "nl", "pt", "pl", "ru", "sv", "cs")
_READ_SHARE = 0.62
_GREETINGS = ("hey", "hey", "okay", "hi", "hello", *[""] * 5)
# A share, a background, the range of its level in dB, and whether Speex follows.
_ROOMS = (
    (0.20, "quiet", 25, 55, False),
    (0.20, "kitchen", 4, 16, False),
    (0.12, "noise", 3, 16, False),
    (0.04, "music", 6, 18, False),
    (0.03, "babble", 8, 18, False),
    (0.27, "television", 8, 19, False),
    (0.10, "kitchen", 12, 25, True),
    (0.04, "noise", 12, 25, True),
)


class Saying(NamedTuple):
    text: str
    language: str
    samples: np.ndarray


class Scene(NamedTuple):
    text: str
    language: str
    audio: np.ndarray
    #: Where a spotter might have put the span, and decided on it.
    start: int
    at: int


@cache
def _read():
    random, sayings = np.random.default_rng(0), []
    for reader in rooms.readers("fit"):
        taken = wake_speech.clips_for_pairs(reader, wake_speech.FIT_PAIR_CLIPS)
        for clip in (clip for clip in reader if clip.seconds < 20 and clip not in taken):
            samples = clip.samples
            for runs in wake_speech.word_runs(clip, 5, depth=15):
                if runs := [run for run in runs if 0.35 <= run.seconds <= 1.7]:
                    run = runs[random.integers(len(runs))]
                    cut = wake_speech.cut(samples, run.start, run.end).astype(np.float16)
                    sayings.append(Saying(run.text, "en", cut))
    return sayings


@cache
def _words(language):
    phrases = (
        *wake_phrases.RECORDED["report"],
        *wake_phrases.RECORDED["fit"],
        *wake_phrases.SYNTHETIC_REPORTED,
        *wake_phrases.MORE_PHRASES,
        *wake_phrases.FIT_NAMES,
        *wake_phrases.SPANISH,
    )
    taken = {word.lower() for phrase in phrases for word in phrase.split()}
    listed = wordfreq.top_n_list(language, 40_000 if language == "en" else 5000)
    return [word for word in listed if word.isalpha() and len(word) > 2 and word not in taken]


def _synthetic(number, language):
    """Piper's voices are English, but can be given any language's phonemes."""
    random = np.random.default_rng([1, number, language == "en"])
    greeting = random.choice(_GREETINGS) if language == "en" else ""
    words = [
        _words(language)[i] for i in random.integers(len(_words(language)), size=2 - bool(greeting))
    ]
    text = " ".join([greeting, *words[: random.integers(1, 4)]]).strip()
    said = text.replace(" ", ", ", int(random.random() < 0.2)) + random.choice(list("..!?"))
    speak = _espeak if language != "en" and random.random() < 0.5 else _piper
    samples = stored("sayings", (said, language, number), partial(speak, said, language, random))
    return Saying(text, language, samples)


def _piper(text, language, random):
    from piper import SynthesisConfig

    voice = synthesis.piper_voice(random.choice(_VOICES))
    own = voice.config.espeak_voice
    voice.config.espeak_voice = own if language == "en" else language
    chunks = list(voice.synthesize(text, SynthesisConfig(length_scale=random.uniform(0.9, 1.35))))
    voice.config.espeak_voice = own
    audio = np.concatenate([chunk.audio_float_array for chunk in chunks]) / 2
    return soxr.resample(audio, chunks[0].sample_rate, SAMPLE_RATE).astype(np.float16)


def _espeak(text, language, random):
    voice, pace = f"{language}+{random.choice(_ESPEAK_VOICES)}", str(random.integers(130, 185))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "speech.wav")
        subprocess.run(["espeak-ng", "-z", "-v", voice, "-s", pace, "-w", path, text], check=True)
        return read_file(path).astype(np.float16)


def _saying(random):
    kind = random.random()
    if kind < _READ_SHARE:
        return _read()[random.integers(len(_read()))]
    if kind < 0.86:
        return _synthetic(int(random.integers(2500)), "en")
    number = int(random.integers(1600))
    return _synthetic(number, _OTHER_LANGUAGES[number % len(_OTHER_LANGUAGES)])


def is_read(number):
    """Whether a person speaks in the scene."""
    return np.random.default_rng([0, number]).random() < _READ_SHARE


def scene(number):
    """With another voice and microphone, in a random room."""
    random = np.random.default_rng([0, number])
    text, language, samples = _saying(random)
    rate = round(random.uniform(0.85, 1.22), 2) * SAMPLE_RATE
    samples = soxr.resample(samples.astype(np.float32), SAMPLE_RATE, rate)
    samples = wake_recordings.equalised(samples, random.normal(0, 5, 6))
    if random.random() < 0.1:
        samples = soxr.resample(soxr.resample(samples, SAMPLE_RATE, 8000), 8000, SAMPLE_RATE)
    seconds = len(samples) / SAMPLE_RATE
    if random.random() < 0.4:
        samples = rooms.echo(mixing.pad(samples, 0, 0.25), random.choice(rooms.ECHOES))
    samples = mixing.at_level(samples, random.uniform(-35, -18))
    _, background, low, high, speex = _ROOMS[random.choice(len(_ROOMS), p=[r[0] for r in _ROOMS])]
    level, seed, settling = random.uniform(low, high), int(random.integers(2**31)), 2 * speex
    audio = rooms.in_room(samples, background, level, seed, "fit", 1.3 + settling, after=1)
    audio = (rooms.speex(audio) if speex else audio)[settling * SAMPLE_RATE :]
    # Now and then a span takes in some of the room.
    early, late = random.uniform(0, 0.5, 2) * (random.random(2) < 0.15)
    start = 1.3 + random.uniform(-0.1, 0.15) - early
    at = 1.3 + seconds + random.uniform(0.1, 0.35) + late
    return Scene(text, language, audio, round(start * SAMPLE_RATE), round(at * SAMPLE_RATE))
