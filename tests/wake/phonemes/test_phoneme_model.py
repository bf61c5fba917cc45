import pytest

from harness.mixing import pad
from harness.synthesis import speak
from wyoming_eveflow.parakeet.speech_model import Parakeet
from wyoming_eveflow.wake.detector import WakeDetector
from wyoming_eveflow.wake.direct.frames import frames_of
from wyoming_eveflow.wake.parakeet.verifier import ParakeetVerifier
from wyoming_eveflow.wake.phonemes.phoneme_model import PhonemeModel


class Export:
    """The real model, with no more to offer than another program's export has."""

    def __init__(self, model):
        self.pieces, self.start = model.pieces, model.start
        self.encode, self.predict, self.join = model.encode, model.predict, model.join


def test_suits_the_default_models(keyword_model, recognizer):
    assert PhonemeModel.if_suited("keyword", lambda clip: frames_of(keyword_model, clip))
    assert ParakeetVerifier(recognizer.parakeet).hears_phonemes


@pytest.mark.parametrize("columns", [slice(None, None, -1), slice(100)], ids=["weights", "width"])
def test_does_not_suit_another_model(keyword_model, columns):
    def encode(clip):
        return frames_of(keyword_model, clip)[:, columns].copy()

    assert PhonemeModel.if_suited("keyword", encode) is None


@pytest.mark.parametrize("engine", ["direct", "parakeet"])
def test_wakes_with_another_speech_model(wake_model, recognizer, listening, woken, engine):
    detector = WakeDetector(wake_model, engine, Parakeet(Export(recognizer.model)))
    listening(detector, "hey jarvis")
    assert woken(detector, pad(speak("Hey Jarvis."), 0.6, 1)) == ["hey_jarvis"]
    assert woken(detector, pad(speak("Hey Marcus."), 0.6, 1)) == []


def test_wakes_with_another_keyword_model(wake_model, listening, woken, monkeypatch):
    monkeypatch.setattr(PhonemeModel, "if_suited", lambda *_: None)
    detector = listening(WakeDetector(wake_model), "hey jarvis")
    assert woken(detector, pad(speak("Hey Jarvis."), 0.6, 1)) == ["hey_jarvis"]
    assert woken(detector, pad(speak("Hey Marcus."), 0.6, 1)) == []
