"""Phrases and other sounds in a living room, as a satellite sends them. Every run is the same."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import soxr

from benchmarks.data import wake_phrases, wake_speech
from harness import corpus, mixing, rooms
from wyoming_eveflow.audio import SAMPLE_RATE

# Speex's gain takes this long to settle, as it has in a room that it listens to all day.
_SPEEX_SECONDS = 5
_FIT_PHRASES_IN_TALK = 30
_FIT_SECONDS_OF_EACH_READER = {"near": 60, "far": 60, "speex": 30, "scraps": 30, "mumbles": 60}
_FIT_ENDINGS = tuple(f" {name}" for name in wake_phrases.FIT_NAMES)


@dataclass(frozen=True)
class Room:
    background: str
    decibels: float
    speex: bool = False
    echo: bool = False


ROOMS = {
    "quiet": Room("quiet", 45),
    "noise": Room("kitchen", 10),
    "television": Room("television", 12),
    "speex": Room("kitchen", 20, speex=True),
}


@dataclass(frozen=True)
class Recording:
    name: str
    #: For a phrase, its `Speech.source`. Otherwise the kind of talk or sound.
    kind: str
    #: What to listen for.
    phrases: tuple[str, ...]
    load: Callable[[], np.ndarray]
    #: The one of them that is said.
    said: str | None = None
    #: Those of them that sound like what is said.
    near: tuple[str, ...] = ()
    room: Room | None = None
    #: Given only where false wakes are counted.
    seconds: float = 0


def _random(name):
    return np.random.default_rng(zlib.crc32(name.encode()))


def lead_seconds(name):
    """How long the room is heard before the phrase's clip."""
    return _random(f"lead/{name}").uniform(0.5, 2.5)


def staged(samples, room, name, half):
    random, settling = _random(name), _SPEEX_SECONDS * room.speex
    samples = mixing.at_level(samples, random.uniform(-35, -18))
    seed, before = int(random.integers(2**31)), settling + lead_seconds(name)
    if room.echo:
        samples = rooms.echo(mixing.pad(samples, 0, 0.2), random.choice(rooms.ECHOES))
    audio = rooms.in_room(samples, room.background, room.decibels, seed, half, before, after=1)
    return (rooms.speex(audio) if room.speex else audio)[settling * SAMPLE_RATE :]


def in_room(speech, room, listened_for=None):
    """For the report. With `listened_for`, the speech only sounds like that phrase."""
    return Recording(
        speech.name,
        speech.source,
        (listened_for or speech.text,),
        lambda: staged(speech.load(), room, speech.name, "report"),
        said=None if listened_for else speech.text,
        near=(listened_for,) if listened_for else (),
        room=room,
    )


def talk(half, kind, seconds, phrases_of):
    """So many seconds of each reader, with none of the phrases that `phrases_of` gives for it.

    It is "near", "far", "speex" (far, and through Speex), "scraps" with silence between them, or
    "mumbles": scraps that are hard to make out.
    """
    recordings = []
    for reader in rooms.readers(half):
        # Each kind starts at its own place in the reading.
        first = (
            len(reader) * {"near": 0, "far": 2, "speex": 4, "scraps": 6, "mumbles": 7}[kind] // 8
        )
        clips = reader[first:] + reader[:first]
        clips = clips[: np.searchsorted(np.cumsum([c.seconds for c in clips]), seconds) + 1]
        name = f"{clips[0].row['path']}/{kind}/{seconds}"
        text = f" {' '.join(clip.text for clip in clips)} ".lower()
        phrases = tuple(p for p in phrases_of(name) if f" {p.lower()} " not in text)
        length = min(seconds, sum(clip.seconds for clip in clips))
        load = partial(_talk, clips, kind, length, name)
        recordings.append(Recording(name, kind, phrases, load, seconds=length))
    return recordings


def _talk(clips, kind, seconds, name):
    random, audio = _random(name), np.concatenate([clip.samples for clip in clips])
    if kind == "mumbles":
        return _mumbles(audio, seconds, random)
    if kind == "scraps":
        cuts = np.cumsum(random.uniform(0.4, 1.8, round(seconds)) * SAMPLE_RATE).astype(int)
        scraps = (mixing.pad(scrap, 0, random.uniform(0.7, 1.5)) for scrap in np.split(audio, cuts))
        audio = np.concatenate(list(scraps))
    audio = audio[: round(seconds * SAMPLE_RATE)]
    if kind != "near":
        audio = mixing.at_level(audio if kind == "scraps" else rooms.echo(audio), -30)
        audio += mixing.hiss(len(audio) / SAMPLE_RATE, -65)
    return rooms.speex(audio) if kind == "speex" else audio


def _mumbles(audio, seconds, random):
    """Each scrap is muffled, reversed or slurred, and lies in noise, as household chatter does."""
    parts, cuts = [], np.cumsum(random.uniform(0.3, 1.2, round(seconds)) * SAMPLE_RATE).astype(int)
    background = random.choice(["quiet", "kitchen", "noise", "babble"])
    for scrap in np.split(audio, cuts)[:-1]:
        rate = round(random.uniform(0.75, 1.4), 2) * SAMPLE_RATE
        scrap = soxr.resample(scrap[:: random.choice([1, 1, -1])].copy(), SAMPLE_RATE, rate)
        muffling = np.array([0, 0, 0.2, 0.6, 0.9, 1]) * random.uniform(0, 30)
        scrap = equalised(scrap * np.hanning(len(scrap)) ** 0.3, random.normal(0, 4, 6) - muffling)
        scrap = mixing.pad(mixing.at_level(scrap, random.uniform(-38, -28)), 0.8, 0.4)
        parts.append(rooms.echo(scrap) if random.random() < 0.5 else scrap)
    audio, seed = np.concatenate(parts)[: round(seconds * SAMPLE_RATE)], random.integers(2**31)
    level = 35 if background == "quiet" else random.uniform(12, 25)
    return rooms.in_room(audio, background, level, seed, "fit", before=0, after=0)


def false_alarms(phrases):
    """The sounds and words that woke another engine. All are for the report."""
    clips = corpus.clips("not-wake")
    groups = [clips[start : start + 60] for start in range(0, len(clips), 60)]
    return [
        Recording(
            f"not-wake/{group[0].row['path']}",
            "not-wake",
            phrases,
            lambda group=group: np.concatenate([clip.samples for clip in group]),
            seconds=sum(clip.seconds for clip in group),
        )
        for group in groups
    ]


def for_fit():
    """Each saying of a phrase in a room of its own, and talk and noise with no phrase."""
    recorded = [s for text in wake_phrases.RECORDED["fit"] for s in wake_speech.recorded(text, 155)]
    synthetic, pairs = (
        wake_speech.synthetic_for_fit(800),
        wake_speech.word_pairs("fit", wake_speech.FIT_PAIR_CLIPS),
    )
    typed = sorted({speech.text for speech in synthetic})
    everything = typed + [speech.text for speech in pairs[::4]]

    def phrases_of(name):
        return _random(name).choice(everything, _FIT_PHRASES_IN_TALK, replace=False).tolist()

    recordings = [_varied(speech, typed) for speech in (*recorded, *synthetic, *pairs)]
    for kind, seconds in _FIT_SECONDS_OF_EACH_READER.items():
        recordings += talk("fit", kind, seconds, phrases_of)
    for kind, clips in rooms.noises("fit").items():
        load = partial(_sounds, clips)
        recordings.append(Recording(kind, "sounds", tuple(phrases_of(kind)), load, seconds=30))
    return recordings


def is_typed(phrase):
    """Whether a phrase of the fit comes from our own lists."""
    return (
        phrase in wake_phrases.FIT_OTHERS
        or phrase.endswith(_FIT_ENDINGS)
        or phrase in wake_phrases.FIT_NAMES
    )


def _sounds(clips):
    parts = [mixing.pad(clip.samples[: 5 * SAMPLE_RATE], 1, 0) for clip in clips]
    return np.resize(np.concatenate(parts), 30 * SAMPLE_RATE) + mixing.hiss(30)


def _varied(speech, others):
    """In a random room, with another voice and microphone, among phrases that mustn't wake."""
    random = _random(f"varied/{speech.name}")
    choices = (
        (0.30, "quiet", 28, 55, False),
        (0.16, "kitchen", 6, 16, False),
        (0.10, "noise", 6, 16, False),
        (0.03, "music", 8, 18, False),
        (0.25, "television", 9, 19, False),
        (0.11, "kitchen", 15, 25, True),
        (0.05, "noise", 15, 25, True),
    )
    _, background, low, high, speex = choices[random.choice(7, p=[c[0] for c in choices])]
    room = Room(
        background, round(random.uniform(low, high), 1), speex, bool(random.random() < 0.35)
    )
    near = wake_speech.near_phrases(speech.text, random, 2)
    if " " not in speech.text or (speech.source == "pair" and random.random() < 0.2):
        near.append(f"{random.choice(['hey', 'okay'])} {speech.text}")  # half a phrase
    near = tuple(dict.fromkeys(phrase for phrase in near if phrase not in speech.text))
    if background == "quiet":
        near += tuple(wake_speech.other_endings(speech.text, _random(f"ending/{speech.name}")))
    drawn = [random.choice(others)]
    length, tones = random.uniform(0.88, 1.16), random.normal(0, 4, 6)
    drawn += random.choice(others, 3).tolist()
    unrelated = [str(other) for other in drawn if other.split()[-1] not in speech.text]

    def load():
        samples = soxr.resample(speech.load(), SAMPLE_RATE, round(length, 2) * SAMPLE_RATE)
        return staged(equalised(samples, tones), room, speech.name, "fit")

    phrases = tuple(dict.fromkeys((speech.text, *near, *unrelated)))
    return Recording(speech.name, speech.source, phrases, load, speech.text, near, room)


def equalised(samples, decibels):
    size = 1 << len(samples).bit_length()
    hertz = np.fft.rfftfreq(size, 1 / SAMPLE_RATE)
    gains = 10 ** (np.interp(hertz, [100, 300, 800, 2000, 4000, 8000], decibels) / 20)
    return np.fft.irfft(np.fft.rfft(samples, size) * gains)[: len(samples)].astype(np.float32)


def phrase_end(samples):
    """In a clean clip, the sample at which the loudest stretch of sound ends."""
    steps = np.diff(samples)[: (len(samples) - 1) // 160 * 160].reshape(-1, 160)
    levels = 10 * np.log10(np.square(steps).mean(axis=1) + 1e-12)
    background = np.percentile(levels[levels > -110], 10)
    loud = np.flatnonzero(levels > max(levels.max() - 30, min(background + 10, levels.max() - 10)))
    stretches = np.split(loud, np.flatnonzero(np.diff(loud) > 25) + 1)
    return int(max(stretches, key=lambda steps: (10 ** (levels[steps] / 20)).sum())[-1] + 1) * 160
