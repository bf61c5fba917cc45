import numpy as np
import pytest

from tests.parakeet.scripted import ScriptedModel, frame, frames_of
from wyoming_eveflow.asr.decoder import Decoder
from wyoming_eveflow.parakeet.best_path import MAX_TOKENS_PER_FRAME
from wyoming_eveflow.parakeet.speech_model import Parakeet
from wyoming_eveflow.runtime import Cancellation, Cancelled


def decode(*frames, language=None):
    return (
        Decoder(Parakeet(ScriptedModel()))
        .decode(np.array(frames), None, language, Cancellation())
        .text
    )


def test_durations_skip_frames():
    assert (
        decode(frame("a", 2), frame("x"), frame(None, 3), frame("x"), frame("x"), frame("b"))
        == "ab"
    )


def test_a_frame_that_never_ends_is_left():
    assert decode(frame("a", 0), frame(None, 0), frame("b")) == "a" * MAX_TOKENS_PER_FRAME + "b"


def test_special_tokens_give_way_to_the_next_best():
    assert decode(frame("a"), frame("<unk>", b=3), frame("<|en|>", c=3)) == "abc"


@pytest.mark.parametrize(
    ("language", "text"),
    [("en", "on"), ("en-GB", "on"), ("en_US", "on"), ("ru", "он"), (None, "оn")],
)
def test_the_language_chooses_the_alphabet(language, text):
    assert decode(frame("о", o=2), frame("n", н=2), language=language) == text


def test_cancelled_work_stops():
    cancellation = Cancellation()
    cancellation.cancel()
    with pytest.raises(Cancelled):
        Decoder(Parakeet(ScriptedModel())).decode(frames_of("stop"), None, None, cancellation)
