import pytest

from tests.parakeet.scripted import ScriptedModel, frames_of
from wyoming_eveflow.asr.decoder import Decoder
from wyoming_eveflow.asr.guides import Guides
from wyoming_eveflow.asr.names.hotwords import Hotword
from wyoming_eveflow.parakeet.speech_model import Parakeet
from wyoming_eveflow.runtime import Cancellation


@pytest.mark.parametrize("search", ["beam", "greedy"])
@pytest.mark.parametrize(
    "names",
    [("Living Room", "LivingRoom"), ("Bar", "Bär"), ("Lamp 2", "Lamp two")],
)
def test_each_of_two_names_with_the_same_letters_can_be_reached(names, search):
    decoder = Decoder(Parakeet(ScriptedModel()), search)
    for listed in (names, names[::-1]):
        hotwords = decoder.compile(map(Hotword, listed))
        for name in names:
            frames = frames_of(f"turn on the {name.lower()} now")
            text = decoder.decode(frames, Guides(hotwords), "en", Cancellation()).text
            assert text == f"turn on the {name} now"
