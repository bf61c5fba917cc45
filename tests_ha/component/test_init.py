from homeassistant.const import EVENT_HOMEASSISTANT_STARTED
from homeassistant.core import CoreState
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers import entity_registry as er

from tests_ha.support import Server, until

from .common import (
    HOTWORDS,
    PHRASE,
    call,
    our_pipeline,
    restart,
    set_up,
    state,
    wake_stream,
)

WAKE_KEYS = {
    "connection",
    "overloaded",
    "wake",
    "streams",
    "near_miss",
    "phrase",
    "sensitivity",
    "enabled",
    "quality",
    "engine",
}
ASR_KEYS = {
    "connection",
    "end_of_command",
    "sentences",
    "sentence_sets",
    "hotwords",
    "hotword_strength",
    "exposed_names",
    "active_hotwords",
    "transcription_time",
}


def entities(hass, entry):
    return er.async_entries_for_config_entry(er.async_get(hass), entry.entry_id)


def keys(hass, entry):
    return {entity.translation_key for entity in entities(hass, entry)}


async def test_every_entity_is_there_and_none_is_exposed_by_its_kind(hass, entry):
    assert keys(hass, entry) == WAKE_KEYS | ASR_KEYS
    uncategorised = [e.entity_id for e in entities(hass, entry) if e.entity_category is None]
    assert uncategorised == ["event.eveflow_wake_phrase_heard"]


async def test_asking_for_an_update_does_no_harm(hass, entry):
    await hass.services.async_call(
        "homeassistant", "update_entity", {"entity_id": PHRASE}, blocking=True
    )
    await call(hass, "set_value", PHRASE, value="hey jarvis")
    assert (state(hass, PHRASE), entry.runtime_data.last_update_success) == ("hey jarvis", True)


async def test_a_half_started_home_leaves_the_servers_copy_alone(hass, server, entry):
    await call(hass, "add_item", HOTWORDS, item="Zigbee")
    layer = server.layer
    hass.set_state(CoreState.starting)
    hass.states.async_set("light.early", "off")

    await hass.config_entries.async_reload(entry.entry_id)
    await hass.async_block_till_done()
    assert server.layer == layer

    hass.set_state(CoreState.running)
    hass.bus.async_fire(EVENT_HOMEASSISTANT_STARTED)
    await until(lambda: server.hotwords == ["early", "Zigbee"])


async def test_a_wrong_token_changes_nothing_and_reads_nothing(hass, server, entry):
    layer = server.layer
    hass.states.async_set("light.private", "off")
    hass.config_entries.async_update_entry(entry, data=entry.data | {"token": "wrong"})
    await hass.async_block_till_done()

    await until(hass.config_entries.flow.async_progress)
    assert [f["step_id"] for f in hass.config_entries.flow.async_progress()] == ["reauth_confirm"]
    assert state(hass, "sensor.eveflow_active_hotwords") == "unavailable"
    await hass.config_entries.async_remove(entry.entry_id)
    assert server.layer == layer


async def test_removing_the_entry_clears_its_layer(hass, hass_storage, server, entry):
    await call(hass, "add_item", HOTWORDS, item="Zigbee")
    assert f"eveflow.{entry.entry_id}" in hass_storage

    await hass.config_entries.async_remove(entry.entry_id)

    assert (server.phrases, server.hotwords) == ({}, [])
    assert f"eveflow.{entry.entry_id}" not in hass_storage
    async with wake_stream(server) as say:
        assert await say("Hey Eve") == []


async def test_two_servers_each_show_what_applies(hass, wake_server, wake_entry, tmp_path):
    hass.states.async_set("light.desk", "off")
    with Server(tmp_path / "asr", "--only", "asr") as asr_server:
        asr_entry = await set_up(hass, asr_server)

        assert (keys(hass, wake_entry), keys(hass, asr_entry)) == (WAKE_KEYS, ASR_KEYS)
        assert (list(wake_server.phrases), wake_server.hotwords) == (["hey_eve"], [])
        assert (asr_server.phrases, asr_server.hotwords) == ({}, ["desk"])
        assert not asr_entry.supported_subentry_types
        pipeline = our_pipeline(hass)
        assert (pipeline.wake_word_entity, pipeline.stt_engine) == (
            "wake_word.eveflow",
            "stt.eveflow",
        )


async def test_entities_follow_the_halves_that_the_server_has(hass, wake_server, wake_entry):
    wake_server.arguments = "--only", "asr"
    await restart(wake_server)

    await until(lambda: keys(hass, wake_entry) == ASR_KEYS)
    await hass.async_block_till_done()
    assert len(dr.async_entries_for_config_entry(dr.async_get(hass), wake_entry.entry_id)) == 1
    assert len(wake_entry.subentries) == 1
    await until(lambda: hass.states.get("stt.eveflow"))
