"""The server ends commands. Its clock follows the audio, so a busy machine changes nothing."""

import asyncio
from types import SimpleNamespace

import numpy as np
import pytest
from wyoming.audio import AudioStop

from harness.mixing import hiss, silence
from harness.scoring import words
from harness.serving import until
from harness.synthesis import VOICES, speak
from tests.asr.scenes import COMMAND, NEWS, in_quiet, said, with_television
from wyoming_eveflow.audio import SAMPLE_RATE
from wyoming_eveflow.server.pace import Pace
from wyoming_eveflow.voice_activity import FRAME

HOME = {
    "name": [{"in": "Kitchen light", "context": {"domain": "light"}}],
    "area": [{"in": "Kitchen"}],
    "floor": [],
}


@pytest.fixture
async def server(start):
    server = await start(only="asr", end_of_command="server")
    assert not await (await server.control()).configure(sentences={"home": HOME})
    return server


@pytest.fixture
async def satellite(server, monkeypatch):
    """`play` streams until the answer, and gives its words and how many seconds were sent."""
    note = Pace.note
    monkeypatch.setattr(Pace, "note", lambda pace, seconds, _: note(pace, seconds, seconds))
    client = await server.connect()

    async def play(samples):
        await client.start_transcribing(language="en")
        endless = np.concatenate([samples, hiss(16, -70)])
        for end in range(FRAME, len(endless), FRAME):
            events = await client.send_in_step(endless[end - FRAME : end])
            await until(lambda: not server.services.asr_queue.samples)
            if events:
                [transcript] = events
                return words(transcript.data["text"]), end / SAMPLE_RATE
        pytest.fail("no answer")

    return SimpleNamespace(client=client, play=play)


async def test_a_command_is_answered_soon_and_only_once(server, satellite):
    command = said(COMMAND)
    text, seconds = await satellite.play(in_quiet(silence(0.5), command))
    assert text == words(COMMAND)
    assert 0.2 < seconds - 0.5 - len(command) / SAMPLE_RATE < 0.6
    assert not server.services.transcriptions

    begun = len(server.recognizer.begun)
    assert not await satellite.client.send_in_step(in_quiet(said("What time is it?")))
    await satellite.client.send(AudioStop())
    assert not await satellite.client.sync()
    assert len(server.recognizer.begun) == begun
    assert (await satellite.play(in_quiet(silence(0.5), command)))[0] == words(COMMAND)


@pytest.mark.parametrize("before", [0.5, 2.5])
async def test_a_television_neither_delays_the_answer_nor_gets_into_it(satellite, before):
    command = said(COMMAND)
    text, seconds = await satellite.play(with_television(command, before))
    assert text == words(COMMAND)
    assert seconds - before - len(command) / SAMPLE_RATE < 0.8


@pytest.mark.parametrize("voice", VOICES)
@pytest.mark.parametrize(
    ("first", "pause", "rest"),
    [("Turn off the lights", 0.35, "in the kitchen."), ("Set a timer for", 1, "ten minutes.")],
)
async def test_a_pause_inside_a_command_does_not_end_it(satellite, voice, first, pause, rest):
    scene = in_quiet(silence(0.5), said(first, voice), silence(pause), said(rest, voice))
    text, _ = await satellite.play(scene)
    assert text.replace("10", "ten") == words(f"{first} {rest}")


async def test_relaxed_allows_a_longer_pause(server, satellite):
    control = await server.control()
    assert not await control.configure(sentences={"home": HOME}, end_of_command="relaxed")
    scene = in_quiet(
        silence(0.5), said("Turn off the lights"), silence(0.8), said("in the kitchen.")
    )
    assert (await satellite.play(scene))[0] == "turn off the lights in the kitchen"


async def test_free_speech_survives_a_natural_pause(satellite):
    scene = in_quiet(silence(0.5), said(NEWS[1]), silence(0.7), said(NEWS[2]))
    assert (await satellite.play(scene))[0] == words(f"{NEWS[1]} {NEWS[2]}")


@pytest.mark.parametrize("room", [silence(9), hiss(9, -35)], ids=["muted", "hissing"])
async def test_a_wake_and_then_nothing_ends_empty_at_8_seconds(satellite, room):
    assert await satellite.play(room) == ("", pytest.approx(8, abs=0.1))


async def test_a_voice_that_never_stops_is_answered_at_15_seconds(satellite):
    text, seconds = await satellite.play(np.concatenate([said(text) for text in NEWS * 2]))
    assert text.startswith(words(" ".join(NEWS)))
    assert seconds == pytest.approx(15, abs=0.1)


async def test_a_request_keeps_the_mode_that_it_began_in(server, satellite):
    playing = asyncio.create_task(satellite.play(in_quiet(silence(3), said(COMMAND))))
    await until(lambda: server.services.transcriptions)
    assert not await (await server.control()).configure(end_of_command="client")
    assert (await playing)[0] == words(COMMAND)


async def test_audio_stop_still_ends_a_request(server):
    client = await server.connect()
    assert words(await client.transcribe(speak("Set a timer for"))) == "set a timer for"


async def test_a_recording_sent_faster_than_it_plays_is_transcribed_whole(server):
    client = await server.connect()
    scene = in_quiet(said(COMMAND), silence(2.5), said(NEWS[1]), silence(9), said(NEWS[2]))
    assert words(await client.transcribe(scene)) == words(f"{COMMAND} {NEWS[1]} {NEWS[2]}")
