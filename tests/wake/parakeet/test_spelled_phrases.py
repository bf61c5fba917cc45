import pytest

from harness.synthesis import speak
from wyoming_eveflow.errors import EveflowError
from wyoming_eveflow.runtime import Cancellation
from wyoming_eveflow.wake.parakeet.spelled_phrases import compile_phrase, find_phrases


def test_a_phrase_is_found_where_it_is_said(recognizer):
    parakeet = recognizer.parakeet
    frames = recognizer.encode(speak("Turn on lamp three."), Cancellation())
    phrases = [
        compile_phrase(parakeet, text, "en") for text in ("Lamp 3", "turn on", "hey computer")
    ]
    last, first, absent = find_phrases(parakeet, frames, phrases, Cancellation())
    assert max(first.cost, last.cost) < 5
    assert first.first_frame < first.last_frame < last.first_frame < last.last_frame
    assert absent is None or absent.cost > 20
    with pytest.raises(EveflowError, match="no letters"):
        compile_phrase(parakeet, "🔥", "en")
