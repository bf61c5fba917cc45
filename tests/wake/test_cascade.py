import numpy as np
import pytest

from harness.mixing import add_noise, hiss, pad
from harness.rooms import speex
from harness.scoring import words
from harness.synthesis import VOICES, speak
from wyoming_eveflow.audio import SAMPLE_RATE
from wyoming_eveflow.runtime import Cancellation
from wyoming_eveflow.wake.detector import WakeDetector
from wyoming_eveflow.wake.engine import Check
from wyoming_eveflow.wake.phrase import Phrase
from wyoming_eveflow.wake.sensitivity import sensitivity_for

TALK = "The weather will stay dry in the north, but some rain is expected everywhere else tonight."


def said(text, voice=VOICES[0]):
    return pad(speak(text, voice), 0.6, 1)


def over_talk(text, decibels):
    return add_noise(pad(speak(text, VOICES[1]), 2.5, 1), speak(TALK), decibels)


@pytest.fixture(scope="module", params=["both", "direct", "parakeet"])
def any_engine(request, recognizer):
    if request.param == "parakeet":
        return WakeDetector(None, "parakeet", recognizer.parakeet)
    return request.getfixturevalue(request.param)


def test_wakes_over_talk_that_never_pauses(any_engine, listening, woken):
    listening(any_engine, "hey jarvis", "computer")
    assert woken(any_engine, over_talk("Hey Jarvis.", 15)) == ["hey_jarvis"]
    assert woken(any_engine, over_talk("Good morning.", 15)) == []


def test_wakes_after_speex(any_engine, listening, woken):
    audio = pad(speak("Hey Eve.", VOICES[1]) / 5, 5, 1)
    audio = speex(add_noise(audio, hiss(len(audio) / SAMPLE_RATE), 25))
    assert woken(listening(any_engine, "hey eve"), audio) == ["hey_eve"]


def test_another_spelling_is_heard_by_every_engine(any_engine, listening, woken):
    audio = said("Hello sunshine.")
    assert woken(listening(any_engine, "hey Siobhan"), audio) == []
    listening(any_engine, Phrase("taught", "hey Siobhan", ("hello sunshine",)))
    assert woken(any_engine, audio) == ["taught"]


def test_a_near_miss_wakes_at_the_sensitivity_that_its_score_gives(both, listening):
    audio = said("Commuter.", VOICES[1])
    [miss] = listening(both, "computer").spot(audio)
    assert (miss.detected, words(miss.heard)) == (False, "commuter")
    enough = Phrase("c", "computer", sensitivity=sensitivity_for(miss.score - 0.01))
    [wake] = listening(both, enough).spot(audio)
    assert (wake.detected, wake.score) == (True, miss.score)


@pytest.mark.parametrize(
    "text", ["Heavy.", "Hey Steve.", "Alexander.", "Commuter.", "Harvest.", "Eve."]
)
def test_a_near_sound_does_not_wake(both, listening, woken, text):
    assert woken(listening(both, "hey eve", "alexa", "computer", "jarvis"), said(text)) == []


@pytest.mark.parametrize(("text", "name"), [("Hey Jarvis.", "hey_jarvis"), ("Jarvis.", "jarvis")])
def test_of_two_overlapping_phrases_the_one_said_wakes(both, listening, woken, text, name):
    assert woken(listening(both, "jarvis", "hey jarvis"), said(text)) == [name]


def test_a_sure_detection_does_not_wait_for_parakeet(both, listening):
    stream = listening(both, "computer").open()
    [event] = stream.feed(said("Computer.")) + stream.finish()
    assert event.detected


@pytest.mark.parametrize("shed", [False, True])
def test_a_faint_hit_wakes_whether_or_not_its_check_is_shed(both, listening, shed):
    stream = listening(both, Phrase("jarvis", "hey jarvis")).open()
    checks = stream.feed(over_talk("Hey Jarvis.", 15)) + stream.finish()
    assert {type(check) for check in checks} == {Check}
    outcomes = [None if shed else check.run(Cancellation()) for check in checks]
    events = np.concatenate([stream.resolve(*pair) for pair in zip(checks, outcomes, strict=True)])
    assert [event.name for event in events if event.detected] == ["jarvis"]


def test_a_quiet_room_behind_gain_control_asks_nothing_of_parakeet(both, listening):
    stream = listening(both, "hey eve", "computer").open()
    assert stream.feed(speex(hiss(40, -55))[10 * SAMPLE_RATE :]) + stream.finish() == []
