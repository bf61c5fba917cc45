import pytest

from wyoming_eveflow.asr.sentences.completeness import Completeness, completeness_of


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Never mind.", Completeness.WHOLE),
        ("Yes.", Completeness.WHOLE),
        ("Turn off the lights.", Completeness.UNPLACED),
        ("Turn off lamp two.", Completeness.EXTENSIBLE),
        ("Set a timer for ten minutes.", Completeness.EXTENSIBLE),
        ("Set a timer for", Completeness.UNFINISHED),
        ("Turn off the lights in the...", Completeness.UNFINISHED),
        ("Add milk.", Completeness.UNFINISHED),
        ("Play yellow submarine.", Completeness.FREE),
        ("Why is the sky blue?", Completeness.FREE),
        ("", Completeness.FREE),
    ],
)
def test_completeness(built_in, text, expected):
    assert completeness_of(built_in, text) == expected
