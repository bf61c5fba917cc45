"""Silence, hiss and noise around and under speech."""

import numpy as np

from wyoming_eveflow.audio import SAMPLE_RATE
from wyoming_eveflow.voice_activity import FRAME, VoiceActivity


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
    return samples * np.float32(10 ** (dbfs / 20) / max(loudest_frame(samples), 1e-9))


def add_noise(samples, noise, snr_db):
    """Mix so that the speech's loudest frame is `snr_db` above the noise's."""
    noise = np.resize(noise, len(samples))
    gain = loudest_frame(samples) / max(loudest_frame(noise), 1e-9) / 10 ** (snr_db / 20)
    mixed = samples + np.float32(gain) * noise
    return mixed / max(1.0, float(np.abs(mixed).max()))


def spoken_span(samples):
    """Where a clean recording's words begin and end, in samples, to the nearest 10 ms.

    That is the sound within 35 dB of the loudest, and clear of the recording's own noise, where
    the voice detector hears speech. So a breath or a click after the last word is left out.
    """
    padded = np.pad(samples, (0, -len(samples) % (5 * FRAME)))
    speech = np.flatnonzero(VoiceActivity().chances(padded.reshape(-1, FRAME)) > 0.5)
    levels = padded.reshape(-1, 160).std(axis=1)
    floor = min(3 * np.percentile(levels, 10), levels.max() / 10)
    loud = np.flatnonzero(levels > max(levels.max() * 10 ** (-35 / 20), floor)) * 160
    if len(speech):
        near = loud[(loud >= (speech[0] - 4) * FRAME) & (loud < (speech[-1] + 2) * FRAME)]
        loud = near if len(near) else loud
    return int(loud[0]), min(int(loud[-1]) + 160, len(samples))


def trimmed(samples):
    """From the first word to the last, so that the silences put around it are exact."""
    return samples[slice(*spoken_span(samples))]


def clang(seed=0):
    """A pan lid hitting the floor: a few inharmonic tones that die away."""
    random = np.random.default_rng(seed)
    time = np.arange(SAMPLE_RATE) / SAMPLE_RATE
    tones = np.sin(2 * np.pi * random.uniform(300, 6000, (random.integers(2, 9), 1)) * time)
    ringing = (tones * np.exp(-random.uniform(5, 30, (len(tones), 1)) * time)).mean(axis=0)
    return (ringing + hiss(1, -6, seed) * np.exp(-80 * time)).astype(np.float32)
