"""Speech through Parakeet and the sentences, with Home Assistant's matcher as the judge."""

import pytest

from benchmarks.data.commands import reported_home
from benchmarks.data.home import Home
from harness.mixing import pad, trimmed
from harness.scoring import words
from harness.synthesis import VOICES, speak
from wyoming_eveflow.audio import SAMPLE_RATE

HOME = Home(
    {
        "area": ["Kitchen", "Bedroom"],
        "light": ["Lamp", "Lamp 1", "Hall light", "Desk lamp"],
        "climate": ["Thermostat"],
        "lock": ["Front door"],
        "switch": ["Gaggia"],
    }
)


@pytest.fixture(scope="module")
def hear(recognizer):
    guides = HOME.guides(recognizer.decoder)

    def hear(said, voice=VOICES[0], language="en", lost_seconds=0):
        samples = speak(said, voice)[round(lost_seconds * SAMPLE_RATE) :]
        return recognizer.transcribe_command(pad(samples, 0, 0.5), guides, language)

    return hear


@pytest.mark.parametrize(
    ("said", "typed"),
    [
        ("Set the desk lamp to a hundred percent.", "set the desk lamp to 100%"),
        ("Set the desk lamp to fifty percent.", "set the desk lamp to 50%"),
        ("Set a timer for twelve minutes.", "set a timer for 12 minutes"),
        ("Start a fifteen-minute timer.", "start a 15 minute timer"),
        (
            "Set the desk lamp color temperature to twenty seven hundred kelvin.",
            "set the desk lamp color temperature to 2700 kelvin",
        ),
        ("Set the thermostat to twenty one point five degrees.", "set the thermostat to 21.5°"),
        ("Turn on lamp one.", "turn on lamp 1"),
        ("Turn off the hall light.", "turn off the hall light"),
        ("Pause the timer.", "pause the timer"),
        ("Turn on the Gaggia.", "turn on the gaggia"),
    ],
)
@pytest.mark.parametrize("voice", VOICES[:2])
def test_a_command_does_its_action(hear, said, typed, voice):
    heard = hear(said, voice)
    assert heard.is_sentence
    assert HOME.action(heard.text) == HOME.action(typed) is not None


@pytest.mark.parametrize(
    "said",
    [
        "Don't turn off the lamp.",
        "Turn off the lamp in ten minutes.",
        "Turn off the lamp later.",
        "Is the lamp on?",
        "Do not unlock the front door.",
        "Turn on the wall light.",
        "Turn on the lights in the bathroom.",
        "Unlock the back door.",
        "Set a timer for",
        "How many moons does Jupiter have?",
        "Add lamb to my shopping list.",
        "Play turn the page.",
    ],
)
def test_other_words_are_written_as_said(hear, said):
    assert words(hear(said).text) == words(said)


@pytest.mark.parametrize("word", ["Yes", "No", "Okay", "On", "Off", "Stop"])
def test_a_lone_answer_comes_out_as_that_word(hear, word):
    assert words(hear(f"{word}.", VOICES[1]).text) == word.lower()


@pytest.mark.parametrize(
    ("said", "language", "written"),
    [("Nine.", "de", "nein"), ("Stop.", "ru", "стоп"), ("See.", "es", "sí")],
)
def test_a_lone_answer_is_in_the_requests_language(hear, said, language, written):
    assert words(hear(said, VOICES[1], language).text) == written


@pytest.mark.parametrize("said", ["Turn off the desk lamp.", "Set a timer for five minutes."])
def test_a_command_survives_losing_its_start_to_a_chime(hear, said):
    assert HOME.action(hear(said, lost_seconds=0.15).text) == HOME.action(said) is not None


@pytest.mark.parametrize("said", ["Turn on the Govee lamp.", "Turn off the kitchen lights."])
def test_a_command_cut_off_in_a_word_switches_nothing_else(recognizer, said):
    home = reported_home()
    guides = home.guides(recognizer.decoder)
    speech = trimmed(speak(said))
    actions = [
        home.action(recognizer.transcribe_command(pad(speech[:end], 0.7, 0), guides, "en").text)
        for end in range(6400, len(speech), 1200)
    ]
    assert [action for action in actions if action not in (None, home.action(said))] == []
