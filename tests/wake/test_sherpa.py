import pytest

from wyoming_eveflow.errors import EveflowError
from wyoming_eveflow.wake.phrase import Phrase
from wyoming_eveflow.wake.sherpa import keywords_file


def test_keywords_file_has_a_line_for_each_spelling(wake_model):
    phrases = [Phrase("hey_eve", "Hey, Eve!", ("eve",)), Phrase("hal", "Hal", sensitivity=1)]
    assert keywords_file(wake_model, phrases).splitlines() == [
        "▁HE Y ▁E VE :1.00 #0.25 @hey_eve",
        "▁E VE :1.00 #0.25 @hey_eve",
        "▁HA L :2.00 #0.05 @hal",
    ]


def test_keywords_file_names_a_phrase_that_it_cannot_write(wake_model):
    with pytest.raises(EveflowError, match="привет"):
        keywords_file(wake_model, [Phrase("name", "привет")])
