import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wyoming_eveflow.parakeet.languages import LANGUAGES
from wyoming_eveflow.text import MAX_FORMS, fold, spoken_forms, tidy


@pytest.mark.parametrize(
    ("written", "language", "said"),
    [
        ("Lamp 2", "en", "lamp two"),
        ("kitchen_light_2", "en", "kitchen light two"),
        ("PM2.5 monitor", "en", "p m two point five monitor"),
        ("Room 101", "en", "room one oh one"),
        ("Room 101", "en", "room one hundred and one"),
        ("2nd floor", "en", "second floor"),
        ("R2-D2", "en", "r two d two"),
        ("Lamp (left)", "en", "lamp left"),
        ("🔥 Heater", "en", "heater"),
        ("Tom & Jerry™", "en", "tom and jerry"),
        ("Zoë’s lamp", "en", "zoë's lamp"),
        ("LivingRoom", "en", "living room"),
        ("o.k. Nabu", "en", "o k nabu"),
        ("Lampe 1", "de", "lampe eins"),
        ("Lampe 21", "de", "lampe einundzwanzig"),
        ("1. Stock", "de", "erster stock"),
        ("Chambre 3", "fr", "chambre trois"),
        ("Лампа 2", "ru", "лампа два"),
    ],
)
def test_a_name_has_the_form_in_which_it_is_said(written, language, said):
    assert said in spoken_forms(written, language)


@pytest.mark.parametrize("written", ["", "!!!", "🔥", " _ "])
def test_nothing_to_say(written):
    assert spoken_forms(written) == []


@pytest.mark.parametrize(
    ("one", "other"),
    [("Пётр", "петр"), ("Straße", "STRASSE"), ("Trådfri", "tradfri"), ("Zoë’s", "zoe's")],
)
def test_spellings_fold_alike(one, other):
    assert fold(one) == fold(other)


@given(st.text(max_size=40), st.sampled_from(LANGUAGES))
def test_any_text_has_a_few_forms_in_plain_words(text, language):
    forms = spoken_forms(text, language)
    assert len(forms) == len(set(forms)) <= MAX_FORMS
    assert all(form and form == " ".join(form.split()) for form in forms)


@given(st.text(max_size=40))
def test_tidy_text_is_one_line_that_stays_as_it_is(text):
    tidied = tidy(text)
    assert len(tidied.splitlines()) <= 1
    assert tidy(tidied) == tidied == tidy(unicodedata.normalize("NFD", text))


@pytest.mark.parametrize(
    ("written", "folded"),
    [
        ("Ærø Œuf", "aero oeuf"),
        ("Łódź Đak", "lodz dak"),
        ("Ħal ışık", "hal isik"),
        ("Þórð", "þord"),
    ],
)
def test_folding_keeps_the_names_that_home_assistant_has_stored(written, folded):
    assert fold(written) == folded
