"""Short speech, and noises that may pass for it, for fitting the choice between the two."""

import numpy as np

from benchmarks.data.speaker_scenes import everyday_noises, varied
from harness import rooms
from harness.corpus import clips
from harness.mixing import at_level
from wyoming_eveflow.audio import SAMPLE_RATE

BODILY_NOISES = ("[cough]", "[sniff]", "[burp]", "[background noise]")
SPEECH_ROOMS = (("quiet", 45), ("quiet", 30), ("kitchen", 18), ("noise", 10))


def speech(half):
    """Mostly single words, since longer speech is easy to tell from noise."""
    random = np.random.default_rng(0)
    words = rooms.half_of(clips("words"), half)
    sentences = (
        *rooms.half_of(clips("commands-other-languages"), half)[::4],
        *rooms.half_of(clips("orders"), half)[::10],
    )
    yield from (clip.samples for clip in words)
    for clip in (*words * 7, *rooms.half_of(clips("wake"), half)[::12]):
        background, snr_db = SPEECH_ROOMS[random.integers(len(SPEECH_ROOMS))]
        yield _heard(varied(clip.samples, random, 0.25, 0.1), background, snr_db, random, half)
    for clip in sentences:  # so deep in noise that only Parakeet makes them out
        background = random.choice(["kitchen", "noise"])
        yield _heard(clip.samples, background, random.uniform(-4, 6), random, half)


def noises(half):
    """Those that the speaker model has learnt from are left out, since it is too sure of them."""
    random = np.random.default_rng(1)
    bodily = [clip for clip in clips("not-wake") if clip.text in BODILY_NOISES]
    learnt, kept_back = everyday_noises(half)
    chosen = kept_back * 2 if half == "fit" else learnt + kept_back
    for clip in (*chosen, *rooms.half_of(bodily, half)) * 12:
        sound = np.trim_zeros(rooms.recording(clip.path))
        start = random.integers(max(1, len(sound) - 2 * SAMPLE_RATE))
        piece = sound[start : start + random.integers(SAMPLE_RATE, 5 * SAMPLE_RATE)]
        yield _heard(varied(piece, random, 0.25, 0.3), "quiet", 45, random, half)


def _heard(sound, background, snr_db, random, half):
    level, seed = random.uniform(-40, -14), random.integers(1 << 30)
    samples = rooms.in_room(
        at_level(sound, level), background, snr_db, seed, half, random.uniform(0, 1), 0.7
    )
    return rooms.speex(samples) if random.random() < 0.2 else samples
