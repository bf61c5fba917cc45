import numpy as np
import pytest

from harness.corpus import clips
from harness.mixing import hiss, pad, silence
from harness.synthesis import VOICES, speak
from wyoming_eveflow.audio import SAMPLE_RATE
from wyoming_eveflow.wake.detector import WakeDetector
from wyoming_eveflow.wake.engine import Check
from wyoming_eveflow.wake.phrase import Phrase


@pytest.fixture
def parakeet(recognizer):
    """As when the keyword model can't be had."""
    return WakeDetector(None, "auto", recognizer.parakeet)


def said(text, voice=VOICES[0]):
    return pad(speak(text, voice), 0.6, 1)


@pytest.mark.parametrize("voice", VOICES[:2])
def test_wakes_on_an_english_phrase(parakeet, listening, woken, voice):
    listening(parakeet, "hey jarvis", "computer")
    assert [report.engine for report in parakeet.phrases.reports] == ["parakeet"] * 2
    audio = np.concatenate([said("Computer.", voice), said("Hey Jarvis.", voice)])
    assert woken(parakeet, audio) == ["computer", "hey_jarvis"]


@pytest.mark.parametrize("text", ["Heavy.", "Hey Steve.", "Commuter.", "Alexander.", "Jarvis."])
def test_a_near_sound_does_not_wake(parakeet, listening, woken, text):
    listening(parakeet, "hey eve", "computer", "alexa", "hey jarvis")
    assert woken(parakeet, said(text)) == []


def test_wakes_at_the_very_end_of_a_stream(parakeet, listening, woken):
    assert woken(listening(parakeet, "computer"), speak("Computer.")) == ["computer"]


def test_wakes_while_the_command_is_still_being_said(parakeet, listening):
    speech = speak("Computer turn on the light in the kitchen and the one in the hall as well.")
    [event] = listening(parakeet, "computer").spot(pad(speech, 1, 1))
    assert event.detected
    assert event.at < len(speech)
    assert event.start / SAMPLE_RATE == pytest.approx(1, abs=0.2)


def test_words_with_a_pause_between_them_are_heard_together(parakeet, listening):
    audio = pad(np.concatenate([speak("Hello,"), silence(0.3), speak("computer.")]), 0.5, 1)
    events = listening(parakeet, "hello computer").spot(audio)
    best = max(events, key=lambda event: event.score)
    assert (best.start, best.end) == pytest.approx((8000, len(audio) - 16_000), abs=3200)


@pytest.mark.parametrize("language", ["de", "fr", "ru"])
def test_wakes_in_another_language(parakeet, listening, woken, language):
    recorded = [c for c in clips("commands-other-languages") if c.row["language"] == language]
    spoken = [(clip.text, clip.samples) for clip in recorded if len(clip.text.split()) == 3][:3]
    text = "Алекса" if language == "ru" else "Hallo Computer"
    for phrase, audio in spoken or [(text, speak(text.replace("Алекса", "Alexa")))]:
        listening(parakeet, Phrase("name", phrase, language=language))
        assert woken(parakeet, pad(audio, 0.5, 1)) == ["name"], phrase


def test_the_language_chooses_the_engine_and_the_number_words(wake_model, recognizer, listening):
    german = Phrase("a", "Hallo Jürgen 2", language="de-AT")
    others = [Phrase("b", "привет дом", language="ru"), Phrase("c", "konnichiwa", language="ja")]
    detector = listening(
        WakeDetector(wake_model, "auto", recognizer.parakeet), "hey eve", german, *others
    )
    assert [(report.engine, report.code) for report in detector.phrases.reports] == [
        ("direct", None),
        ("parakeet", None),
        ("parakeet", None),
        (None, "unsupported-language"),
    ]
    assert german.spoken() == ["hallo jürgen zwei"]


def test_a_quiet_room_asks_nothing_of_parakeet(parakeet, listening):
    stream = listening(parakeet, "computer").open()
    assert stream.feed(hiss(20)) + stream.finish() == []


def test_a_murmur_does_not_wake(parakeet, listening, woken):
    audio = np.concatenate([said(text) for text in ("Yeah.", "Uh.", "Oh.")])
    assert woken(listening(parakeet, "computer", "hey eve"), audio) == []


def test_a_shed_check_finds_nothing(parakeet, listening):
    stream = listening(parakeet, "computer").open()
    [check] = stream.feed(said("Computer."))
    assert stream.resolve(check, None) == []


def test_only_the_caller_sheds_checks(parakeet, listening):
    stream = listening(parakeet, "computer").open()
    for _ in range(20):
        [check] = stream.feed(said("Computer."))
        assert isinstance(check, Check)
