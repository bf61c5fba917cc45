import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.mixing import at_level, hiss, pad
from harness.synthesis import VOICES, speak
from wyoming_eveflow.asr.segmenter import Segmenter, segments_of
from wyoming_eveflow.audio import SAMPLE_RATE
from wyoming_eveflow.parakeet.builder.encoder import MAX_FRAMES
from wyoming_eveflow.parakeet.conditioning import condition

TEXTS = ("Stop.", "Turn on the kitchen light.", "Set a timer for ten minutes.")

utterances = st.lists(
    st.tuples(st.sampled_from(TEXTS), st.sampled_from([0, 0.1, 0.3, 0.8, 2, 3.5])),
    min_size=1,
    max_size=4,
)


def spoken(parts):
    samples = np.concatenate([pad(speak(text), 0, pause) for text, pause in parts])
    return samples + hiss(len(samples) / SAMPLE_RATE)


def split(samples):
    return list(segments_of([samples], Segmenter()))


def contents(segments):
    return [(s.start, s.end, s.samples.tobytes()) for s in segments]


@settings(max_examples=12)
@given(utterances, st.integers(100, 9000))
def test_chunking_changes_nothing_and_early_work_is_on_the_final_audio(parts, chunk):
    samples = spoken(parts)
    segmenter, closed, early = Segmenter(), [], []
    for start in range(0, len(samples), chunk):
        closed += segmenter.feed(samples[start : start + chunk])
        early += filter(None, [segmenter.pending])
    last = segmenter.pending
    closed += segmenter.finish()
    assert contents(closed) == contents(split(samples))
    assert last in (None, closed[-1])
    for segment in early:
        if segment in closed:
            assert contents([segment]) == contents([closed[closed.index(segment)]])


@settings(max_examples=12)
@given(utterances)
def test_segments_are_in_order_and_hold_all_the_speech(parts):
    samples = spoken(parts)
    covered = np.zeros(len(samples) + SAMPLE_RATE, int)
    for segment in split(samples):
        covered[segment.start : segment.end] += 1
    assert covered.max() == 1
    assert covered[np.flatnonzero(np.abs(samples) > 0.05)].all()


@pytest.mark.parametrize("voice", VOICES)
@pytest.mark.parametrize("dbfs", [-50, -6])
def test_a_first_word_after_a_quiet_room_is_kept_at_any_level(voice, dbfs):
    samples = pad(at_level(speak("Listen.", voice), dbfs), 0.5, 0.5)
    [segment] = split(samples + hiss(len(samples) / SAMPLE_RATE, -70))
    assert segment.start <= 0.5 * SAMPLE_RATE


def test_a_command_is_pending_within_home_assistants_usual_silence():
    segmenter = Segmenter()
    assert segmenter.feed(spoken([(TEXTS[1], 0.4)])) == []
    assert segmenter.pending


def test_speech_with_no_pause_is_cut_to_what_the_encoder_takes():
    text = "the quick brown fox jumps over the lazy dog and runs far away into the forest"
    voices = [np.resize(speak(text, voice), 60 * SAMPLE_RATE) for voice in VOICES[:2]]
    segments = split(sum(voices) / 2)
    assert max(len(condition(s.samples)) for s in segments) <= MAX_FRAMES * 0.08 * SAMPLE_RATE
    assert sum(len(s.samples) for s in segments) > 59 * SAMPLE_RATE


@pytest.mark.parametrize("samples", [hiss(0), hiss(0.01), hiss(5), hiss(5) * 0])
def test_silence_has_no_segment(samples):
    assert split(samples) == []
