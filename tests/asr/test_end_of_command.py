import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.mixing import silence
from wyoming_eveflow.asr.command_segmenter import Pause
from wyoming_eveflow.asr.decoder import Decoded
from wyoming_eveflow.asr.end_of_command import has_ended
from wyoming_eveflow.asr.segmenter import Segment
from wyoming_eveflow.asr.sentences.completeness import Completeness

SEGMENT = Segment(0, 1, silence(0), silence(0))
NOISE = Decoded("", "", "")

modes = st.sampled_from(["fast", "relaxed"])
kinds = st.sampled_from(Completeness)


def said(kind, text="some words"):
    is_sentence = kind not in (Completeness.FREE, Completeness.UNFINISHED)
    return Decoded(text, text, text, is_sentence, kind)


def needed_pause(mode, kind, in_doubt=False):
    pauses = (Pause(hundredths / 100, SEGMENT, in_doubt) for hundredths in range(500))
    return next(pause.seconds for pause in pauses if has_ended(mode, 6, pause, said(kind)))


@given(modes)
def test_the_likelier_that_more_follows_the_longer_the_wait(mode):
    order = ("WHOLE", "EXTENSIBLE", "UNPLACED", "FREE", "UNFINISHED")
    pauses = [needed_pause(mode, Completeness[name]) for name in order]
    assert pauses == sorted(set(pauses))


@given(kinds)
def test_relaxed_waits_longer_than_fast(kind):
    assert needed_pause("relaxed", kind) > needed_pause("fast", kind)


def test_a_voice_that_may_be_a_television_gets_longer_unless_it_says_a_command():
    assert needed_pause("fast", Completeness.FREE, True) > needed_pause("fast", Completeness.FREE)
    assert needed_pause("fast", Completeness.WHOLE, True) == needed_pause(
        "fast", Completeness.WHOLE
    )


def test_a_single_word_that_may_be_a_televisions_is_no_reason_to_hurry():
    word = said(Completeness.WHOLE, "One.")
    assert has_ended("fast", 2, Pause(1, SEGMENT), word)
    assert not has_ended("fast", 2, Pause(1, SEGMENT, in_doubt=True), word)


@given(modes, st.floats(0, 14.9))
def test_talk_and_untranscribed_speech_go_on_until_15_seconds(mode, seconds):
    for pause in (None, Pause(seconds, SEGMENT)):
        assert not has_ended(mode, seconds, pause, None)
        assert has_ended(mode, 15, pause, None)


@pytest.mark.parametrize(("pause", "heard"), [(Pause(5), None), (Pause(5, SEGMENT), NOISE)])
def test_silence_and_noise_end_at_8_seconds(pause, heard):
    assert [has_ended("fast", seconds, pause, heard) for seconds in (7.9, 8)] == [False, True]


@given(kinds)
def test_a_client_is_left_to_end_it_unless_it_streams_a_minute_of_silence(kind):
    assert not has_ended("client", 600, None, None)
    assert not has_ended("client", 600, Pause(59, SEGMENT), said(kind))
    assert has_ended("client", 600, Pause(60), None)
