"""No command is lost to the silence around it, and noise is no command."""

import jiwer
import numpy as np
import pytest

from harness.corpus import clips
from harness.mixing import at_level, hiss, pad
from harness.paths import TEST_DATA
from harness.scoring import word_error_rate, words
from harness.synthesis import VOICES, speak
from tests.asr.scenes import COMMAND, NEWS
from wyoming_eveflow.audio import SAMPLE_RATE, read_file


@pytest.fixture
def hear(recognizer):
    return lambda samples: words(recognizer.transcribe(samples, None, "en"))


def test_digital_silence_around_a_command_changes_nothing(hear):
    command = speak(COMMAND)
    paddings = [(tenths / 10, 0) for tenths in range(21)]
    paddings += [(0, tenths / 10) for tenths in range(1, 21)] + [(0.5, 0.5)]
    assert {hear(pad(command, *padding)) for padding in paddings} == {words(COMMAND)}


@pytest.mark.parametrize("voice", VOICES[:2])
@pytest.mark.parametrize("word", ["Stop.", "Next.", "Cancel."])
def test_one_word(hear, word, voice):
    assert hear(pad(speak(word, voice), 0.3, 0.7)) == words(word)


@pytest.mark.parametrize("voice", VOICES)
def test_speech_at_minus_50_dbfs(hear, voice):
    faint = at_level(pad(speak(COMMAND, voice), 0.5, 0.7), -50)
    assert hear(np.round(faint * 32768) / 32768) == words(COMMAND)


@pytest.mark.parametrize("floor", [-200, -60])
def test_a_long_pause_inside_a_command(hear, floor):
    samples = np.concatenate([pad(speak("Turn on the light"), 0.2, 2), speak("in the kitchen.")])
    samples += np.round(hiss(len(samples) / SAMPLE_RATE, floor) * 32768) / 32768
    assert hear(samples) == "turn on the light in the kitchen"


def test_long_speech_is_transcribed_whole(hear):
    texts = NEWS * 5
    samples = np.concatenate(
        [pad(speak(text, VOICES[n % 3]), 0, 0.1 * (n % 5)) for n, text in enumerate(texts)]
    )
    assert len(samples) > 60 * SAMPLE_RATE
    assert word_error_rate([" ".join(texts)], [hear(samples)]) <= 0.02


@pytest.mark.parametrize("voice", VOICES)
@pytest.mark.parametrize("text", ["Good night.", "open the door.", "Volume up."])
def test_speech_with_no_quiet_around_it_gains_no_word(hear, text, voice):
    assert hear(speak(text, voice)) == words(text)


def test_speech_that_the_model_takes_for_russian_is_written_in_english(recognizer, hear):
    said = speak("Stop.")
    assert words(recognizer.transcribe(said)) == "стоп"
    assert hear(said) == "stop"
    if recorded := [clip for clip in clips("wake") if clip.text == "smart mirror"][:20]:
        # Half of these are Russian to the model, and it spells some as "smaart mirror".
        heard = [hear(clip.samples) for clip in recorded]
        assert jiwer.cer([clip.text for clip in recorded], heard) <= 0.12, heard


@pytest.mark.parametrize("word", ["No.", "On.", "Yes."])
def test_a_short_answer_is_not_taken_for_noise(hear, word):
    assert hear(pad(speak(word, VOICES[1]), 0.3, 0.7)) == words(word)
    recorded = [clip for clip in clips("words") if clip.text == words(word)]
    assert not [clip.path.name for clip in recorded if not hear(clip.samples)]


def synthetic_noises():
    time = np.arange(3 * SAMPLE_RATE, dtype=np.float32) / SAMPLE_RATE
    yield from (hiss(0), hiss(0.01), hiss(3) * 0, hiss(3), hiss(3, -15))
    yield 0.3 * np.sin(2 * np.pi * 50 * time)
    yield 0.3 * np.sin(2 * np.pi * 220 * 2 ** (np.floor(time * 4) / 12) * time)
    yield hiss(3, -10) * np.exp(-30 * (time % 0.5))


def test_silence_and_noise_give_nothing(hear):
    assert {hear(noise) for noise in synthetic_noises()} == {""}
    if TEST_DATA:
        recordings = sorted((TEST_DATA / "speech/noise").glob("[0-9]*.opus"))[::2]
        invented = [text for path in recordings if (text := hear(read_file(path)))]
        # A sneeze or a baby's cry is a human voice, and now and then passes for a word.
        assert len(invented) <= 1, invented
