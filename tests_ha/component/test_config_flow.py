import asyncio
from dataclasses import replace

import pytest
from homeassistant.components import assist_pipeline
from homeassistant.config_entries import ConfigEntryDisabler, ConfigEntryState
from homeassistant.setup import async_setup_component

from custom_components.eveflow.client import ClientError
from tests_ha.support import Server, only_wake, until

from .common import (
    PHRASE,
    announcement,
    call,
    from_supervisor,
    our_pipeline,
    restart,
    set_up,
    start_flow,
    state,
    stop,
    submit,
    until_connection,
)


def wyoming_ports(hass):
    return [entry.data["port"] for entry in hass.config_entries.async_entries("wyoming")]


async def reconfigure(hass, entry):
    context = {"source": "reconfigure", "entry_id": entry.entry_id}
    return await hass.config_entries.flow.async_init("eveflow", context=context)


async def change_preferred_pipeline(hass, **changes):
    assert await async_setup_component(hass, "assist_pipeline", {})
    preferred = assist_pipeline.async_get_pipeline(hass)
    await assist_pipeline.async_update_pipeline(hass, preferred, **changes)


async def test_by_hand_with_the_printed_token(hass, server):
    token = await asyncio.to_thread(server.print_token)
    flow = await submit(hass, await start_flow(hass), **server.login | {"token": f" {token}\n"})
    result = await submit(hass, flow, create_pipeline=True)

    entry = result["result"]
    assert (entry.state, entry.unique_id) == (ConfigEntryState.LOADED, server.server_id)
    assert wyoming_ports(hass) == [server.port]
    assert state(hass, PHRASE) == "hey eve"
    assert list(server.phrases) == ["hey_eve"]
    assert result["description"] == "pipeline_without_voice"


async def test_the_pipeline_is_the_preferred_one_with_our_engines(hass, server):
    kept = {
        "language": "de",
        "conversation_engine": "conversation.other",
        "conversation_language": "de-CH",
        "tts_engine": "tts.piper",
        "tts_language": "de_DE",
        "tts_voice": "thorsten",
    }
    await change_preferred_pipeline(hass, wake_word_id="ok_nabu", **kept)
    preferred = assist_pipeline.async_get_pipeline(hass)

    flow = await submit(hass, await start_flow(hass), **server.login)
    assert (await submit(hass, flow, create_pipeline=True))["description"] == "pipeline"

    pipeline = our_pipeline(hass)
    assert pipeline.to_json().items() >= kept.items()
    assert (pipeline.stt_engine, pipeline.stt_language) == ("stt.eveflow", "de")
    assert (pipeline.wake_word_entity, pipeline.wake_word_id) == ("wake_word.eveflow", None)
    assert assist_pipeline.async_get_pipeline(hass) == preferred


async def test_a_language_that_the_model_lacks_can_go_on_without_a_pipeline(hass, server):
    await change_preferred_pipeline(hass, language="ja")
    flow = await submit(hass, await start_flow(hass), **server.login)

    flow = await submit(hass, flow, create_pipeline=True)
    assert flow["errors"] == {"base": "unsupported_language"}

    assert (await submit(hass, flow, create_pipeline=False))["description"] == "no_pipeline"
    assert len(assist_pipeline.async_get_pipelines(hass)) == 1
    assert wyoming_ports(hass) == [server.port]


async def test_a_wyoming_entry_under_another_name_of_the_host_is_reused(hass, server):
    await start_flow(hass, data={"host": "localhost", "port": server.port}, domain="wyoming")
    await set_up(hass, server)
    assert wyoming_ports(hass) == [server.port]


async def test_a_disabled_wyoming_entry_is_reported(hass, server):
    address = {"host": server.host, "port": server.port}
    wyoming = (await start_flow(hass, data=address, domain="wyoming"))["result"]
    await hass.config_entries.async_set_disabled_by(wyoming.entry_id, ConfigEntryDisabler.USER)

    flow = await submit(hass, await start_flow(hass), **server.login)
    flow = await submit(hass, flow, create_pipeline=True)
    assert flow["errors"] == {"base": "wyoming_unavailable"}


@pytest.mark.parametrize(
    ("mistake", "error"),
    [
        ({"token": "wrong"}, "invalid_auth"),
        ({"token": ""}, "invalid_auth"),
        ({"port": 1}, "cannot_connect"),
    ],
)
async def test_a_mistake_changes_nothing_and_can_be_corrected(hass, server, mistake, error):
    layer = server.layer
    flow = await submit(hass, await start_flow(hass), **server.login | mistake)

    assert flow["errors"] == {"base": error}
    assert server.layer == layer
    assert wyoming_ports(hass) == []
    assert (await submit(hass, flow, **server.login))["step_id"] == "pipeline"


async def test_a_server_is_set_up_once(hass, server, entry):
    results = [
        await submit(hass, await start_flow(hass), **server.login),
        await start_flow(hass, "hassio", from_supervisor(server)),
        await start_flow(hass, "zeroconf", announcement(server)),
    ]
    assert [result["reason"] for result in results] == ["already_configured"] * 3


async def test_supervisor_discovery_needs_no_typing(hass, server):
    await start_flow(hass, "hassio", from_supervisor(server), domain="wyoming")
    flow = await start_flow(hass, "hassio", from_supervisor(server))
    assert flow["data_schema"] is None

    result = await submit(hass, await submit(hass, flow))

    assert result["result"].state is ConfigEntryState.LOADED
    assert our_pipeline(hass).stt_engine == "stt.eveflow"
    assert wyoming_ports(hass) == [server.port]
    assert hass.config_entries.flow.async_progress() == []


async def test_a_newer_supervisor_discovery_replaces_a_waiting_one(hass, server):
    discovery = from_supervisor(server)
    await start_flow(hass, "hassio", replace(discovery, config=discovery.config | {"token": "old"}))
    await start_flow(hass, "hassio", discovery)

    (flow,) = hass.config_entries.flow.async_progress()
    assert (await submit(hass, flow))["step_id"] == "pipeline"


async def test_zeroconf_asks_for_the_token_only(hass, server):
    await start_flow(hass, "zeroconf", announcement(server), domain="wyoming")
    flow = await start_flow(hass, "zeroconf", announcement(server))
    flow = await submit(hass, flow, token="wrong")
    assert flow["errors"] == {"base": "invalid_auth"}

    result = await submit(hass, await submit(hass, flow, token=server.token))

    assert result["result"].data.items() >= server.login.items()
    assert hass.config_entries.flow.async_progress() == []


async def test_zeroconf_ignores_other_wyoming_servers(hass, server):
    whisper = replace(announcement(server), properties={})
    assert (await start_flow(hass, "zeroconf", whisper))["reason"] == "not_eveflow"


async def test_an_ignored_server_stays_ignored_but_can_be_added_by_hand(hass, server):
    await start_flow(hass, "ignore", {"unique_id": server.server_id, "title": "Eveflow"})
    result = await start_flow(hass, "zeroconf", announcement(server))
    assert result["reason"] == "already_configured"

    entry = await set_up(hass, server)
    assert hass.config_entries.async_entries("eveflow") == [entry]


async def test_zeroconf_follows_a_server_that_moved(hass, wake_server, wake_entry):
    wake_server.port = 0
    await restart(wake_server)
    await until_connection(hass, wake_entry, "cannot_connect")

    await start_flow(hass, "zeroconf", announcement(wake_server))

    await until_connection(hass, wake_entry, "connected")
    assert wyoming_ports(hass) == [wake_server.port]


async def test_zeroconf_keeps_a_host_name_that_still_leads_there(hass, server):
    flow = await submit(hass, await start_flow(hass), **server.login | {"host": "localhost"})
    entry = (await submit(hass, flow, create_pipeline=False))["result"]
    entry.runtime_data.outage = ClientError()

    await start_flow(hass, "zeroconf", announcement(server))

    assert entry.data["host"] == "localhost"


async def test_another_server_with_our_id_is_not_followed(hass, server, wake_server, wake_entry):
    await stop(hass, wake_server, wake_entry)

    await start_flow(hass, "zeroconf", announcement(server, id=wake_server.server_id))

    assert wake_entry.data["port"] == wake_server.port
    assert wyoming_ports(hass) == [wake_server.port]


@pytest.mark.parametrize("way_back", ["reauth", "supervisor"])
async def test_a_wiped_server_gets_everything_back(hass, wake_server, wake_entry, way_back):
    await call(hass, "set_value", PHRASE, value="hey jarvis")
    layer = wake_server.layer
    await restart(wake_server, wipe=True)
    (flow,) = await until(hass.config_entries.flow.async_progress)
    assert (flow["step_id"], wake_server.layer) == ("reauth_confirm", {})
    announced = await start_flow(hass, "zeroconf", announcement(wake_server))
    assert announced["reason"] == "already_configured"

    if way_back == "reauth":
        assert (await submit(hass, flow, token="wrong"))["errors"] == {"base": "invalid_auth"}
        assert (await submit(hass, flow, token=wake_server.token))["reason"] == "reauth_successful"
    else:
        (wyoming,) = hass.config_entries.async_entries("wyoming")
        await hass.config_entries.async_remove(wyoming.entry_id)
        await start_flow(hass, "hassio", from_supervisor(wake_server, uuid="reinstalled"))

    await until(lambda: wake_server.layer == layer)
    await until_connection(hass, wake_entry, "connected")
    assert wake_entry.unique_id == wake_server.server_id
    assert hass.states.get(our_pipeline(hass).wake_word_entity)
    assert hass.config_entries.flow.async_progress() == []


async def test_reconfigure_moves_everything_to_a_new_machine(hass, wake_entry, tmp_path):
    await call(hass, "set_value", PHRASE, value="hey jarvis")
    with Server(tmp_path / "new", *only_wake()) as new:
        flow = await reconfigure(hass, wake_entry)
        flow = await submit(hass, flow, host=new.host, port=new.port)
        assert flow["errors"] == {"base": "invalid_auth"}

        assert (await submit(hass, flow, **new.login))["reason"] == "reconfigure_successful"

        await until(lambda: new.phrases)
        assert new.phrases["hey_eve"]["text"] == "hey jarvis"
        assert wyoming_ports(hass) == [new.port]


async def test_reconfigure_keeps_the_token_if_none_is_typed(hass, server, entry):
    flow = await reconfigure(hass, entry)
    result = await submit(hass, flow, host="localhost", port=server.port)

    assert result["reason"] == "reconfigure_successful"
    assert (entry.data["host"], entry.data["token"]) == ("localhost", server.token)
    assert entry.state is ConfigEntryState.LOADED


async def test_reconfigure_refuses_another_entrys_server(hass, server, entry, wake_entry):
    flow = await reconfigure(hass, wake_entry)
    assert (await submit(hass, flow, **server.login))["reason"] == "already_configured"
