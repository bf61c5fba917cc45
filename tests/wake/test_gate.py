import numpy as np
import pytest

from harness.mixing import at_level, hiss, pad, silence
from harness.synthesis import speak
from wyoming_eveflow.audio import SAMPLE_RATE
from wyoming_eveflow.wake.engine import STEP
from wyoming_eveflow.wake.gate import Gate

SETTLED = 50
HUM = 0.05 * np.sin(2 * np.pi * 100 * np.arange(30 * SAMPLE_RATE, dtype=np.float32) / SAMPLE_RATE)
ROOMS = {"silence": silence(30), "fan": hiss(30, -50), "hum": HUM + hiss(30, -70)}


def openings(audio):
    gate = Gate()
    return [gate.is_open(step) for step in audio[: len(audio) // STEP * STEP].reshape(-1, STEP)]


@pytest.mark.parametrize("room", ROOMS)
def test_is_shut_in_a_steady_room(room):
    assert np.mean(openings(ROOMS[room])[SETTLED:]) < 0.1


@pytest.mark.parametrize("room", ROOMS)
def test_is_open_throughout_faint_speech(room):
    speech = pad(at_level(speak("Computer."), -40), 8, 0.5)
    onset = np.argmax(np.abs(speech) > np.abs(speech).max() / 3) // STEP
    assert all(openings(speech + ROOMS[room][: len(speech)])[onset + 1 :])
