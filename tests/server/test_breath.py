import pytest

from harness.mixing import silence
from harness.scoring import words
from harness.synthesis import speak
from wyoming_eveflow.asr.segmenter import Segmenter
from wyoming_eveflow.runtime import Cancellation
from wyoming_eveflow.server.breath import Breath, starting_with
from wyoming_eveflow.wake.phrase import Phrase


@pytest.mark.parametrize(
    ("heard", "text", "mended"),
    [
        ("set a timer", "We've set a timer.", "Set a timer."),
        ("activate the alarm", "Deactivate the alarm.", "Deactivate the alarm."),
        ("lock the door", "Unlock the door.", "Unlock the door."),
        ("open the door", "Don't open the door.", "Don't open the door."),
        ("light off", "Bedroom light off.", "Bedroom light off."),
        ("offne die", "Er, öffne die Tür.", "Öffne die Tür."),
        ("opened the door", "Open the door.", "Open the door."),
        ("no no no", "No no no.", "No no no."),
        ("stop", "Don't stop.", "Don't stop."),
        ("to my list", "Add apples to my list.", "Add apples to my list."),
        ("turn on", "", ""),
    ],
)
def test_only_a_stray_start_is_taken_away(heard, text, mended):
    assert starting_with(heard.split(), text) == mended


@pytest.mark.parametrize(("phrase", "first"), [("computer", "set"), ("smart mirror", "we")])
def test_a_text_is_mended_only_if_parakeet_finds_the_phrase(recognizer, phrase, first):
    breath = Breath(Phrase("a", phrase), speak("Computer,"), speak("Set a timer."))
    segmenter = Segmenter()
    [segment] = [*segmenter.feed(breath.in_front_of(silence(0))), *segmenter.finish()]
    mended = breath.mend("We set a timer.", segment, recognizer, Cancellation())
    assert words(mended).split()[0] == first
