"""Puts a recording in a room: noise, a television, music, babble, echo and gain control.

Everything is seeded. The readers and noises come in two halves that share nothing: "fit" for
choosing numbers, and "report" for measuring them. A level is the ratio of the speech's loudest
frame to the background's.
"""

from functools import cache, lru_cache

import numpy as np

from harness.corpus import clips
from harness.mixing import add_noise, at_level, hiss, pad
from harness.paths import TEST_DATA
from wyoming_eveflow.audio import SAMPLE_RATE, read_file

HALVES = ("fit", "report")
TELEVISION_ECHO = "office-09"
ECHOES = ("office-00", "office-09", "office-18", "office-27")
# The recordings hold no kitchen. These stand in for a running tap, a frying pan and clatter.
_KITCHEN = ("rain", "fire crackling", "clock tick")
_BABBLERS = 6


def half_of(items, half):
    """Even places are for fitting, and odd ones for reporting."""
    return list(items)[HALVES.index(half) :: 2]


@cache
def readers(half):
    """The LibriSpeech clips of this half's readers, a list for each reader."""
    by_reader = {}
    for clip in clips("librispeech"):
        by_reader.setdefault(clip.row["path"].split("/")[0], []).append(clip)
    return half_of((by_reader[reader] for reader in sorted(by_reader)), half)


@cache
def noises(half):
    """This half's noise clips by kind, such as "dog bark" or "music"."""
    by_kind = {}
    for clip in clips("noise"):
        by_kind.setdefault(clip.text, []).append(clip)
    return {kind: half_of(group, half) for kind, group in by_kind.items()}


def television(seconds, seed=0, half="report"):
    """One reader who never stops, heard across an office."""
    return echo(reading(seconds, np.random.default_rng(seed), half), TELEVISION_ECHO)


def babble(seconds, seed=0, half="report"):
    """Several readers at once."""
    random = np.random.default_rng(seed)
    voices = (at_level(reading(seconds, random, half), -30) for _ in range(_BABBLERS))
    return echo(sum(voices), TELEVISION_ECHO)


def music(seconds, seed=0, half="report"):
    return joined(noises(half)["music"], seconds, np.random.default_rng(seed))


def kitchen(seconds, seed=0, half="report"):
    """Running water, crackling and ticking together."""
    random = np.random.default_rng(seed)
    return sum(at_level(joined(noises(half)[kind], seconds, random), -30) for kind in _KITCHEN)


def noise(seconds, seed=0, half="report"):
    """One kind of everyday noise, from rain to a barking dog."""
    random = np.random.default_rng(seed)
    kinds = [group for kind, group in noises(half).items() if kind != "music"]
    return joined(kinds[random.integers(len(kinds))], seconds, random)


def quiet(seconds, seed=0, half="report"):
    """A microphone's own hiss. Put it about 45 dB down."""
    return hiss(seconds, seed=seed)


BACKGROUNDS = {
    sound.__name__: sound for sound in (quiet, kitchen, noise, television, music, babble)
}


def in_room(samples, background, snr_db, seed=0, half="report", before=1.0, after=1.0):
    """The recording with a background that runs before, under and after it, for so many seconds."""
    padded = pad(samples, before, after)
    sound = BACKGROUNDS[background](len(padded) / SAMPLE_RATE, seed, half)
    return add_noise(padded, sound, snr_db)


def echo(samples, room=TELEVISION_ECHO):
    """The recording as heard in one of `ECHOES`, with its length, timing and peak kept."""
    return convolved(samples, _response(room))


def convolved(samples, response):
    """Through any impulse response, with the length, timing and peak kept."""
    size = 1 << (len(samples) + len(response)).bit_length()
    heard = np.fft.irfft(np.fft.rfft(samples, size) * np.fft.rfft(response, size), size)
    heard = heard[np.abs(response).argmax() :][: len(samples)]
    return (heard * np.abs(samples).max() / max(np.abs(heard).max(), 1e-9)).astype(np.float32)


def speex(samples):
    """After the noise suppression and gain control that Home Assistant gives an Atom Echo."""
    from pyspeex_noise import AudioProcessor

    processor, chunk = AudioProcessor(31 * 300, -30), SAMPLE_RATE // 100
    pcm = (np.clip(np.pad(samples, (0, -len(samples) % chunk)), -1, 1) * 32767).astype("<i2")
    parts = (processor.Process10ms(part.tobytes()).audio for part in pcm.reshape(-1, chunk))
    cleaned = b"".join(parts)
    return np.frombuffer(cleaned, "<i2")[: len(samples)].astype(np.float32) / 32768


@cache
def _response(room):
    return read_file(TEST_DATA / "speech" / "rooms" / f"{room}.wav")


@lru_cache(maxsize=2000)
def recording(path):
    """Decoding takes longer than mixing, so it is done once."""
    return read_file(path)


def reading(seconds, random, half):
    """One reader, close to the microphone."""
    voices = readers(half)
    return joined(voices[random.integers(len(voices))], seconds, random)


def joined(group, seconds, random):
    """Clips one after another, from a random place in a random one."""
    length, place = round(seconds * SAMPLE_RATE), int(random.integers(len(group)))
    first = recording(group[place].path)
    parts = [first[random.integers(len(first)) :]]
    while sum(map(len, parts)) < length:
        parts.append(recording(group[(place + len(parts)) % len(group)].path))
    return np.concatenate(parts)[:length]
