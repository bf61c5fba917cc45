import numpy as np
import pytest

from harness.mixing import add_noise, hiss, pad, silence
from harness.synthesis import VOICES, speak
from wyoming_eveflow.audio import SAMPLE_RATE
from wyoming_eveflow.wake.engine import STEP
from wyoming_eveflow.wake.levels import Levels
from wyoming_eveflow.wake.utterances import UtteranceFinder

TALK = "The weather will stay dry in the north, but heavy rain is expected everywhere else tonight."
LONGEST = 2 * SAMPLE_RATE


def utterances(audio):
    """Each one's start and end in seconds, and whether it paused."""
    finder, levels, found = UtteranceFinder(), Levels(0), []
    for step in audio[: len(audio) // STEP * STEP].reshape(-1, STEP):
        levels.add(step)
        if (utterance := finder.step(levels, LONGEST)) and utterance.start is not None:
            start, end, paused = utterance
            found.append((start / SAMPLE_RATE, end / SAMPLE_RATE, paused))
    return found


def tone(seconds):
    return np.sin(np.arange(seconds * SAMPLE_RATE, dtype=np.float32) / 5) / 4


@pytest.mark.parametrize("room", [lambda: hiss(6), lambda: speak(TALK, VOICES[1])])
def test_finds_the_nearest_sound_across_a_comma(room):
    audio = pad(np.concatenate([tone(0.3), silence(0.4), tone(0.5)]), 3, 0.5)
    assert utterances(add_noise(audio, room(), 12))[-1] == pytest.approx((3, 4.2, True), abs=0.1)


def test_a_voice_that_goes_on_is_reported_once_a_phrase_would_be_over():
    words = np.tile(pad(tone(0.3), 0, 0.1), 12)
    [found] = [u for u in utterances(pad(words, 1, 1)) if u[0] > 0.5]
    assert found == pytest.approx((1, 2.95, False), abs=0.1)
