import pytest
from hypothesis import given
from hypothesis import strategies as st

from wyoming_eveflow.wake.likeness import PhraseSounds

WORDS = st.lists(st.from_regex(r"[bdfklmnprst][aiou][bdflmnpt]", fullmatch=True), max_size=3)


@given(WORDS, WORDS.filter(bool), WORDS)
def test_a_phrase_is_found_whole_among_other_words(before, phrase, after):
    signs = PhraseSounds([" ".join(phrase)], "en").compare([*before, *phrase, *after])
    assert (signs["likeness"], signs["wrong_sounds"], signs["worst_word"]) == (1, 0, 0)


@pytest.mark.parametrize(
    ("heard", "expected"),
    [
        ("hey jar viss", {"same_sounds": 1, "sounds_before": 0}),
        ("oh hey jarvis stop", {"same_sounds": 1, "sounds_before": 1, "sounds_after": 4}),
        ("jarvis", {"same_sounds": 0, "worst_word": 1, "lost_share": 0.25}),
        ("hey jarvison", {"added_sounds": 2, "wrong_sounds": 2}),
        ("", {"likeness": 0, "lost_share": 1}),
    ],
)
def test_signs(heard, expected):
    assert PhraseSounds(["hey jarvis"], "en").compare(heard.split()).items() >= expected.items()
