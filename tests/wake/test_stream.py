import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.mixing import hiss, pad
from harness.synthesis import VOICES, speak
from wyoming_eveflow.wake.detector import WakeDetector
from wyoming_eveflow.wake.engine import STEP, Check, WakeEvent


@pytest.fixture(scope="module", params=["direct", "sherpa"])
def detector(wake_model, request):
    return WakeDetector(wake_model, request.param)


def computer():
    return pad(speak("Computer.", VOICES[1]), 0.5, 1.5)


@settings(max_examples=6)
@given(st.lists(st.integers(0, 35_000), max_size=30))
def test_how_the_audio_is_cut_changes_nothing(detector, listening, cuts):
    stream = listening(detector, "computer").open()
    events = [event for part in np.split(computer(), sorted(cuts)) for event in stream.feed(part)]
    assert len(events) == 1
    assert events + stream.finish() == detector.spot(computer())


def test_feeding_only_what_is_wanted_delays_nothing(detector, listening):
    audio = pad(computer(), 5, 0)
    stream, fed = listening(detector, "computer").open(), 0
    stream.feed(audio[:0])
    while not (events := stream.feed(audio[fed : (fed := fed + stream.wanted)])):
        assert fed < len(audio)
    assert events[0].at == fed


def test_an_open_stream_follows_edits(detector, listening):
    stream = listening(detector, "hello world").open()
    assert stream.feed(computer()) == []
    listening(detector, "hello world", "computer")
    assert [event.name for event in stream.feed(computer())] == ["computer"]
    listening(detector)
    assert stream.feed(computer()) + stream.finish() == []


def test_an_unchanged_phrase_survives_a_push_while_it_is_said(detector, listening):
    stream = listening(detector, "computer").open()
    stream.feed(computer()[:16_000])
    listening(detector, "computer")
    assert [event.name for event in stream.feed(computer()[16_000:])] == ["computer"]


def test_a_stream_hears_only_the_phrases_that_it_names(detector, listening):
    listening(detector, "computer", "hello world")
    assert detector.open(frozenset({"hello_world"})).feed(computer()) == []
    assert len(detector.open(frozenset({"computer", "unknown"})).feed(computer())) == 1


@pytest.mark.parametrize("length", [0, 1, 399, STEP, 3 * STEP + 1])
def test_a_scrap_of_audio_finds_nothing(detector, listening, length):
    assert listening(detector, "computer").spot(hiss(1, -20)[:length]) == []


@pytest.mark.parametrize(("start", "wakes"), [(0, 0), (15_000, 0), (20_000, 1)])
def test_a_later_span_that_reaches_into_a_wake_does_not_wake_again(direct, listening, start, wakes):
    def found(start, end):
        event = WakeEvent("computer", "computer", 2, 0, True, end, end, start)
        return stream.resolve(Check(list), [event])

    stream = listening(direct, "computer").open()
    assert len(found(8000, 16_000)) == 1
    assert len(found(start, 44_000)) == wakes
