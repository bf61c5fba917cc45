import pytest

from wyoming_eveflow.server.info import advertised_phrase


@pytest.mark.parametrize(
    ("typed", "advertised"),
    [
        ("hey jarvis", "Hey Jarvis"),
        ("Hey,  Mycroft!", "Hey Mycroft"),
        ("ALEXA", "Alexa"),
        ("okay nabu", "Okay Nabu"),
        ("ok_nabu", "Okay Nabu"),
        ("O.K. Nabu", "Okay Nabu"),
        ("hey oklahoma", "Hey Oklahoma"),
        ("what’s up zoe\u0308", "What's Up Zoë"),
        ("привет, дом", "Привет Дом"),
    ],
)
def test_a_phrase_is_advertised_as_on_device_models_write_theirs(typed, advertised):
    assert advertised_phrase(typed) == advertised
