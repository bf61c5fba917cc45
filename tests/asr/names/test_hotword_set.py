"""How names are compiled and written, on a model that spells out a given text."""

import string
import weakref

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.paths import TEST_DATA
from tests.parakeet.scripted import ScriptedModel, frame, frames_of
from wyoming_eveflow.asr.decoder import Decoder
from wyoming_eveflow.asr.guides import Guides
from wyoming_eveflow.asr.lexicon import lexicon
from wyoming_eveflow.asr.names.hotwords import Hotword, parse_hotword
from wyoming_eveflow.parakeet.languages import LANGUAGES, LANGUAGES_KEPT
from wyoming_eveflow.parakeet.speech_model import Parakeet
from wyoming_eveflow.runtime import Cancellation, Cancelled
from wyoming_eveflow.token_list import read_pieces

DECODERS = [Decoder(Parakeet(ScriptedModel()), search) for search in ("beam", "greedy")]
either_search = pytest.mark.parametrize("decoder", DECODERS, ids=["beam", "greedy"])


def written(decoder, heard, *names, language="en"):
    hotwords = decoder.compile(map(parse_hotword, names))
    return decoder.decode(frames_of(heard), Guides(hotwords), language, Cancellation()).text


@either_search
@pytest.mark.parametrize(
    ("heard", "name", "language"),
    [
        ("EcoBee", "ecobee", "en"),
        ("eco bee", "ECOBEE", "en"),
        ("PM 2.5 monitor", "PM2.5 monitor", "en"),
        ("p m two point five monitor", "PM2.5 monitor", "en"),
        ("kitchen light two", "kitchen_light_2", "en"),
        ("bulb 3", "Bulb Three", "en"),
        ("lamp left", "Lamp (left)", "en"),
        ("heater", "🔥 Heater", "en"),
        ("wifi router", "Wi-Fi router", "en"),
        ("T.V", "TV", "en"),
        ("Zoe's lamp", "Zoë’s lamp", "en"),
        ("upstairs, hallway", "Upstairs hallway", "en"),
        ("Петр", "Пётр", "ru"),
        ("Пётр", "Петр", "ru"),
        ("Lampe zwei", "Lampe 2", "de"),
        ("Wohnzimmer Lampe", "Wohnzimmerlampe", "de"),
        ("Wohnzimmerlampe", "Wohnzimmer Lampe", "de"),
        ("Wohnzimmer-Lampe", "Wohnzimmerlampe", "de"),
        ("Strasse", "Straße", "de"),
        ("Straße", "Strasse", "de"),
        ("Küche", "Kueche", "de"),
        ("Kueche", "Küche", "de"),
    ],
)
def test_a_name_is_written_as_listed(decoder, heard, name, language):
    assert written(decoder, f"{heard}?", name, language=language) == f"{name}?"


@either_search
@pytest.mark.parametrize(
    ("heard", "names", "language", "text"),
    [
        ("Is Zoe's on?", ["Zoë"], "en", "Is Zoë's on?"),
        ("Turn the lamp-off.", ["Lamp"], "en", "Turn the Lamp off."),
        ("Ouvre l'entree.", ["Entrée"], "fr", "Ouvre l'Entrée."),
        ("Call shiv awn.", ["Siobhan | sounds like: shiv awn"], "en", "Call Siobhan."),
        ("Call Peter.", ["Пётр | sounds like: peter"], "en", "Call Пётр."),
        ("The desk lamp and the lamp", ["LAMP", "Desk Lamp"], "en", "The Desk Lamp and the LAMP"),
        ("Lamp one", ["Lamp One", "lamp one | weight: 0"], "en", "Lamp one"),
        ("A garden in Denver, a den-like e-den", ["Den"], "en", None),
        ("The lamps and the clamp", ["Lamp"], "en", None),
        ("Schalte die Lampe ein.", ["Lampe 1"], "de", None),
    ],
)
def test_only_the_names_words_change(decoder, heard, names, language, text):
    assert written(decoder, heard, *names, language=language) == (text or heard)


def test_impossible_names_are_named_and_the_rest_work():
    hotwords = DECODERS[0].compile(map(Hotword, ["台所", "🔥", "x" * 300, "Lamp"]))
    refused = [(refusal.text[:3], refusal.code) for refusal in hotwords.refused]
    assert refused == [("台所", "unwritable"), ("🔥", "nothing-to-say"), ("xxx", "too-long")]
    assert hotwords.active == 1


@either_search
def test_a_requests_names_leave_the_shared_set_alone(decoder):
    shared = decoder.compile([Hotword("LAMP"), Hotword("Fan", weight=0)])
    extended = shared.extended(map(Hotword, ["Lamp", "FAN", "DESK", "MODE"]), "en", Cancellation())
    frames = frames_of("lamp fan desk mode")
    assert (
        decoder.decode(frames, Guides(extended), None, Cancellation()).text == "LAMP fan DESK MODE"
    )
    assert decoder.decode(frames, Guides(shared), None, Cancellation()).text == "LAMP fan desk mode"


def test_compiling_a_requests_names_can_be_cancelled():
    (cancellation := Cancellation()).cancel()
    with pytest.raises(Cancelled):
        DECODERS[0].compile([]).extended([Hotword("Lamp")], "en", cancellation)


@either_search
def test_a_very_long_name_is_found_only_by_its_spelling(decoder):
    name = "The Lamp That Stands Behind The Old Green Sofa In The Corner"
    assert written(decoder, name.lower(), name) == name
    assert decoder.compile([Hotword(name)]).indexes("en")[0].forms == []


def test_only_a_few_languages_stay_compiled():
    hotwords = DECODERS[0].compile([Hotword("Lamp 2")])
    indexes = [weakref.ref(hotwords.indexes(language)[0]) for language in LANGUAGES[:6]]
    assert sum(index() is not None for index in indexes) == LANGUAGES_KEPT
    assert lexicon.cache_info().currsize == LANGUAGES_KEPT


@either_search
def test_weight_and_strength_decide_a_close_call(decoder):
    frames = np.array([*frames_of("mil"), frame("k", t=9)])

    def heard(weight, strength):
        hotwords = decoder.compile([Hotword("Milt", weight=weight)], strength)
        return decoder.decode(frames, Guides(hotwords), "en", Cancellation()).text

    assert heard(1, 1) == heard(5, 0) == heard(0, 2) == "milk"
    assert heard(5, 2) == "Milt"


@either_search
def test_an_abandoned_prefix_changes_nothing(decoder):
    frames = np.array([*frames_of("the mil"), frame("k", o=0.5), *frames_of("is here")])
    hotwords = decoder.compile([Hotword("Milovanovich", weight=2)])
    assert decoder.decode(frames, Guides(hotwords), "en", Cancellation()).text == "the milk is here"


@either_search
def test_no_name_is_made_out_of_blanks(decoder):
    frames = np.array([frame(None, **{"▁": 0.1, "a": 0.1, "b": 0.1})] * 12)
    hotwords = decoder.compile([Hotword("Abba", weight=5)], strength=2)
    assert decoder.decode(frames, Guides(hotwords), "en", Cancellation()).text == ""


_HEARD = st.text("abeont 12.,'-%ßя", max_size=25)


@either_search
@given(
    _HEARD, st.lists(_HEARD | st.text(max_size=8), max_size=4), st.sampled_from([None, *LANGUAGES])
)
def test_any_names_on_any_text(decoder, heard, names, language):
    """The text is the plain one, or holds a listed name."""
    frames = frames_of(heard)
    hotwords = decoder.compile([Hotword(name, weight=5) for name in names], strength=2)
    text = decoder.decode(frames, Guides(hotwords), language, Cancellation()).text
    listed = [name.text for name in hotwords.indexes(language or "en")[0].names]
    assert text == decoder.decode(frames, None, language, Cancellation()).text or any(
        name in text for name in listed
    )


def test_names_compile_from_an_english_models_bare_piece_list():
    model = ScriptedModel()
    model.pieces = (
        read_pieces(TEST_DATA / "models/parakeet-v2-tokens.txt")
        if TEST_DATA
        else ("<unk>", "▁", "▁the", "ing", *string.ascii_letters)
    )
    decoder = Decoder(Parakeet(model))
    hotwords = decoder.compile(map(Hotword, ["ecobee", "PM2.5 monitor", "Café 2", "电视"]))
    assert decoder.parakeet.languages == ("en",)
    assert hotwords.active == 3
    assert [refusal.text for refusal in hotwords.refused] == ["电视"]
