import re

import pytest

from tests.parakeet.scripted import transcript_of
from wyoming_eveflow.asr.names.command_words import command_words
from wyoming_eveflow.asr.names.guards import keeps_meaning


def allowed(marked, form, code):
    """Whether the name may replace the words in brackets."""
    before, inside, _ = re.split(r"[\[\]]", marked)
    transcript = transcript_of(re.sub(r"[\[\]]", "", marked), code)
    start = len(before.split())
    span = transcript.span(start, start + len(inside.split()))
    return keeps_meaning(transcript, span, form, command_words(code))


@pytest.mark.parametrize(
    ("heard", "form", "code"),
    [
        ("turn on the [lamps]", "lamp", "en"),
        ("auf die [Haushaltsliste]", "haushalt", "de"),
        ("turn the [den on]", "denon", "en"),
        ("turn the [den on] and the fan off", "denon", "en"),
        ("turn the [den on] for ten minutes", "denon", "en"),
        ("turn the [den on] to 50%", "denon", "en"),
        ("turn on the [lamp one] more time", "lamp one", "en"),
        ("turn up the [thermostat two] degrees", "thermostat two", "en"),
        ("baisse la [lampe un] peu", "lampe un", "fr"),
        ("dim de [lamp een] beetje", "lamp een", "nl"),
        ("open the [left blind]", "loft blind", "en"),
        ("open the [loft blind]", "left blind", "en"),
        ("turn the [sun off]", "sonoff", "en"),
        ("[night mode off]", "night mode on", "en"),
        ("start [night mode]", "night mode on", "en"),
        ("[unlock front]", "lock front", "en"),
        ("turn on [lamp three]", "lamp two", "en"),
        ("turn on [lamp 3]", "lamp two", "en"),
        ("turn on the [lamp]", "lamp two", "en"),
        ("turn on [lamp two]", "lamp", "en"),
        ("turn on [lamp twenty] two", "lamp twenty", "en"),
        ("turn on the [third floor]", "second floor", "en"),
        ("turn on [speaker D]", "speaker b", "en"),
        ("set the [lamp to] fifty", "lamp two", "en"),
        ("set the [lamp to] 50%", "lamp two", "en"),
        ("set the [lamp to] red", "lamp two", "en"),
        ("set the lamp to [green]", "greene", "en"),
        ("make the [lamp blue]", "lamp glue", "en"),
        ("set it to ten per [cent]", "scent", "en"),
        ("wake me [at ten]", "atten", "en"),
        ("schalte die [Lampe ein]", "lampe eins", "de"),
        ("schalte die [Lampe ein] und das Radio aus", "lampe eins", "de"),
        ("schalte die [Lampe aus]", "lampe acht", "de"),
        ("doe de [lamp aan]", "lamp een", "nl"),
    ],
)
def test_a_name_never_changes_what_the_command_means(heard, form, code):
    assert not allowed(heard, form, code)


@pytest.mark.parametrize(
    ("heard", "form", "code"),
    [
        ("switch off [Arlow]", "arlo", "en"),
        ("turn on the [den on]", "denon", "en"),
        ("turn on the [den on] for ten minutes", "denon", "en"),
        ("turn [lamp two] red", "lamp two", "en"),
        ("turn on the [right lamp]", "wright lamp", "en"),
        ("is the [den on] on", "denon", "en"),
        ("turn the [on sweet] off", "ensuite", "en"),
        ("is the [nuki luck] open", "nuki lock", "en"),
        ("turn on [spot for]", "spot four", "en"),
        ("set [lamp to] to fifty", "lamp two", "en"),
        ("turn [lamp to] off", "lamp two", "en"),
        ("turn on [header 3]", "heater three", "en"),
        ("turn on the [blue tea]", "bluetti", "en"),
        ("schalte [Lampe eins] ein", "lampe eins", "de"),
    ],
)
def test_a_name_may_take_words_that_the_command_can_spare(heard, form, code):
    assert allowed(heard, form, code)
