"""Silence, hiss and noise around and under speech."""

import numpy as np

from wyoming_eveflow.audio import SAMPLE_RATE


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
