"""While the server is away, and when it comes back."""

import asyncio
from dataclasses import replace

from homeassistant.config_entries import ConfigEntryState
from homeassistant.helpers import device_registry as dr

from tests_ha.support import Server, until

from .common import (
    PHRASE,
    add_phrase,
    call,
    entity_of,
    issues,
    restart,
    set_up,
    state,
    stop,
    submit_phrase,
    until_connection,
)


def shown_on_the_integrations_page(hass, entry):
    identifier = "eveflow", entry.entry_id
    return dr.async_get(hass).async_get_device_by_identifier(identifier, entry.entry_id).model


async def test_phrases_stay_editable_and_are_sent_later(hass, wake_server, wake_entry):
    await stop(hass, wake_server, wake_entry)
    assert state(hass, "sensor.hey_eve_status") == "unavailable"

    await call(hass, "set_value", PHRASE, value="hey jarvis")
    await call(hass, "set_value", "number.hey_eve_sensitivity", value=0.7)
    menu = await add_phrase(hass, wake_entry, "hello computer")
    assert menu["step_id"] == "unchecked"
    assert menu["description_placeholders"]["reason"] == r"The server doesn\'t answer"
    await submit_phrase(hass, menu, next_step_id="save")
    await asyncio.to_thread(wake_server.start)

    await until(lambda: list(wake_server.phrases) == ["hey_eve", "hello_computer"])
    edited = wake_server.phrases["hey_eve"]
    assert (edited["text"], edited["sensitivity"]) == ("hey jarvis", 0.7)


async def test_hotwords_stay_editable_even_if_home_assistant_starts_first(hass, tmp_path):
    with Server(tmp_path, "--only", "asr") as server:
        entry = await set_up(hass, server)
        hotwords = entity_of(hass, entry, "hotwords")
        await stop(hass, server, entry)
        await call(hass, "add_item", hotwords, item="Siobhan")
        await hass.config_entries.async_reload(entry.entry_id)
        await call(hass, "add_item", hotwords, item="Zigbee")
        assert state(hass, hotwords) == "2"

        await asyncio.to_thread(server.start)

        await until(lambda: server.hotwords == ["Siobhan", "Zigbee"])


async def test_an_outage_is_named_until_it_is_over(hass, wake_server, wake_entry):
    await stop(hass, wake_server, wake_entry)
    assert "doesn't answer" in shown_on_the_integrations_page(hass, wake_entry)
    assert "answer" in issues(hass)["not_connected"].translation_placeholders["cause"]

    await asyncio.to_thread(wake_server.start)

    await until_connection(hass, wake_entry, "connected")
    assert shown_on_the_integrations_page(hass, wake_entry) == "wyoming-eveflow"
    assert issues(hass) == {}


async def test_a_wiped_server_is_said_to_need_its_token(hass, wake_server, wake_entry):
    await restart(wake_server, wipe=True)
    await until_connection(hass, wake_entry, "invalid_auth")

    menu = await add_phrase(hass, wake_entry, "hello computer")

    assert "new token" in menu["description_placeholders"]["reason"]
    assert "new token" in shown_on_the_integrations_page(hass, wake_entry)
    assert "not_connected" not in issues(hass)


async def test_a_server_that_still_loads_is_said_to_and_refuses_no_phrase(hass, entry):
    status = entry.runtime_data.data
    loading = replace(
        status, wake=replace(status.wake, available=False, loading=True, problem=None)
    )
    entry.runtime_data.async_set_updated_data(loading)
    assert (state(hass, "sensor.eveflow_connection"), issues(hass)) == ("loading", {})

    menu = await add_phrase(hass, entry, "hello computer")

    assert "still loading" in menu["description_placeholders"]["reason"]


async def test_a_late_server_ends_the_wyoming_entrys_wait(hass, wake_server, wake_entry):
    (wyoming,) = hass.config_entries.async_entries("wyoming")
    await stop(hass, wake_server, wake_entry)
    for entry in (wake_entry, wyoming):
        await hass.config_entries.async_reload(entry.entry_id)
    wyoming.async_cancel_retry_setup()

    await asyncio.to_thread(wake_server.start)

    await until(lambda: wyoming.state is ConfigEntryState.LOADED)
