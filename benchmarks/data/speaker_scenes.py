"""Random scenes in which it is known when the speaker talks, for fitting the speaker model.

The speaker and the other voices get the same random changes of pitch, microphone and room, and
LibriSpeech's readers play both parts, so that the model can't learn who is who by their timbre.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
import soxr

from benchmarks.data.varied_speech import REPORT_VOICES
from harness import rooms
from harness.corpus import clips
from harness.mixing import at_level, clang, hiss, silence, trimmed
from wyoming_eveflow.asr.frame_features import frame_features
from wyoming_eveflow.audio import SAMPLE_RATE
from wyoming_eveflow.voice_activity import FRAME, VoiceActivity

SECONDS = 12
LENGTH = SECONDS * SAMPLE_RATE
# Each set's share of the speakers.
SPEAKERS = {
    "orders": 0.27,
    "librispeech": 0.3,
    "wake": 0.12,
    "words": 0.07,
    "commands-other-languages": 0.12,
    "names": 0.12,
}
# Each background's share of the scenes, and how many decibels below the speaker it may be.
BACKGROUNDS = {
    "quiet": (0.23, 30, 80),
    "television": (0.42, 8, 16),
    "far television": (0.08, 16, 30),
    "reply": (0.06, 9, 28),
    "babble": (0.06, 6, 22),
    "music": (0.05, 4, 22),
    "kitchen": (0.04, 3, 22),
    "noise": (0.06, 0, 22),
}
# The speaker begins within one of these many seconds.
LEADS = (0.1, 1, 1, 2, 3.5, 4.5)
ONE_VOICE_SETS = ("names", "commands-other-languages")
VOICES = ("television", "far television", "reply", "babble")


@dataclass(frozen=True)
class Scene:
    features: np.ndarray
    #: For each frame, whether the speaker is heard in it, and whether any voice is.
    speaker: np.ndarray
    speech: np.ndarray


def scene(seed, half):
    random = np.random.default_rng([seed, rooms.HALVES.index(half)])
    kind = random.choice(list(BACKGROUNDS), p=[share for share, *_ in BACKGROUNDS.values()])
    background = at_level(_background(kind, random, half), -random.uniform(*BACKGROUNDS[kind][1:]))
    speech = _sounding(background, 25) & (kind in VOICES)
    samples, speaker = background + hiss(SECONDS, -random.uniform(40, 90), seed), speech & False
    if has_speaker := kind in VOICES or random.random() < 0.8:
        voice, speaker = _speaker(random, half, talks_on=seed % 8 == 0)
        samples += voice
    if not has_speaker or random.random() < 0.2:
        samples += _interruption(random, half)
    # Gain control has often been running since before the wake phrase.
    past = background[::-1][: random.choice([0, 3 * SAMPLE_RATE])]
    samples = at_level(np.concatenate([past, samples]), random.uniform(-48, -12))
    if random.random() < 0.33:
        samples = rooms.speex(samples)
    frames = (np.round(samples[-LENGTH:].clip(-1, 1) * 32768) / 32768).reshape(-1, FRAME)
    features = frame_features(frames, VoiceActivity().chances(frames))
    return Scene(features, speaker, speech | speaker)


def varied(samples, random, echo_share, pitch_range=0.15):
    """At another pitch, through another microphone, and perhaps in a room."""
    pitch = np.exp(random.uniform(-pitch_range, pitch_range))
    samples = soxr.resample(samples, SAMPLE_RATE, SAMPLE_RATE * pitch)
    decibels = np.interp(
        np.linspace(0, 1, 129) ** 0.5, np.linspace(0, 1, 7), random.normal(0, 4, 7)
    )
    response = np.roll(np.fft.irfft(10 ** (decibels / 20)), 128) * np.hanning(256)
    if random.random() < echo_share:
        if random.random() < 0.6:
            samples = rooms.echo(samples, random.choice(rooms.ECHOES))
        else:
            tail = random.standard_normal(8000) * np.exp(
                -np.arange(8000) / random.uniform(400, 1600)
            )
            tail *= 10 ** (-random.uniform(-2, 14) / 20) / np.linalg.norm(tail)
            response = np.convolve(response, np.concatenate([[1], np.zeros(40), tail]))
    return rooms.convolved(samples, response.astype(np.float32))


@cache
def everyday_noises(half):
    """The noise clips that the speaker model learns from, and those kept back from it."""
    groups = [group for kind, group in rooms.noises(half).items() if kind != "music"]
    return [c for g in groups for c in g[:3]], [c for g in groups for c in g[3:]]


@cache
def _speakers(name, half):
    if name == "librispeech":
        return [clip for reader in rooms.readers(half) for clip in reader[:45]]
    if name == "names":
        reported = {voice.split("-")[1] for voice in REPORT_VOICES}
        return [c for c in clips(name) if (c.row["voice"] in reported) == (half == "report")]
    return rooms.half_of(clips(name), half)[:: 2 if name == "wake" else 1]


@cache
def _words(path):
    return trimmed(rooms.recording(path))


def _speaker(random, half, talks_on):
    """The speaker's voice at 0 dB, and the frames in which it sounds.

    One who `talks_on` does so as a television would, lest that alone seem to mark a television.
    """
    group = _speakers(random.choice(list(SPEAKERS), p=list(SPEAKERS.values())), half)
    words = _words(group[random.integers(len(group))].path)
    if (seconds := len(words) / SAMPLE_RATE) > 2.5 and random.random() < 0.4:
        words = words[: _gap(words, random.uniform(0.8, min(4, seconds - 0.5)))]
    if talks_on:
        words = trimmed(_programme(random.uniform(4, 14), random, half, ONE_VOICE_SETS))
    if random.random() < 0.1:  # the satellite's chime hid the start
        words = words[min(2400, len(words) // 4) :]
    gains = np.ones(len(words), np.float32)
    if (seconds := len(words) / SAMPLE_RATE) > 1:
        gap = _gap(words, max(0.5, seconds - random.uniform(0.4, 2)))
        if random.random() < 0.25:
            softer = slice(gap, None) if random.random() < 0.8 else slice(_gap(words, 0.5))
            gains[softer] = 10 ** (-random.uniform(4, 13) / 20)
        if random.random() < 0.3:
            pause = silence(random.uniform(0.2, random.choice([1, 1, 2.8])))
            words, gains = np.insert(words, gap, pause), np.insert(gains, gap, pause + 1)
    lead = silence(random.uniform(0, random.choice([0.05, 1] if talks_on else LEADS)))
    voice = varied(np.concatenate([lead, words * gains, silence(1)]), random, 0.4)
    # Labelled before the echo and the softening, at the pace that the change of pitch left.
    plain = np.concatenate([lead, words, silence(1)])
    plain = plain[np.arange(len(voice)) * len(plain) // len(voice)]
    return at_level(_fitted(voice), 0), _sounding(_fitted(plain), 35)


def _gap(words, seconds):
    """The quietest place near this time."""
    levels = words[: len(words) // FRAME * FRAME].reshape(-1, FRAME).std(axis=1)
    first = max(1, round(seconds * SAMPLE_RATE / FRAME) - 6)
    return (first + int(levels[first : first + 12].argmin())) * FRAME


def _background(kind, random, half):
    seed, seconds = random.integers(1 << 30), SECONDS * 1.2
    if kind == "reply":
        group = _speakers(random.choice(["librispeech", "commands-other-languages"]), half)
        words = _words(group[random.integers(len(group))].path)
        return _fitted(varied(words[-random.integers(3000, 24000) :], random, 0.7))
    if kind == "quiet":
        return varied(rooms.quiet(2, seed), random, 0)[np.arange(LENGTH) % 25_000]
    if kind == "noise":
        sound = rooms.joined(everyday_noises(half)[0], seconds, random)
    elif kind.endswith("television"):
        return _fitted(varied(_programme(seconds, random, half), random, 0.75))
    else:
        sound = rooms.BACKGROUNDS[kind](seconds, seed, half)
    return _fitted(varied(sound, random, 0.2))


def _programme(seconds, random, half, sets=("names", "orders", "commands-other-languages")):
    """A reader, or talk with no pauses. Either may be compressed, as broadcasts are."""
    if random.random() < (0.4 if sets == ONE_VOICE_SETS else 0.62):
        sound = rooms.reading(seconds, random, half)
    else:
        group = _speakers(random.choice(sets), half)
        first = group[random.integers(len(group))].row
        alike = [
            c for c in group if all(c.row.get(k) == first.get(k) for k in ("voice", "language"))
        ]
        sound = silence(0)
        while len(sound) < (seconds + 1) * SAMPLE_RATE:
            words = at_level(_words(alike[random.integers(len(alike))].path), -20)
            sound = np.concatenate([sound, words, silence(random.exponential(0.2))])
        sound = sound[random.integers(SAMPLE_RATE) :][: round(seconds * SAMPLE_RATE)]
    if random.random() < 0.15:
        levels = sound[: len(sound) // 1600 * 1600].reshape(-1, 1600).std(axis=1)
        gains = np.maximum(levels / levels.max(), 0.1) ** -0.5
        sound = sound * np.interp(np.arange(len(sound)) / 1600 - 0.5, range(len(gains)), gains)
    return sound.astype(np.float32)


def _interruption(random, half):
    """A clang, a bark, a sneeze or the like, which may be louder than the speaker."""
    if random.random() < 0.3:
        sound = clang(random.integers(1 << 30))
    else:
        group = everyday_noises(half)[0]
        sound = np.trim_zeros(rooms.recording(group[random.integers(len(group))].path))
        start = max(0, np.abs(sound).argmax() - random.integers(2000, 12000))
        sound = sound[start : start + random.integers(14000, 40000)]
    sound = at_level(varied(sound, random, 0.4, 0.4), random.uniform(-10, 14))
    return _fitted(np.concatenate([silence(random.uniform(0, random.choice([1, 6]))), sound]))


def _fitted(samples):
    return np.pad(samples[:LENGTH], (0, max(0, LENGTH - len(samples))))


def _sounding(samples, decibels):
    """The frames within so many decibels of the loudest."""
    levels = samples.reshape(-1, FRAME).std(axis=1)
    return levels > levels.max() * 10 ** (-decibels / 20)
