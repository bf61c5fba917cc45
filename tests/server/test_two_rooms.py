"""One room's words never reach another room's transcription, whatever sound the rooms share."""

import os

import numpy as np
import pytest

from harness.mixing import at_level, hiss
from harness.serving import detected, pcm, wake_phrase
from harness.synthesis import VOICES, speak
from wyoming_eveflow.asr.command_segmenter import CommandSegmenter
from wyoming_eveflow.audio import SAMPLE_RATE

TRIES = int(os.environ.get("TWO_ROOMS_TRIES", "2"))
SECONDS = 8


def tones(*frequencies):
    times = np.arange(SECONDS * SAMPLE_RATE) / SAMPLE_RATE
    return np.sin(2 * np.pi * np.outer(frequencies, times)).sum(axis=0)


SHARED_SOUNDS = {
    "hum": lambda: tones(50),
    "fan": lambda: tones(120) + np.convolve(hiss(SECONDS, 0), np.full(16, 0.25), "same"),
    "music": lambda: tones(220, 277, 330) * (1.5 + tones(2)),
}


@pytest.mark.parametrize("sound", SHARED_SOUNDS)
async def test_a_transcription_hears_only_its_own_audio(start, wake_model, monkeypatch, sound):
    """The study's command begins just as the kitchen's wake stream closes, in mid-sentence."""
    heard = []
    # All that the recogniser gets passes through here.
    monkeypatch.setattr(CommandSegmenter, "feed", lambda _, samples: heard.append(samples) or [])
    server = await start(wake_model=wake_model, wake=("computer",))
    background = at_level(SHARED_SOUNDS[sound]().astype(np.float32), -50)
    phrase = wake_phrase("computer")[: -SAMPLE_RATE // 2]
    kitchen = np.concatenate([phrase, speak("My secret number is seven four one.")])
    study = speak("Turn on the light.", VOICES[1])
    for cut in len(phrase) + np.random.default_rng(0).integers(4000, SAMPLE_RATE, TRIES):
        stream, command = await server.connect(), await server.connect()
        await stream.start_detecting()
        await stream.send_audio(kitchen[:cut] + background[:cut])
        assert detected(await stream.sync()) == ["computer"]
        stream.writer.close()
        own_audio = study + background[cut:][: len(study)]
        heard.clear()
        await command.transcribe(own_audio)
        command.writer.close()
        assert pcm(np.concatenate(heard)) == pcm(own_audio)
