import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.mixing import pad
from harness.synthesis import VOICES, speak
from wyoming_eveflow.errors import ModelError
from wyoming_eveflow.wake.detector import WakeDetector
from wyoming_eveflow.wake.phrase import Phrase, slug
from wyoming_eveflow.wake.sensitivity import sensitivity_for, threshold_at


@pytest.mark.parametrize("engine", ["direct", "sherpa"])
def test_bad_phrases_are_refused_by_name_and_the_rest_work(wake_model, listening, woken, engine):
    refused = {
        Phrase("blank", ""): "empty",
        Phrase("marks", "!!!"): "empty",
        Phrase("emoji", "🎉"): "empty",
        Phrase("long", "a" * 500): "too-long",
        Phrase("many", "hello", ("hallo",) * 11): "too-long",
        Phrase("again", "Computer!"): "duplicate",
        Phrase("computer", "other words"): "duplicate",
        Phrase("russian", "привет дом"): "unwritable",
        Phrase("german", "Hallo Jürgen", language="de-DE"): "needs-parakeet",
    }
    detector = listening(WakeDetector(wake_model, engine), "computer", *refused)
    accepted, *reports = detector.phrases.reports
    assert (accepted.state, accepted.engine) == ("ok", engine)
    assert [(r.name, r.state, r.code) for r in reports] == [
        (phrase.name, "refused", code) for phrase, code in refused.items()
    ]
    assert woken(detector, pad(speak("Computer.", VOICES[1]), 0.5, 1.5)) == ["computer"]


@pytest.mark.parametrize(
    ("text", "state"),
    [
        *((text, "weak") for text in ("Hal", "okay", "Eve", "Jeeves", "hello", "thank you")),
        *((text, "ok") for text in ("hey eve", "alexa", "computer", "R2-D2", "okay nabu")),
    ],
)
def test_a_weak_phrase_is_accepted_with_a_warning(direct, listening, text, state):
    [report] = listening(direct, text).phrases.reports
    assert (report.state, bool(report.reason)) == (state, state == "weak")
    assert len(direct.phrases.targets) == 1


@settings(max_examples=30)
@given(st.text(max_size=12) | st.text("abcehikqswxy' -2", max_size=100), st.floats(0, 1))
def test_any_text_is_refused_or_listened_for(direct, listening, text, sensitivity):
    phrases = listening(direct, Phrase("name", text, sensitivity=sensitivity)).phrases
    assert len(phrases.targets) == (phrases.reports[0].state != "refused")
    for event in direct.spot(pad(speak("Computer."), 0.1, 0.4)):
        assert event.score < event.threshold == threshold_at(sensitivity)


@given(st.floats(0, 1))
def test_a_threshold_gives_back_its_sensitivity(sensitivity):
    assert sensitivity_for(threshold_at(sensitivity)) == pytest.approx(sensitivity)


def test_with_no_model_each_phrase_says_so(listening):
    assert [report.code for report in listening(WakeDetector(None), "hi").phrases.reports] == [
        "no-model"
    ]


@pytest.mark.parametrize("engine", ["direct", "sherpa", "parakeet"])
def test_a_chosen_engine_needs_its_model(engine):
    with pytest.raises(ModelError, match=f"{engine} wake engine needs"):
        WakeDetector(None, engine)


@pytest.mark.parametrize(
    ("text", "name"),
    [("Hey, Zoë!", "hey_zoe"), ("what’s up doc", "whats_up_doc"), ("Привет дом", "привет_дом")],
)
def test_slug(text, name):
    assert slug(text) == name
