import yaml
from homeassistant.const import EVENT_STATE_CHANGED
from homeassistant.core import callback
from homeassistant.helpers.dispatcher import async_dispatcher_connect
from homeassistant.setup import async_setup_component
from pytest_homeassistant_custom_component.common import async_capture_events, async_mock_service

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
    manual = (ROOT / "docs/reference/home-assistant.md").read_text(encoding="utf-8")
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


async def test_near_misses_are_shown_but_are_no_events(hass, server, entry, wake_model):
    reports = []
    async_dispatcher_connect(
        hass, entry.runtime_data.wake_signal, callback(lambda r: reports.append(r))
    )
    events = async_capture_events(hass, EVENT_STATE_CHANGED)
    await call(hass, "set_value", "number.hey_eve_sensitivity", value=0)
    # From the nearest to the farthest, so that the scores pass below the threshold.
    async with wake_stream(server) as say:
        for phrase in ("hey javis", "hey jarvish", "hey garvis", "hi jarvis", "okay jarvis"):
            await call(hass, "set_value", PHRASE, value=phrase)
            await say("Hey Jarvis")
    await entry.runtime_data.async_check(DEFAULT_PHRASE)  # Its answer follows every report.
    await hass.async_block_till_done()

    def shown(entity_id):
        return [e.data["new_state"] for e in events if e.data["entity_id"] == entity_id]

    misses = [report for report in reports if not report.detected]
    assert misses
    assert [(miss.state, miss.attributes["heard"]) for miss in shown(NEAR_MISS)] == [
        (miss.phrase, miss.heard) for miss in misses
    ]
    assert all(miss.score <= miss.threshold and "jar" in miss.heard.lower() for miss in misses)
    assert [wake.attributes["phrase"] for wake in shown(WAKE)] == [
        report.phrase for report in reports if report.detected
    ]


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
