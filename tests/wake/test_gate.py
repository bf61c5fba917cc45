import numpy as np
import pytest

from harness.mixing import at_level, hiss, pad, silence
from harness.rooms import speex
from harness.synthesis import speak
from wyoming_eveflow.audio import SAMPLE_RATE
from wyoming_eveflow.wake.engine import STEP
from wyoming_eveflow.wake.gate import Gate
from wyoming_eveflow.wake.levels import Levels

SETTLED = 50
HUM = 0.05 * np.sin(2 * np.pi * 100 * np.arange(30 * SAMPLE_RATE, dtype=np.float32) / SAMPLE_RATE)
ROOMS = {"silence": silence(30), "fan": hiss(30, -50), "hum": HUM + hiss(30, -70)}


def openings(audio):
    gate, levels, opened = Gate(), Levels(0), []
    for step in audio[: len(audio) // STEP * STEP].reshape(-1, STEP):
        levels.add(step)
        opened.append(gate.is_open(levels))
    return opened


@pytest.mark.parametrize("room", ROOMS)
def test_is_shut_in_a_steady_room(room):
    assert np.mean(openings(ROOMS[room])[SETTLED:]) < 0.1


@pytest.mark.parametrize("room", ROOMS)
def test_is_open_throughout_faint_speech(room):
    speech = pad(at_level(speak("Computer."), -40), 8, 0.5)
    onset = np.argmax(np.abs(speech) > np.abs(speech).max() / 3) // STEP
    assert all(openings(speech + ROOMS[room][: len(speech)])[onset + 1 :])


@pytest.mark.parametrize("dbfs", [-60, -45])
def test_rests_after_speex_and_opens_for_speech(dbfs):
    speech = pad(at_level(speak("Computer."), dbfs + 20), 25, 0)
    opened = openings(speex(speech + hiss(len(speech) / SAMPLE_RATE, dbfs)))
    start = 25 * SAMPLE_RATE // STEP
    assert np.mean(opened[2 * SETTLED : start]) < 0.2
    assert all(opened[start + 4 :])
