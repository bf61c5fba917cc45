"""Wake checks get their turn at Parakeet, and say so when they don't."""

import asyncio
import threading

import pytest

from harness.scoring import words
from harness.serving import until, wake_phrase
from harness.synthesis import speak
from wyoming_eveflow.server import status, wake_request
from wyoming_eveflow.server.job_queue import Job
from wyoming_eveflow.wake.engine import Check, WakeEvent
from wyoming_eveflow.wake.stream import WakeStream


@pytest.fixture
async def server(start, monkeypatch):
    """Takes every stream for a live one."""
    monkeypatch.setattr(wake_request, "_LIVE_LEAD_SECONDS", 60)
    monkeypatch.setattr(wake_request, "_LONGEST_CHECK_WAIT_SECONDS", 60)
    return await start(wake_engine="parakeet", wake=("computer",))


@pytest.fixture
def busy_checks(server, monkeypatch):
    """Keeps the checks' thread busy until it is set."""
    monkeypatch.setattr(wake_request, "_LONGEST_CHECK_WAIT_SECONDS", 0.01)
    release = threading.Event()
    yield lambda: server.services.wake_checks.add(Job(lambda _: release.wait(), (0,))), release
    release.set()


async def test_rooms_wake_during_a_long_transcription_and_cost_it_nothing(server):
    server.recognizer.held = True
    speaker = await server.connect()
    text = asyncio.create_task(speaker.transcribe(speak("Stop the music.")))
    await until(lambda: server.recognizer.begun)
    rooms = [await server.connect() for _ in range(3)]
    woken = await asyncio.gather(*(room.detect(wake_phrase("computer")) for room in rooms))
    assert woken == [["computer"]] * 3
    server.recognizer.held = False
    assert words(await text) == "stop the music"
    assert not server.recognizer.cancelled


async def test_shedding_shows_in_the_log_and_the_status(server, busy_checks, caplog, monkeypatch):
    occupy, _ = busy_checks
    occupy()
    control, room = await server.control(), await server.connect()
    assert not control.status["wake"]["overloaded"]
    assert await room.detect(wake_phrase("computer")) == []
    assert "a wake check was skipped" in caplog.text
    await control.wait_for_status(lambda status: status["wake"]["overloaded"])
    assert words(await room.transcribe(speak("Stop the music."))) == "stop the music"

    monkeypatch.setattr(status, "_OVERLOADED_SECONDS", 0.01)
    await room.detect(wake_phrase("computer"))
    await control.wait_for_status(lambda status: not status["wake"]["overloaded"])


async def test_a_recordings_checks_are_never_shed(server, busy_checks, monkeypatch):
    monkeypatch.setattr(wake_request, "_LIVE_LEAD_SECONDS", -60)
    occupy, release = busy_checks
    occupy()
    woken = asyncio.create_task((await server.connect()).detect(wake_phrase("computer")))
    await until(lambda: len(server.services.wake_checks._jobs) == 2)
    await asyncio.sleep(0.05)
    release.set()
    assert await woken == ["computer"]


async def test_a_check_that_raises_keeps_the_detection(server, monkeypatch, caplog):
    unaided = WakeEvent("computer", "computer", score=0, threshold=-1, detected=True, end=1, at=1)
    failing = Check(lambda _: 1 / 0, if_shed=(unaided,))
    monkeypatch.setattr(WakeStream, "finish", lambda _: [failing])
    assert await (await server.connect()).detect([]) == ["computer"]
    assert "ZeroDivisionError" in caplog.text
    caplog.clear()
