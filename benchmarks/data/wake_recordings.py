"""The audio that wake engines are measured on. It is the same on every run."""

import zlib
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from benchmarks.data.wake_phrases import MORE_PHRASES, NEAR_SOUNDING
from harness import corpus, mixing, paths, synthesis
from wyoming_eveflow.audio import SAMPLE_RATE, read_file

CONDITIONS = ("clean", "noise", "echo")
MIN_CLIPS = 50
SNR_DB = 10
# Constants are chosen on the first half of the recordings, and reported on the second.
TUNING, HELD_OUT = 0, 1
VOICES = {TUNING: ("en_US-kristin-medium", "en_US-norman-medium"), HELD_OUT: synthesis.VOICES}
_SOUNDS_IN_A_RECORDING = 105


@dataclass(frozen=True)
class Recording:
    name: str
    #: "clean", "noise" or "echo" for a real clip of the phrase, "piper" for a synthetic one,
    #: "near" for something that only sounds like it, and "other" for speech with no phrase.
    kind: str
    #: What to listen for.
    phrases: tuple[str, ...]
    load: Callable[[], np.ndarray]
    seconds: float = 0


@cache
def wake_clips(half):
    """Each phrase that has enough recordings, with them."""
    by_phrase = defaultdict(list)
    for clip in corpus.clips("wake"):
        by_phrase[clip.text].append(clip)
    return {text: _half(all_, half) for text, all_ in by_phrase.items() if len(all_) >= MIN_CLIPS}


def _half(items, half):
    # Unshuffled, because one speaker's clips tend to be neighbours.
    middle = len(items) // 2
    return (items[:middle], items[middle:])[half]


@cache
def _noises():
    return [clip.samples[: 30 * SAMPLE_RATE] for clip in corpus.clips("noise")]


@cache
def _rooms():
    return [read_file(path) for path in sorted(paths.TEST_DATA.glob("speech/rooms/*.wav"))]


def staged(samples, condition, key):
    """A clip with 0.5 to 1 s before it and 1 s after."""
    random = np.random.default_rng(zlib.crc32(key.encode()))
    before = random.uniform(0.5, 1)
    audio = mixing.pad(samples, before, 1)
    if condition == "noise":
        noise = _noises()[random.integers(len(_noises()))]
        audio = mixing.add_noise(audio, np.roll(noise, random.integers(len(noise))), SNR_DB)
    elif condition == "echo":
        room = _rooms()[random.integers(len(_rooms()))]
        size = 1 << (len(audio) + len(room)).bit_length()
        wet = np.fft.irfft(np.fft.rfft(audio, size) * np.fft.rfft(room, size))[: len(audio)]
        audio = wet * np.abs(audio).max() / np.abs(wet).max()
    return audio.astype(np.float32)


def real_phrases(half):
    def load(clip, condition):
        return staged(clip.samples, condition, f"{clip.text}/{clip.path.name}")

    return [
        Recording(f"{text}/{clip.path.name}/{kind}", kind, (text,), partial(load, clip, kind))
        for text, clips in wake_clips(half).items()
        for clip in clips
        for kind in CONDITIONS
    ]


def synthetic_speech(half):
    def load(said, voice):
        return staged(synthesis.speak(f"{said}.", voice), "clean", said + voice)

    texts = [("piper", phrase, phrase) for phrase in MORE_PHRASES]
    texts += [("near", phrase, said) for phrase, near in NEAR_SOUNDING.items() for said in near]
    return [
        Recording(f"{phrase}/{said}/{voice}", kind, (phrase,), partial(load, said, voice))
        for voice in VOICES[half]
        for kind, phrase, said in texts
    ]


def other_speech(half):
    """A long recording of each LibriSpeech reader, and some of sounds that woke another engine."""
    readers = defaultdict(list)
    for clip in corpus.clips("librispeech"):
        readers[f"librispeech/{clip.path.parent.name}"].append(clip)
    sounds = defaultdict(list)
    for index, clip in enumerate(corpus.clips("not-wake")):
        sounds[f"not-wake/{index // _SOUNDS_IN_A_RECORDING}"].append(clip)
    return [
        Recording(
            name,
            "other",
            (*wake_clips(half), *MORE_PHRASES),
            partial(_joined, clips),
            sum(clip.seconds for clip in clips),
        )
        for group in (readers, sounds)
        for name, clips in _half(list(group.items()), half)
    ]


def recordings(half):
    return real_phrases(half) + synthetic_speech(half) + other_speech(half)


def _joined(clips):
    return np.concatenate([clip.samples for clip in clips])


def phrase_end(samples):
    """In a clean clip, the sample at which the loudest stretch of sound ends."""
    steps = np.diff(samples)[: (len(samples) - 1) // 160 * 160].reshape(-1, 160)
    levels = 10 * np.log10(np.square(steps).mean(axis=1) + 1e-12)
    background = np.percentile(levels[levels > -110], 10)
    loud = np.flatnonzero(levels > max(levels.max() - 30, min(background + 10, levels.max() - 10)))
    stretches = np.split(loud, np.flatnonzero(np.diff(loud) > 25) + 1)
    return int(max(stretches, key=lambda steps: (10 ** (levels[steps] / 20)).sum())[-1] + 1) * 160
