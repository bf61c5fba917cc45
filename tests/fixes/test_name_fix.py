from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.data.home import Home
from wyoming_eveflow.asr.names.hotwords import MAX_SOUNDS_LIKE, Hotword, parse_hotword
from wyoming_eveflow.fixes.name_fix import fix_name
from wyoming_eveflow.fixes.refusal import Refused
from wyoming_eveflow.fixes.suggestions import likest_names

NAMES = ["Siobhan", "Govee lamp", "Lamp 1", "Lamp 2", "Gaggia", "Denon", "Daikin", "R2-D2"]


@pytest.fixture(scope="module")
def guides(recognizer):
    return Home({"light": NAMES, "area": ["Den"]}).guides(recognizer.decoder)


def refusal(meant, heard, guides):
    with pytest.raises(Refused) as refused:
        fix_name(meant, [heard], guides, "en")
    return refused.value.code, refused.value.other


@pytest.mark.parametrize(
    ("meant", "heard", "name", "added"),
    [
        ("Siobhan", "Turn on the shivawn.", "Siobhan", "shivawn"),
        ("siobhan", "Turn the shiv awn off.", "Siobhan", "shiv awn"),
        ("Govee lamp", "Set the goofy, lamp to 50%.", "Govee lamp", "goofy lamp"),
        ("Gaggia", "Turn on the zhuzh.", "Gaggia", "zhuzh"),
        ("R2-D2", "Is the R to D to one?", "R2-D2", "r to d to"),
        ("Turn on the Govee lamp", "Turn on the goofy lamp.", "Govee lamp", "goofy lamp"),
        ("play songs by Sigur Rós", "Play songs by cigar ross.", "Sigur Rós", "cigar ross"),
    ],
)
def test_only_the_words_in_the_names_place_are_added(guides, meant, heard, name, added):
    fix = fix_name(meant, [heard], guides, "en")
    assert (fix.after.text, fix.added) == (name, (added,))
    assert (fix.before is not None) == (name in NAMES)


@pytest.mark.parametrize(
    ("meant", "heard", "reason"),
    [
        ("Gaggia", "Turn on the garage.", ("everyday", "")),
        ("Lamp 2", "Turn on lamp four.", ("everyday", "")),
        ("Lamp 1", "Turn on lamp too.", ("other-name", "Lamp 2")),
        ("Daikin", "Turn on the Denon.", ("other-name", "Denon")),
        ("Denon", "Turn the den on.", ("other-name", "Den")),
        ("Siobhan", "What's up?", ("unlike", "")),
        ("Siobhan", "", ("unlike", "")),
        ("Denon", "Turn on the denon.", ("already-right", "")),
        ("Denon | weight: 5", "Turn on the dennen.", ("unusable-name", "")),
        ("!!!", "Turn on the dennen.", ("unusable-name", "")),
    ],
)
def test_a_fix_that_would_do_harm_or_nothing_is_refused(guides, meant, heard, reason):
    assert refusal(meant, heard, guides) == reason


def test_only_an_unusual_name_is_favoured(guides):
    assert fix_name("Govee lamp", ["Turn on the goofy lamp."], guides, "en").after.strength > 1
    assert fix_name("Lamp 1", ["Turn on lamb one."], guides, "en").after.strength == 1


def test_a_new_name_is_listed_without_the_everyday_word(guides):
    fix = fix_name("Narwal", ["Start the novel."], guides, "en")
    assert fix.after == Hotword("Narwal")
    assert [(left.code, left.heard) for left in fix.left_out] == [("everyday", "novel")]


def test_earlier_notes_are_kept_up_to_the_limit(guides):
    def listing(*ways):
        return replace(guides, hotwords=guides.hotwords.changed(Hotword("Siobhan", ways, 4)))

    heard = ["Turn on the shivawn.", "Turn off the shiv awn.", "Is the chevonne on?"]
    fix = fix_name("Siobhan", heard, listing("shivon"), "en")
    assert fix.after == Hotword("Siobhan", ("shivon", "shivawn", "chevonne"), 4)
    full = listing(*(f"shivon{'n' * n}" for n in range(MAX_SOUNDS_LIKE)))
    assert refusal("Siobhan", heard[0], full) == ("too-many-spellings", "")


@given(st.text(max_size=30), st.text("shivawn ,|:2weight'", max_size=30))
def test_whatever_is_added_reads_back_from_notes(guides, meant, heard):
    for name in (meant, "Siobhan"):
        try:
            fix = fix_name(name, [f"Turn on the {heard}"], guides, "en")
        except Refused:
            continue
        read = parse_hotword(fix.after.text, f"sounds like: {', '.join(fix.added)}")
        assert read == Hotword(fix.after.text, fix.added)


def test_the_name_that_sounds_likest_is_suggested_first(guides):
    assert likest_names("Turn on the goofy lamb.", guides.hotwords)[0] == "Govee lamp"
    assert likest_names("", guides.hotwords) == []
