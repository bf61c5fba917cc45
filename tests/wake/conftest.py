import pytest

from wyoming_eveflow.wake.detector import WakeDetector
from wyoming_eveflow.wake.direct.keyword_model import KeywordModel
from wyoming_eveflow.wake.phrase import Phrase, slug


@pytest.fixture(scope="session")
def keyword_model(wake_model):
    return KeywordModel(wake_model)


@pytest.fixture(scope="session")
def direct(wake_model):
    return WakeDetector(wake_model)


@pytest.fixture(scope="session")
def both(wake_model, recognizer):
    """The default: the keyword model, with Parakeet to verify."""
    return WakeDetector(wake_model, "auto", recognizer.parakeet)


@pytest.fixture(scope="session")
def listening():
    """Gives a detector its phrases, as texts or as `Phrase`s."""

    def set_phrases(detector, *phrases):
        detector.phrases = detector.compile(
            phrase if isinstance(phrase, Phrase) else Phrase(slug(phrase), phrase)
            for phrase in phrases
        )
        return detector

    return set_phrases


@pytest.fixture(scope="session")
def woken():
    """The names of the phrases that a detector wakes on in some audio."""
    return lambda detector, audio: [event.name for event in detector.spot(audio) if event.detected]
