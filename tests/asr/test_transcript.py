"""Spacing, and the pauses that a name may not straddle."""

import numpy as np
import pytest

from tests.parakeet.scripted import ScriptedModel, frame, frames_of, transcript_of
from wyoming_eveflow.asr.decoder import Decoder
from wyoming_eveflow.asr.guides import Guides
from wyoming_eveflow.asr.names.hotwords import Hotword
from wyoming_eveflow.parakeet.speech_model import Parakeet
from wyoming_eveflow.runtime import Cancellation


@pytest.mark.parametrize(
    ("pieces", "text"),
    [
        ("set it to -18 degrees", None),
        ("set it to $5", None),
        ("set it to .5", None),
        ("say 'hello' to me", None),
        ("it is  5 % , or so ? ", "it is 5%, or so?"),
    ],
)
def test_spaces_stay_where_they_belong(pieces, text):
    assert transcript_of(pieces).text == (text or pieces)


@pytest.mark.parametrize("search", ["beam", "greedy"])
@pytest.mark.parametrize(
    ("before", "silent_frames", "after", "text"),
    [
        ("the lamp,", 0, "one moment", "the lamp, one moment"),
        ("the lamp", 10, "one moment", "the lamp one moment"),
        ("go upstairs.", 10, "Hallway is cold", "go upstairs. Hallway is cold"),
        ("turn on the lamp,", 10, "one.", "turn on the Lamp 1."),
        ("the upstairs,", 0, "hallway light", "the Upstairs hallway light"),
    ],
)
def test_no_name_straddles_a_pause(search, before, silent_frames, after, text):
    decoder = Decoder(Parakeet(ScriptedModel()), search)
    guides = Guides(decoder.compile(map(Hotword, ["Lamp 1", "Upstairs hallway"])))
    frames = np.array([*frames_of(before), *[frame(None)] * silent_frames, *frames_of(after)])
    assert decoder.decode(frames, guides, "en", Cancellation()).text == text
