"""The Wyoming entry must never leave the end of a command to a server that won't find it."""

import asyncio

import pytest
from homeassistant.components import stt
from homeassistant.config_entries import ConfigEntryDisabler

from custom_components.eveflow import end_of_command
from custom_components.eveflow.client import Client
from custom_components.eveflow.protocol import AsrStatus
from tests_ha.support import Server, until

from .common import call, entity_of, restart, set_up, state, stop, until_connection

SELECT = "select.eveflow_end_of_a_command"


@pytest.fixture(autouse=True)
def _a_release_that_tells_satellites(monkeypatch):
    monkeypatch.setattr(end_of_command, "TELLS_SATELLITES", True)


def engine(hass):
    return stt.async_get_speech_to_text_entity(hass, "stt.eveflow")


async def until_ended_by(hass, side):
    def agrees():
        wanted = side == "client"
        return engine(hass) and engine(hass).audio_processing.requires_external_vad is wanted

    await until(agrees)
    await hass.async_block_till_done()
    assert agrees()


async def test_it_starts_on_fast_and_reloads_only_when_the_other_side_takes_over(
    hass, server, entry
):
    assert (state(hass, SELECT), server.layer["end_of_command"]) == ("fast", "fast")
    await until_ended_by(hass, "server")
    before = engine(hass)

    await call(hass, "select_option", SELECT, option="relaxed")
    assert server.layer["end_of_command"] == "relaxed"
    assert engine(hass) is before

    await call(hass, "select_option", SELECT, option="client")
    await until_ended_by(hass, "client")
    await hass.config_entries.async_reload(entry.entry_id)
    await hass.async_block_till_done()
    assert (state(hass, SELECT), server.layer["end_of_command"]) == ("client", "client")


async def test_an_earlier_home_assistant_keeps_the_end_to_itself(hass, server, entry, monkeypatch):
    await call(hass, "select_option", SELECT, option="relaxed")
    monkeypatch.setattr(end_of_command, "TELLS_SATELLITES", False)

    await hass.config_entries.async_reload(entry.entry_id)

    await until_ended_by(hass, "client")
    assert hass.states.get(SELECT).attributes["options"] == ["client"]
    assert (state(hass, SELECT), server.layer["end_of_command"]) == ("client", "client")


async def test_a_server_that_knows_no_modes_is_offered_none(hass, server, monkeypatch):
    configure, from_json = Client.configure, AsrStatus.from_json

    def without_mode(data):
        return {key: value for key, value in data.items() if key != "end_of_command"}

    monkeypatch.setattr(Client, "configure", lambda c, layer: configure(c, without_mode(layer)))
    monkeypatch.setattr(AsrStatus, "from_json", lambda data: from_json(without_mode(data)))
    await set_up(hass, server)

    await until_ended_by(hass, "client")
    assert hass.states.get(SELECT).attributes["options"] == ["client"]


async def test_disabling_and_removing_hand_the_end_back(hass, entry):
    await until_ended_by(hass, "server")
    await hass.config_entries.async_set_disabled_by(entry.entry_id, ConfigEntryDisabler.USER)
    await until_ended_by(hass, "client")

    await hass.config_entries.async_set_disabled_by(entry.entry_id, None)
    await until_ended_by(hass, "server")

    await hass.config_entries.async_remove(entry.entry_id)
    await until_ended_by(hass, "client")


async def test_a_server_that_comes_back_changed_is_followed(hass, tmp_path):
    with Server(tmp_path, "--only", "asr") as server:
        entry = await set_up(hass, server)
        select = entity_of(hass, entry, "end_of_command")
        await call(hass, "select_option", select, option="client")
        await until_ended_by(hass, "client")

        await stop(hass, server, entry)
        await call(hass, "select_option", select, option="fast")
        await hass.config_entries.async_reload(entry.entry_id)
        await asyncio.to_thread(server.start)
        await until_ended_by(hass, "server")

        await restart(server, wipe=True)
        await until_connection(hass, entry, "invalid_auth")
        await until_ended_by(hass, "client")
