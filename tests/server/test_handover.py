"""One breath, with clients that behave as Home Assistant does."""

import asyncio

import numpy as np
import pytest

from harness.mixing import hiss, pad
from harness.scoring import words
from harness.synthesis import VOICES, speak
from wyoming_eveflow.audio import SAMPLE_RATE
from wyoming_eveflow.server import handover
from wyoming_eveflow.server.joint import continues

COMMAND = "please turn on the kitchen light"
OTHER = "what is my secret number"


@pytest.fixture(scope="module")
def kitchen():
    return pad(speak(f"Computer {COMMAND}."), 0.6, 0.5)


@pytest.fixture(scope="module")
def study():
    return pad(speak(f"Computer {OTHER}?", VOICES[1]), 0.6, 0.5)


@pytest.fixture
async def server(start, wake_model, monkeypatch):
    # Wider, so that a stall of the machine can't come between two steps of a test.
    monkeypatch.setattr(handover, "_SAME_MOMENT_SECONDS", 0.3)
    monkeypatch.setattr(handover, "_RIVALS_SECONDS", 0.5)
    return await start(wake_model=wake_model, wake=("computer",))


async def woken(server, audio):
    """A wake stream that has lost the command's start, and ends in the middle of a sound."""
    stream = await server.connect()
    rest = await stream.play_until_woken(audio)
    loudest = 160 * int(rest[1600:6400].reshape(-1, 160).std(axis=1).argmax()) + 1600
    await stream.send_in_step(rest[:loudest])
    return stream, rest[loudest:]


async def switch(server, streams, *commands, pause=0, **socket_options):
    """Closes the wake streams, and gives the words of transcriptions that start right then."""
    clients = [await server.connect(**socket_options) for _ in commands]
    for stream in streams:
        stream.writer.close()
    await asyncio.sleep(pause)
    for client in clients:
        await client.start_transcribing(language="en")
    for client, audio in zip(clients, commands, strict=True):
        await client.send_audio(audio)
    return [words(await client.transcript()) for client in clients]


async def test_the_first_word_is_kept_once_and_the_phrase_is_left_out(server, kitchen):
    stream, rest = await woken(server, kitchen)
    assert await switch(server, [stream], rest) == [COMMAND]
    assert "please" not in (await switch(server, [], rest))[0]


async def test_an_unrelated_transcription_at_that_moment_gets_none_of_it(server, kitchen):
    stream, rest = await woken(server, kitchen)
    unrelated = speak(f"{OTHER.capitalize()}?")
    assert await switch(server, [stream], unrelated, rest) == [OTHER, COMMAND]
    stream, _ = await woken(server, kitchen)
    assert await switch(server, [stream], unrelated) == [OTHER]


async def test_two_satellites_waking_at_once_get_nothing(server, kitchen, study):
    streams, rests = zip(*[await woken(server, audio) for audio in (kitchen, study)], strict=True)
    alone = [words(await (await server.connect()).transcribe(r, language="en")) for r in rests]
    assert await switch(server, streams, *rests) == alone


@pytest.mark.parametrize("doubt", ["late", "still open", "another host", "two fit"])
async def test_in_any_doubt_nothing_is_handed_over(server, kitchen, doubt):
    stream, rest = await woken(server, kitchen)
    texts = await switch(
        server,
        [] if doubt == "still open" else [stream],
        *[rest] * (2 if doubt == "two fit" else 1),
        pause=0.7 if doubt == "late" else 0,
        local_addr=("127.0.0.2" if doubt == "another host" else "127.0.0.1", 0),
    )
    assert all(text.endswith("light") and "please" not in text for text in texts)


def test_a_joint_is_told_from_a_cut_between_recordings_of_one_voice():
    one, other = speak(f"Computer {COMMAND}."), speak(f"{OTHER.capitalize()}?")
    places = np.random.default_rng(0).integers(1600, SAMPLE_RATE, (200, 2))
    assert np.mean([continues(one[:a], one[a:]) for a, _ in places]) > 0.75
    assert np.mean([continues(one[:a], other[b:]) for a, b in places]) <= 0.01


def test_silence_hiss_and_scraps_continue_nothing():
    for audio in (hiss(1), hiss(1) * 0, hiss(1) * 0 + 0.5, speak("Stop.")[:8100]):
        assert not continues(audio[:8000], audio[8000:])
