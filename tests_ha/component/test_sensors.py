from tests_ha.support import until

from .common import PHRASE, call, state, transcribe, until_state, wake_stream

WAKE = "event.eveflow_wake_phrase_heard"
NEAR_MISS = "sensor.eveflow_latest_near_miss"


async def test_a_wake_is_an_event(hass, server, entry, wake_model):
    await call(hass, "set_value", PHRASE, value="hey jarvis")
    async with wake_stream(server) as say:
        await say("Hey Jarvis")

    await until(lambda: state(hass, WAKE) != "unknown")
    attributes = hass.states.get(WAKE).attributes
    assert (attributes["phrase"], attributes["wake_word_id"]) == ("hey jarvis", "hey_eve")
    assert -20 < attributes["score"] < 20
    assert state(hass, NEAR_MISS) == "unknown"


async def test_a_near_miss_is_shown_but_is_no_event(hass, server, entry, wake_model):
    await call(hass, "set_value", PHRASE, value="hey jarvis")
    await call(hass, "set_value", "number.hey_eve_sensitivity", value=0)
    async with wake_stream(server) as say:
        for close in ("Hey Travis", "Hey Jarvey", "A harvest", "Hey Marvis", "Jarvis"):
            woke = await say(close)
            if state(hass, NEAR_MISS) != "unknown":
                break

    await until_state(hass, NEAR_MISS, "hey jarvis")
    attributes = hass.states.get(NEAR_MISS).attributes
    assert attributes["score"] <= attributes["threshold"]
    assert (woke, state(hass, WAKE)) == ([], "unknown")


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
