import numpy as np
import pytest

from harness.mixing import hiss, pad
from harness.synthesis import speak
from wyoming_eveflow.audio import SAMPLE_RATE
from wyoming_eveflow.fixes.try_finder import TryFinder


@pytest.mark.parametrize("chunk", [160, 7000, 10**7])
def test_each_short_utterance_is_one_try_and_talk_is_none(recognizer, chunk):
    talk = "and then we went down to the river, " * 4
    texts = ["Hey Jarvis.", talk, "Good morning.", "Turn on the lamp."]
    audio = np.concatenate([pad(speak(text), 0.3, 0.9) for text in texts])
    audio += hiss(len(audio) / SAMPLE_RATE + 1, -65)[: len(audio)]
    finder = TryFinder()
    tries = [t for at in range(0, len(audio), chunk) for t in finder.feed(audio[at : at + chunk])]
    heard = [recognizer.transcribe(one, None, "en").replace(",", "").strip(".!") for one in tries]
    assert heard == ["Hey Jarvis", "Good morning", "Turn on the lamp"]
