from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.serving import wake_phrase
from wyoming_eveflow.fixes.phrase_fix import (
    HIGHEST_SENSITIVITY,
    LOWEST_SENSITIVITY,
    PhraseFixer,
    Saying,
)
from wyoming_eveflow.fixes.refusal import Refused
from wyoming_eveflow.wake.detector import WakeDetector
from wyoming_eveflow.wake.phrase import Phrase
from wyoming_eveflow.wake.sensitivity import NEAR_MISS, threshold_at

JARVIS = Phrase("jarvis", "hey jarvis")
STEP = 0.05


@pytest.fixture(scope="module")
def fixer_of(wake_model):
    detector = WakeDetector(wake_model)

    def fixer_of(phrase, recognizer=None):
        detector.phrases = detector.compile([phrase, Phrase("marvin", "hey marvin")])
        return PhraseFixer(detector, phrase.name, recognizer)

    return fixer_of


@pytest.fixture(scope="module")
def fixer(fixer_of):
    return fixer_of(JARVIS)


@given(st.floats(threshold_at(HIGHEST_SENSITIVITY), threshold_at(0.5), exclude_max=True))
def test_a_near_miss_is_accepted_by_the_least_step(fixer, score):
    after = fixer.accept(Saying(score, ("hey jervis",))).after
    assert after.spellings == ()
    assert (
        threshold_at(after.sensitivity) <= score < threshold_at(round(after.sensitivity - STEP, 2))
    )


@given(st.floats(threshold_at(0.5), threshold_at(LOWEST_SENSITIVITY), exclude_max=True))
def test_a_wake_is_rejected_by_the_least_step(fixer, score):
    after = fixer.reject(Saying(score, ())).after
    assert (
        threshold_at(round(after.sensitivity + STEP, 2)) <= score < threshold_at(after.sensitivity)
    )


def test_beyond_the_safe_sensitivity_a_spelling_is_added(fixer):
    fix = fixer.accept(Saying(NEAR_MISS, ("Hey, Jervis!",)))
    assert fix.after == replace(JARVIS, spellings=("hey jervis",))
    assert fix.scores is None


@pytest.mark.parametrize(
    ("text", "heard", "code"),
    [
        ("hey jarvis", "hey marvis", "other-phrase"),
        ("hey jarvis", "jar", "unlike"),
        ("hey jarvis", "good morning", "unlike"),
        ("hey jarvis", "hey jarvis", "too-far"),
        ("hey thera", "hey there", "everyday"),
    ],
)
def test_a_spelling_that_would_capture_other_speech_is_refused(fixer_of, text, heard, code):
    with pytest.raises(Refused, match=code):
        fixer_of(Phrase("own", text)).accept(Saying(NEAR_MISS, (heard,)))


def test_a_sure_wake_is_not_rejected_unless_a_spelling_caused_it(fixer_of):
    fixer = fixer_of(replace(JARVIS, spellings=("hey service",)))
    assert fixer.reject(Saying(9, ("Hey service.",))).after == JARVIS
    with pytest.raises(Refused, match="too-sure"):
        fixer.reject(Saying(9, ("Hey Jarvis.",)))


def test_teaching_finds_how_a_phrase_is_said(fixer_of, recognizer):
    fixer = fixer_of(Phrase("own", "hey Saoirse"), recognizer)
    tries = [fixer.try_in(wake_phrase(text)) for text in ("hey seersha", "hey, seersha")]
    assert max(saying.score for saying in tries) < threshold_at(0.5)
    assert fixer.try_in(wake_phrase("turn on the kitchen light")) is None

    taught = fixer.teach(tries).after
    assert taught.sensitivity <= HIGHEST_SENSITIVITY
    assert fixer.listen(wake_phrase("hey seersha!"), taught).score >= threshold_at(
        taught.sensitivity
    )


def test_teaching_changes_nothing_for_a_voice_that_wakes_clearly(fixer):
    with pytest.raises(Refused, match="already-right"):
        fixer.teach([fixer.try_in(wake_phrase("hey jarvis"))])
