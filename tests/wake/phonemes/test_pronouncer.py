import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wyoming_eveflow.parakeet.languages import LANGUAGES
from wyoming_eveflow.wake.phonemes.matching import Pronunciations
from wyoming_eveflow.wake.phonemes.pronouncer import PHONEMES, pronunciations


@pytest.mark.parametrize(
    ("text", "language", "phonemes"),
    [
        ("hey computer", "en", "heIk@mpyut@r"),
        ("one eye", "en", "w@naI"),
        ("r two d two", "en", "artuditu"),
        ("oye casa", "es", "oyekasa"),
        ("bonjour maison", "fr", "boZurmezo"),
        ("schöne nacht", "de", "S@n@naht"),
        ("дом", "ru", "dom"),
    ],
)
def test_pronounces_by_the_language(text, language, phonemes):
    assert next(iter(pronunciations([text], language))) == phonemes


def test_a_doubtful_name_has_several_pronunciations():
    assert {"gladoUs", "gladoUz"} <= set(pronunciations(["glados"], "en"))


@pytest.mark.parametrize(("text", "language"), [("jarvis", "de"), ("джарвис", "ru")])
def test_a_name_may_be_said_as_in_english(text, language):
    assert any(way.endswith("arvIs") and "y" not in way for way in pronunciations([text], language))


def test_each_spelling_counts_in_full():
    found = pronunciations(["red", "blue"], "en")
    assert (found["red"], found["blu"]) == (1, 1)


def test_case_and_the_form_of_an_accent_do_not_matter():
    typed = unicodedata.normalize("NFD", "KÜCHE")
    assert pronunciations([typed], "de") == pronunciations(["küche"], "de")


@given(st.text(min_size=1, max_size=30).filter(str.split), st.sampled_from(LANGUAGES))
def test_any_text_gives_phonemes_that_can_be_matched(text, language):
    found = pronunciations([text], language)
    assert set("".join(found)) <= set(PHONEMES[1:])
    assert max(found.values()) == 1
    assert Pronunciations.of(found).count >= 1
