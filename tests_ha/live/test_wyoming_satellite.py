"""A real wyoming-satellite, which streams to Home Assistant and has no timeouts of its own."""

import asyncio

import pytest

from tests_ha.support import until

from .satellite import Room, words
from .wyoming_satellite import running_satellite

ENTRIES = "/api/config/config_entries/entry"
LISTENING = "sensor.eveflow_satellites_listening"
MODE = "select.eveflow_end_of_a_command"


@pytest.fixture
async def satellite(home, tmp_path):
    await home.call("set_value", "text.hey_eve_phrase", value="hey jarvis")
    preferred = (await home.command("assist_pipeline/pipeline/list"))["preferred_pipeline"]
    ours = (await home.pipeline("Eveflow"))["id"]
    await home.command("assist_pipeline/pipeline/set_preferred", pipeline_id=ours)
    with running_satellite(tmp_path) as satellite:
        await until(satellite.is_up)
        entry_id = await home.add_wyoming(**satellite.address)
        await home.until_state(LISTENING, "1")
        yield satellite
        await home.request("DELETE", f"{ENTRIES}/{entry_id}")
    await home.command("assist_pipeline/pipeline/set_preferred", pipeline_id=preferred)


async def assert_is_heard(satellite, command):
    before = len(satellite.transcripts)
    # Home Assistant's own rule takes the phrase's tail for speech, and ends 0.7 s after it.
    satellite.say((await asyncio.to_thread(Room, "Hey Jarvis.", command, pause=0.6)).audio)
    (text,) = await until(lambda: satellite.transcripts[before:])
    assert words(text) == words(command)


async def test_the_server_ends_its_command(home, satellite):
    assert await home.state(MODE) == "fast"
    await assert_is_heard(satellite, "Turn on the Govee lamp.")


async def test_a_run_that_waits_during_a_change_of_mode_does_not_hang(home, satellite):
    try:
        await home.call("select_option", MODE, option="client")
        await until(lambda: satellite.starts == 2)
        await home.until_state(LISTENING, "1")

        await assert_is_heard(satellite, "Turn on the Govee lamp.")
    finally:
        await home.call("select_option", MODE, option="fast")
    await until(lambda: satellite.starts == 3)


async def test_it_listens_again_when_the_server_comes_late(home, server, satellite):
    entries = await home.command("config_entries/get", domain="wyoming")
    entry_ids = {entry["title"]: entry["entry_id"] for entry in entries}
    await asyncio.to_thread(server.stop)
    try:
        # As when Home Assistant starts first.
        for title in ("eveflow", "Kitchen"):
            await home.request("POST", f"{ENTRIES}/{entry_ids[title]}/reload")
        await until(satellite.has_given_up)
    finally:
        await asyncio.to_thread(server.start)

    await home.until_state(LISTENING, "1")
    await assert_is_heard(satellite, "Turn on the Govee lamp.")
