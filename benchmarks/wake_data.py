"""The audio that wake engines are measured on. It is the same on every run."""

import zlib
from collections import defaultdict
from functools import cache

import numpy as np

from tests import support
from wyoming_eveflow.audio import SAMPLE_RATE, read_file

CONDITIONS = ("clean", "noise", "echo")
MIN_CLIPS = 50
SNR_DB = 10


@cache
def wake_clips(half=None):
    """Each phrase that has enough recordings, with them. Half 0 is the one for tuning."""
    by_phrase = defaultdict(list)
    for clip in support.clips("wake"):
        by_phrase[clip.text].append(clip)
    return {text: _half(found, half) for text, found in by_phrase.items() if len(found) >= MIN_CLIPS}


def _half(items, half):
    # Unshuffled, because one speaker's clips tend to be neighbours.
    middle = len(items) // 2
    return items if half is None else (items[:middle], items[middle:])[half]


@cache
def _noises():
    return [clip.samples[: 30 * SAMPLE_RATE] for clip in support.clips("noise")]


@cache
def _rooms():
    return [read_file(path) for path in sorted(support.TEST_DATA.glob("speech/rooms/*.wav"))]


def staged(samples, condition, key):
    """A clip with 0.5 to 1 s before it and 1 s after, and where in that it starts."""
    random = np.random.default_rng(zlib.crc32(key.encode()))
    before = random.uniform(0.5, 1)
    audio = support.pad(samples, before, 1)
    if condition == "noise":
        noise = _noises()[random.integers(len(_noises()))]
        audio = support.add_noise(audio, np.roll(noise, random.integers(len(noise))), SNR_DB)
    elif condition == "echo":
        room = _rooms()[random.integers(len(_rooms()))]
        size = 1 << (len(audio) + len(room)).bit_length()
        wet = np.fft.irfft(np.fft.rfft(audio, size) * np.fft.rfft(room, size))[: len(audio)]
        audio = wet * np.abs(audio).max() / np.abs(wet).max()
    return audio.astype(np.float32)


def staged_clip(clip, condition):
    return staged(clip.samples, condition, f"{clip.text}/{clip.path.name}")


def other_speech(half=None):
    """Names and clips of long recordings with no wake phrase: one a LibriSpeech reader, and more."""
    readers = defaultdict(list)
    for clip in support.clips("librispeech"):
        readers[clip.path.parent.name].append(clip)
    sounds = support.clips("not-wake")
    others = {f"not-wake-{part}": sounds[part * 105 : (part + 1) * 105] for part in range(8)}
    return dict(_half(list(readers.items()), half) + _half(list(others.items()), half))


def joined(clips):
    return np.concatenate([clip.samples for clip in clips])
