"""Synthetic rooms, which need no recordings."""

import numpy as np

from harness.mixing import add_noise, at_level, hiss, pad, silence, trimmed
from harness.rooms import convolved
from harness.synthesis import VOICES, speak
from wyoming_eveflow.audio import SAMPLE_RATE

COMMAND = "Turn on the kitchen light."
NEWS = (
    "The morning train was late again, so we walked along the river.",
    "We opened the window and looked out at the garden.",
    "Nobody knew where the old letters had been hidden.",
    "After dinner the children played quietly by the fire.",
)


def said(text, voice=VOICES[0]):
    """With no silence around it, at an ordinary level."""
    return at_level(trimmed(speak(text, voice)), -20)


def television(voice=VOICES[1]):
    """A voice across a room, which is in mid-sentence at the start."""
    reading = np.concatenate([speak(text, voice) for text in NEWS])
    tail = hiss(0.3, -38) * np.exp(-np.arange(0.3 * SAMPLE_RATE, dtype=np.float32) / 900)
    return convolved(np.roll(reading, -SAMPLE_RATE // 2), np.concatenate([[1], tail]))


def with_television(speech, before, voice=VOICES[1]):
    """15 s, with the television 12 dB below the speech."""
    return add_noise(pad(speech, before, 15)[: 15 * SAMPLE_RATE], television(voice), 12)


def in_quiet(*parts):
    samples = np.concatenate([*parts, silence(1)])
    return samples + hiss(len(samples) / SAMPLE_RATE, -70)
