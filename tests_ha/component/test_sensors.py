import yaml
from homeassistant.setup import async_setup_component
from pytest_homeassistant_custom_component.common import async_mock_service

from custom_components.eveflow.phrase import DEFAULT_PHRASE
from tests_ha.support import ROOT, until

from .common import PHRASE, call, state, transcribe, until_state, wake_stream

WAKE = "event.eveflow_wake_phrase_heard"
NEAR_MISS = "sensor.eveflow_latest_near_miss"


async def test_a_wake_is_an_event(hass, server, entry):
    await call(hass, "set_value", PHRASE, value="hey jarvis")
    async with wake_stream(server) as say:
        await say("Hey Jarvis")

    await until(lambda: state(hass, WAKE) != "unknown")
    attributes = hass.states.get(WAKE).attributes
    assert (attributes["phrase"], attributes["wake_word_id"]) == ("hey jarvis", "hey_eve")
    assert -20 < attributes["score"] < 20
    assert state(hass, NEAR_MISS) == "unknown"


async def test_the_manuals_automation_answers_to_a_phrase(hass, server, entry):
    manual = (ROOT / "docs/home-assistant.md").read_text(encoding="utf-8")
    automation = yaml.safe_load(manual.split("```yaml")[1].split("```")[0])
    assert await async_setup_component(hass, "automation", {"automation": automation})
    turned_on = async_mock_service(hass, "light", "turn_on")
    await call(hass, "set_value", PHRASE, value="hey jarvis")

    async with wake_stream(server) as say:
        await say("Hey Jarvis")
    await until(lambda: turned_on)

    await hass.config_entries.async_reload(entry.entry_id)
    await hass.async_block_till_done()
    assert len(turned_on) == 1


async def test_a_near_miss_is_shown_but_is_no_event(hass, server, entry, wake_model):
    await call(hass, "set_value", "number.hey_eve_sensitivity", value=0)
    async with wake_stream(server) as say:
        for close in ("hey garvis", "hey javis", "hi jarvis", "hey jarvish", "okay jarvis"):
            await call(hass, "set_value", PHRASE, value=close)
            last_wake = state(hass, WAKE)
            await say("Hey Jarvis")
            await entry.runtime_data.async_check(DEFAULT_PHRASE)  # Its answer follows any report.
            if state(hass, NEAR_MISS) != "unknown":
                break

    miss = hass.states.get(NEAR_MISS)
    assert miss.state == close
    assert miss.attributes["score"] <= miss.attributes["threshold"]
    assert "jar" in miss.attributes["heard"].lower()
    assert state(hass, WAKE) == last_wake


async def test_open_streams_are_counted(hass, server, entry):
    listening = "sensor.eveflow_satellites_listening"
    async with wake_stream(server), wake_stream(server):
        await until_state(hass, listening, "2")
    await until_state(hass, listening, "0")


async def test_the_transcription_time_follows_each_command(hass, server, entry):
    sensor = "sensor.eveflow_transcription_time"
    before = state(hass, sensor)

    await transcribe(server, "Turn on lamp two.")

    await until(lambda: state(hass, sensor) != before)
    assert float(state(hass, sensor)) > 0
