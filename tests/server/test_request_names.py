"""A request's own names are bounded, and hold nobody else up."""

import random
import string
import threading

import pytest
from wyoming.asr import Transcribe
from wyoming.audio import AudioStop

from harness.mixing import silence
from harness.scoring import words
from harness.serving import until
from harness.synthesis import speak
from wyoming_eveflow.server.job_queue import Job
from wyoming_eveflow.server.net import slots
from wyoming_eveflow.server.net.limits import Limits


@pytest.mark.parametrize(
    ("names", "terms", "named"),
    [
        (["a"] * 38_000, None, "38000 entries, over the limit of 5000"),
        (["a"] * 2501, ["b"] * 2500, "5001 entries, over the limit of 5000"),
        (["1234 " * 50] * 3900, None, "975000 characters, over the limit of 100000"),
    ],
    ids=["many", "many together", "long"],
)
async def test_too_many_names_fail_only_that_request(asr_server, names, terms, named):
    client = await asr_server.connect()
    await client.send(Transcribe(transcript_names=names, transcript_terms=terms), AudioStop())
    error = await client.error()
    assert error.code == "too-many-names"
    assert named in error.text
    assert await client.transcribe(silence(0.1)) == ""


async def test_all_requests_names_share_one_limit(start, monkeypatch):
    monkeypatch.setattr(slots, "_MOST_CREDIT_SECONDS", 0)
    server = await start(Limits(name_characters=10), only="asr")
    idle, working = await server.connect(), await server.connect()
    await idle.start_transcribing(transcript_names=["Desk lamp"])
    await idle.send_in_step(silence(0.1))
    said = speak("Turn on lamp two.")
    assert "LAMP 2" in await working.transcribe(said, transcript_names=["LAMP 2"])
    assert "limit of 10 characters" in (await idle.error()).text
    assert not server.services.name_characters


@pytest.fixture
def release():
    event = threading.Event()
    yield event
    event.set()


async def test_slow_names_are_given_up_and_delay_no_command(start, release):
    server = await start(Limits(request_name_seconds=0.05), only="asr")
    queue = server.services.name_queue
    queue.add(Job(lambda _: release.wait(), (0,)))
    slow, other = await server.connect(), await server.connect()
    await slow.start_transcribing(transcript_names=["Desk lamp"])
    await slow.send_audio(silence(0.1))
    assert words(await other.transcribe(speak("Stop the music."))) == "stop the music"
    assert "limit of 0.05 s" in (await slow.error()).text
    await until(lambda: len(queue._jobs) == 1)
    await server.stop()  # while the names' thread is still at work


@pytest.mark.parametrize("length", [8, 20, 125])
async def test_a_names_length_never_outweighs_the_audio(asr_server, length):
    letters = (random.Random(n).choices(string.ascii_lowercase, k=length) for n in range(300))
    said = "The quick brown fox jumps over the lazy dog, and then it runs all the way home again."
    client = await asr_server.connect()
    text = await client.transcribe(speak(said), transcript_names=list(map(" ".join, letters)))
    assert words(text) == words(said)
