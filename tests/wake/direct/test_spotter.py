import gc
import tracemalloc

import numpy as np
import pytest

from harness.corpus import clips
from harness.mixing import add_noise, at_level, hiss, pad, silence
from harness.synthesis import VOICES, speak
from wyoming_eveflow.audio import SAMPLE_RATE
from wyoming_eveflow.wake.phrase import Phrase

QUICK_VOICES = VOICES[:2]
CHUNK = 5120


def said(text, voice=VOICES[0]):
    return pad(speak(text, voice), 0.6, 1)


def trimmed(samples):
    loud = np.flatnonzero(np.abs(samples) > np.abs(samples).max() / 50)
    return samples[loud[0] : loud[-1]]


@pytest.mark.parametrize("phrase", ["alexa", "computer", "jarvis"])
def test_wakes_on_nearly_everyone(direct, listening, woken, phrase):
    recorded = [clip.samples for clip in clips("wake") if clip.text == phrase][5::16]
    samples = recorded or [speak(f"{phrase}.", voice) for voice in QUICK_VOICES]
    listening(direct, phrase)
    once = [woken(direct, pad(clip, 0.5, 1)) == [phrase] for clip in samples]
    assert np.mean(once) >= 0.9


def test_wakes_once_at_every_offset_in_a_chunk(direct, listening, woken):
    listening(direct, "hey eve")
    # Talk keeps the encoder running, so the phrase really does move within its chunks.
    before, phrase = speak("Good morning."), speak("Hey Eve.", VOICES[1])
    for offset in range(0, CHUNK, 430):
        audio = np.concatenate([before, silence(0.5 + offset / SAMPLE_RATE), phrase, silence(1)])
        assert woken(direct, audio) == ["hey_eve"], offset


@pytest.mark.parametrize("room", [silence, hiss])
def test_wakes_once_after_any_length_of_quiet(direct, listening, room):
    phrase, minute = speak("Computer."), room(60)
    blocks = [room(1.5), phrase, minute, phrase, *[minute] * (60 if room is silence else 2), phrase]
    events = listening(direct, "computer").spot(iter([*blocks, room(1)]))
    ends = np.cumsum([len(block) for block in blocks])[[1, 3, -1]]
    assert [event.end for event in events if event.detected] == pytest.approx(ends, abs=4000)


@pytest.mark.parametrize("voice", QUICK_VOICES)
def test_half_a_phrase_does_not_wake(direct, listening, woken, voice):
    listening(direct, "hey jarvis")
    assert woken(direct, said("Hey Jarvis.", voice)) == ["hey_jarvis"]
    halves = [said("Hey.", voice), silence(8), said("Jarvis.", voice)]
    assert woken(direct, np.concatenate(halves)) == []


def test_a_pause_between_the_words_is_allowed(direct, listening, woken):
    words = [pad(trimmed(speak(word, VOICES[1])), 0.35, 0) for word in ("Hey,", "computer.")]
    assert woken(listening(direct, "hey computer"), pad(np.concatenate(words), 0.5, 1))


@pytest.mark.parametrize(
    ("typed", "spoken"),
    [
        ("Café 2", "Cafe two."),
        ("R2-D2", "Are two dee two."),
        ("o.k. Nabu", "Okay, nah boo."),
        ("Hey, Zoë!", "Hey Zoey."),
        ("what's up doc", "What's up, doc?"),
        ("hey Rhasspy", "Hey raspy."),
        ("snowboy", "Snow boy."),
    ],
)
def test_a_phrase_is_understood_as_spoken(both, listening, woken, typed, spoken):
    assert len(woken(listening(both, typed), said(spoken, VOICES[1]))) == 1


def test_another_spelling_wakes_the_same_phrase(direct, listening, woken):
    audio = said("Hey shiv on.", VOICES[1])
    assert woken(listening(direct, "hey Siobhan"), audio) == []
    listening(direct, Phrase("hey_siobhan", "hey Siobhan", ("hey shivon",)))
    assert woken(direct, audio) == ["hey_siobhan"]


@pytest.mark.parametrize("voice", QUICK_VOICES)
@pytest.mark.parametrize("text", ["Heavy.", "Hey Steve.", "Alexander.", "Harvest."])
def test_a_near_sound_does_not_wake(direct, listening, woken, text, voice):
    listening(direct, "hey eve", "computer", "alexa", "jarvis")
    assert woken(direct, said(text, voice)) == []


def test_a_near_miss_says_what_was_heard(direct, listening):
    [miss] = listening(direct, Phrase("c", "computer", sensitivity=0.25)).spot(
        said("Commuter.", VOICES[1])
    )
    assert (miss.detected, miss.heard) == (False, "commuter")
    assert miss.score < miss.threshold


def test_a_plain_phrase_wakes_at_the_lowest_sensitivity(direct, listening, woken):
    listening(direct, Phrase("c", "computer", sensitivity=0))
    assert woken(direct, said("Computer.")) == ["c"]


@pytest.mark.parametrize(("text", "name"), [("Hey Jarvis.", "hey_jarvis"), ("Jarvis.", "jarvis")])
def test_of_two_overlapping_phrases_the_one_said_wakes(direct, listening, woken, text, name):
    assert woken(listening(direct, "jarvis", "hey jarvis"), said(text)) == [name]


def test_a_phrase_may_fill_the_whole_stream(direct, listening, woken):
    listening(direct, "computer")
    for extra in range(0, CHUNK, 1000):
        audio = pad(trimmed(speak("Computer.")), extra / SAMPLE_RATE, 0)
        assert woken(direct, audio) == ["computer"], extra


@pytest.mark.parametrize(
    "spoil",
    [
        lambda audio: np.round(at_level(audio, -45) * 32768) / 32768 + hiss(len(audio) / 16e3, -75),
        lambda audio: np.clip(audio * 30, -1, 1),
        lambda audio: audio / 2 + 0.3,
        lambda audio: add_noise(audio, hiss(1), 10),
    ],
    ids=["faint", "clipped", "offset", "noisy"],
)
def test_wakes_on_poor_audio(direct, listening, woken, spoil):
    assert woken(listening(direct, "computer"), spoil(said("Computer."))) == ["computer"]


def test_a_faint_phrase_wakes_soon_after_a_bang(direct, listening, woken):
    audio = np.concatenate([hiss(0.3, -6), at_level(said("Computer."), -45)])
    assert woken(listening(direct, "computer"), audio) == ["computer"]


def test_wakes_in_the_middle_of_a_sentence(direct, listening, woken):
    audio = said("Could you please ask the computer to turn on the light.")
    assert woken(listening(direct, "computer"), audio) == ["computer"]


def test_wakes_while_the_command_is_still_being_said(direct, listening):
    phrase, command = trimmed(speak("Computer,")), trimmed(speak("turn on the light."))
    [event] = listening(direct, "computer").spot(pad(np.concatenate([phrase, command]), 1, 1))
    assert event.detected
    assert event.at < SAMPLE_RATE + len(phrase) + len(command)
    assert event.end == pytest.approx(SAMPLE_RATE + len(phrase), abs=0.3 * SAMPLE_RATE)
    assert event.start == pytest.approx(SAMPLE_RATE, abs=0.2 * SAMPLE_RATE)


def test_a_pause_brings_the_detection_without_waiting_for_the_chunk(direct, listening):
    listening(direct, "computer")
    audio = np.concatenate([speak("Good morning."), silence(0.5)])
    for extra in range(0, CHUNK, 1280):
        spoken = np.concatenate([audio, silence(extra / SAMPLE_RATE), trimmed(speak("Computer."))])
        [event] = direct.spot(pad(spoken, 0, 1))
        assert event.at - len(spoken) < 0.35 * SAMPLE_RATE


def test_memory_stays_flat_while_a_room_is_never_quiet(direct, listening):
    stream = listening(direct, "computer").open()
    talk = np.concatenate([speak("Computer."), silence(0.3), speak("What is the weather like?")])

    def memory_after(rounds):
        assert sum(event.detected for _ in range(rounds) for event in stream.feed(talk)) == rounds
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    try:
        before, after = memory_after(6), memory_after(12)
    finally:
        tracemalloc.stop()
    assert after - before < 300_000  # the audio alone would be 2 MB
