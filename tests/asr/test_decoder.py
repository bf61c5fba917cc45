"""The searches on Parakeet itself."""

import random
from functools import cache

import pytest

from harness import corpus, mixing, scoring, synthesis
from wyoming_eveflow.asr.decoder import Decoder
from wyoming_eveflow.asr.guides import Guides
from wyoming_eveflow.asr.names.hotwords import Hotword, parse_hotword
from wyoming_eveflow.errors import EveflowError
from wyoming_eveflow.parakeet.speech_model import Parakeet
from wyoming_eveflow.parakeet.vocabulary import alphabets
from wyoming_eveflow.runtime import Cancellation

HARD_NAMES = [
    *("Sonoff switch", "Netatmo", "Somfy blinds", "Vizio", "Mikrotik", "Kodi", "Moccamaster"),
    *("Gaggenau", "Zappi", "Skadis", "Rivendell", "Etagere lamp"),
]
LISTED = [*HARD_NAMES, "Lamp 1", "Lamp 2", "Denon", "Pantry light", "Valve 13"]
either_search = pytest.mark.parametrize("search", ["beam", "greedy"])


@pytest.fixture(scope="module")
def frames(recognizer):
    @cache
    def frames(text):
        return recognizer.encode(synthesis.speak(text), Cancellation())

    return frames


@pytest.fixture(scope="module")
def hear(model, frames):
    decoders = {search: Decoder(Parakeet(model), search) for search in ("beam", "greedy")}

    def hear(text, names=(), search="beam", language="en", strength=1.0):
        hotwords = decoders[search].compile(map(parse_hotword, names), strength)
        return (
            decoders[search].decode(frames(text), Guides(hotwords), language, Cancellation()).text
        )

    return hear


def test_the_list_puts_hard_names_right(hear):
    def right(*arguments):
        return sum(
            name.lower() in hear(f"Turn on the {name}.", *arguments).lower() for name in HARD_NAMES
        )

    assert right() < right(LISTED, "greedy") < right(LISTED, "beam")
    assert right(LISTED, "beam") >= len(HARD_NAMES) - 2


@either_search
@pytest.mark.parametrize(
    "said",
    [
        "Turn on lamp three.",
        "Turn on the lamp.",
        "Set the lamp to fifty.",
        "Turn the den on.",
        "Open valve thirty.",
        "Turn off the sun room switch.",
        "Is the entry light on?",
        "What is the weather like in the morning?",
    ],
)
def test_speech_with_no_listed_name_is_left_alone(hear, search, said):
    assert hear(said, LISTED, search) == hear(said)


def test_a_name_isnt_held_back_by_a_shorter_one_within_it(hear):
    assert "Moonlyte" in hear("Turn on the moon light.", ["Moonlyte", "Moon"])


@either_search
def test_siblings_are_told_apart(hear, search):
    assert "Lamp 1" in hear("Turn on lamp one.", LISTED, search)
    assert scoring.words(hear("Turn lamp two off.", LISTED, search)) == "turn lamp 2 off"


@either_search
def test_a_strength_of_0_is_no_biasing(hear, search):
    said = "Turn on the heater."
    assert (
        hear(said, ["HEATER"], search, strength=0) == hear(said) != hear(said, ["HEATER"], search)
    )


@pytest.mark.parametrize(
    ("said", "listed"),
    [
        ("the eco bee", "ecobee"),
        ("the P M two point five monitor", "PM2.5 monitor"),
        ("kitchen light two", "kitchen_light_2"),
        ("the lamp, left", "Lamp (left)"),
        ("the heater", "🔥 Heater"),
        ("the upstairs, hallway", "Upstairs hallway"),
        ("Natasha", "Наташа"),
        ("Shivawn", "Siobhan | sounds like: shiv awn"),
        ("the eye kee ah trod free", "IKEA Trådfri | sounds like: ikea trod free"),
    ],
)
def test_a_name_is_heard_as_said_and_written_as_listed(hear, said, listed):
    text = hear(f"Turn on {said}.", [listed, "台所"])
    assert text.rstrip(".").endswith(f" {parse_hotword(listed).text}")


@pytest.mark.parametrize("said", ["Yoofy on.", "Da, kanyeshna, spasiba."])
def test_the_text_keeps_to_the_languages_alphabet(hear, said):
    assert alphabets(hear(said, language="en")) == {"LATIN"}
    assert alphabets(hear(said, language="ru")) <= {"CYRILLIC"}


def test_languages(recognizer):
    assert len(recognizer.parakeet.languages) == 25
    with pytest.raises(EveflowError, match="doesn't know the language 'ja-JP'"):
        recognizer.parakeet.resolve_language("ja-JP")


@either_search
def test_noise_holds_none_of_5000_names(model, recognizer, search):
    """Without the voice activity check, which would drop it first."""
    chance = random.Random(0)
    syllables = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
    names = {"".join(chance.choices(syllables, k=chance.randint(2, 4))) for _ in range(6000)}
    decoder = Decoder(Parakeet(model), search)
    hotwords = decoder.compile(map(Hotword, sorted(names)[:5000]))
    for noise in [mixing.hiss(2), *(clip.samples for clip in corpus.clips("noise")[::20])]:
        frames = recognizer.encode(noise[:48_000], Cancellation())
        plain = decoder.decode(frames, None, "en", Cancellation()).text
        assert decoder.decode(frames, Guides(hotwords), "en", Cancellation()).text == plain
