"""The speaker's part is the whole command, and nothing else."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.mixing import add_noise, at_level, clang, hiss, pad, silence
from harness.rooms import speex
from harness.scoring import words
from harness.synthesis import VOICES, speak
from tests.asr.scenes import COMMAND, NEWS, in_quiet, said, television, with_television
from wyoming_eveflow.asr.command_segmenter import CommandSegmenter
from wyoming_eveflow.asr.segmenter import Segmenter, segments_of
from wyoming_eveflow.audio import SAMPLE_RATE


@pytest.fixture
def hear(recognizer):
    return lambda samples: words(recognizer.transcribe_command(samples, None, "en").text)


@pytest.mark.parametrize("before", [0.2, 1, 3])
@pytest.mark.parametrize("voice", [0, 1])
def test_a_television_before_under_and_after_is_left_out(hear, voice, before):
    scene = with_television(said(COMMAND, VOICES[voice]), before, VOICES[1 - voice])
    assert hear(scene) == words(COMMAND)


def test_a_television_that_gain_control_lifts_is_left_out(hear):
    assert hear(speex(with_television(said(COMMAND), 1))) == words(COMMAND)


@pytest.mark.parametrize("gap", [0.1, 0.6])
def test_the_faint_end_of_the_satellites_reply_is_left_out(hear, gap):
    reply = at_level(speak("Which room do you mean?", VOICES[1])[6000:], -38)
    assert hear(in_quiet(reply, silence(gap), said(COMMAND))) == words(COMMAND)


def test_the_faint_end_of_the_satellites_chime_is_left_out(hear):
    time = np.arange(SAMPLE_RATE // 3, dtype=np.float32) / SAMPLE_RATE
    chime = at_level(np.sin(2 * np.pi * 880 * time) * np.exp(-6 * time), -32)
    assert hear(in_quiet(chime, said(COMMAND))) == words(COMMAND)


@pytest.mark.parametrize("pause", [0.05, 0.4])
@pytest.mark.parametrize("voice", VOICES)
def test_last_words_10_db_softer_are_kept(hear, voice, pause):
    softer = at_level(said("in the kitchen.", voice), -30)
    scene = in_quiet(silence(0.5), said("Turn off the lights", voice), silence(pause), softer)
    assert hear(scene) == "turn off the lights in the kitchen"


@pytest.mark.parametrize("place", [0, 1, 2])
def test_a_clang_louder_than_the_voice_takes_nothing_from_it(hear, place):
    parts = [said("Turn off the lights"), said("in the kitchen.")]
    parts.insert(place, at_level(clang(place), -8)[: SAMPLE_RATE // 2])
    assert hear(in_quiet(silence(0.5), *parts)) == "turn off the lights in the kitchen"


@pytest.mark.parametrize("voice", VOICES)
def test_a_quiet_speaker_alone_is_kept(hear, voice):
    faint = at_level(pad(speak(COMMAND, voice), 0.5, 0.7), -50)
    assert hear(np.round(faint * 32768) / 32768) == words(COMMAND)


def test_a_pause_of_two_seconds_does_not_split_a_command(hear):
    scene = in_quiet(silence(0.3), said("Turn on the light"), silence(2), said("in the kitchen."))
    assert hear(scene) == "turn on the light in the kitchen"


def test_a_file_keeps_a_much_quieter_second_voice(recognizer):
    reply = "Only if you close the window first."
    scene = in_quiet(said(COMMAND), silence(0.5), at_level(said(reply, VOICES[1]), -38))
    assert words(recognizer.transcribe(scene, None, "en")) == words(f"{COMMAND} {reply}")


@settings(max_examples=6)
@given(st.floats(15.6, 30), st.integers(4000, 300_000))
def test_a_request_longer_than_a_command_is_split_as_a_file_is(seconds, chunk):
    speech = pad(said(COMMAND), 1, seconds)[: round(seconds * SAMPLE_RATE)]
    scene = add_noise(speech, television(), 18)
    blocks = np.split(scene, range(chunk, len(scene), chunk))
    segments = list(segments_of(blocks, CommandSegmenter()))
    assert segments == list(segments_of([scene], Segmenter()))
    assert segments[-1].end > (seconds - 1) * SAMPLE_RATE


@settings(max_examples=15)
@given(st.sampled_from(VOICES), st.floats(0, 3), st.floats(0, 3), st.integers(-45, -10))
def test_a_voice_alone_is_never_cropped(voice, before, after, dbfs):
    speech = at_level(said(NEWS[0], voice), dbfs)
    scene = pad(speech, before, after)
    [segment] = segments_of([scene + hiss(len(scene) / SAMPLE_RATE, -75)], CommandSegmenter())
    assert segment.start <= before * SAMPLE_RATE <= segment.end - len(speech)
