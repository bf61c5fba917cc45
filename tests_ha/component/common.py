"""Steps that a user, the Supervisor or a satellite takes."""

import asyncio
import math
import time
from contextlib import asynccontextmanager
from ipaddress import ip_address

from homeassistant.components import assist_pipeline
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers import issue_registry as ir
from homeassistant.helpers.service_info.hassio import HassioServiceInfo
from homeassistant.helpers.service_info.zeroconf import ZeroconfServiceInfo
from wyoming.asr import Transcribe
from wyoming.audio import AudioChunk, AudioStart, AudioStop
from wyoming.client import AsyncTcpClient
from wyoming.ping import Ping
from wyoming.wake import Detect

from tests_ha.support import silence, speak, until

from .translations import assert_has_text, shown

PHRASE = "text.hey_eve_phrase"
HOTWORDS = "todo.eveflow_hotwords"


async def start_flow(hass, source="user", data=None, domain="eveflow"):
    flows = hass.config_entries.flow
    result = await flows.async_init(domain, context={"source": source}, data=data)
    return shown(result) if domain == "eveflow" and source != "ignore" else result


async def submit(hass, flow, **fields):
    result = await hass.config_entries.flow.async_configure(flow["flow_id"], fields)
    await hass.async_block_till_done()
    return shown(result)


async def set_up(hass, server, create_pipeline=True):
    flow = await submit(hass, await start_flow(hass), **server.login)
    return (await submit(hass, flow, create_pipeline=create_pipeline))["result"]


def from_supervisor(server, uuid="1234"):
    config = {"uri": f"tcp://{server.host}:{server.port}", "token": server.token}
    return HassioServiceInfo(config=config, name="Eveflow", slug="local_eveflow", uuid=uuid)


def announcement(server, **properties):
    return ZeroconfServiceInfo(
        ip_address=ip_address(server.host),
        ip_addresses=[ip_address(server.host)],
        port=server.port,
        hostname="eveflow.local.",
        type="_wyoming._tcp.local.",
        name="eveflow._wyoming._tcp.local.",
        properties={"eveflow": "1", "id": server.server_id} | properties,
    )


async def submit_phrase(hass, flow, **fields):
    result = await hass.config_entries.subentries.async_configure(flow["flow_id"], fields)
    await hass.async_block_till_done()
    return shown(result, "config_subentries.phrase")


async def add_phrase(hass, entry, text, **fields):
    flow = await hass.config_entries.subentries.async_init(
        (entry.entry_id, "phrase"), context={"source": "user"}
    )
    return await submit_phrase(hass, flow, text=text, **fields)


def subentry_id(entry, name):
    return next(key for key, subentry in entry.subentries.items() if subentry.unique_id == name)


async def call(hass, action, entity_id, **data):
    domain = entity_id.split(".")[0]
    await hass.services.async_call(domain, action, {"entity_id": entity_id, **data}, blocking=True)
    await hass.async_block_till_done()


def entity_of(hass, entry, key):
    """An entity of the server's device, whose id depends on the halves that the server has."""
    entities = er.async_entries_for_config_entry(er.async_get(hass), entry.entry_id)
    return next(entity.entity_id for entity in entities if entity.translation_key == key)


def state(hass, entity_id):
    return found.state if (found := hass.states.get(entity_id)) else None


async def until_state(hass, entity_id, wanted):
    await until(lambda: state(hass, entity_id) == wanted)
    await hass.async_block_till_done()


def issues(hass):
    """Our repairs, by kind."""
    ours = [issue for issue in ir.async_get(hass).issues.values() if issue.domain == "eveflow"]
    for issue in ours:
        assert_has_text(f"issues.{issue.translation_key}", issue.translation_placeholders)
    return {issue.translation_key: issue for issue in ours}


def our_pipeline(hass):
    (pipeline,) = (p for p in assist_pipeline.async_get_pipelines(hass) if p.name == "Eveflow")
    return pipeline


async def until_connection(hass, entry, wanted):
    await until_state(hass, entity_of(hass, entry, "connection"), wanted)


async def stop(hass, server, entry):
    await asyncio.to_thread(server.stop)
    await until_connection(hass, entry, "cannot_connect")


async def restart(server, wipe=False):
    await asyncio.to_thread(server.stop)
    if wipe:
        server.wipe()
    await asyncio.to_thread(server.start)


async def _send(client, speech, lead=0.5):
    audio = silence(lead) + speech + silence(3)
    await client.write_event(AudioChunk(16_000, 2, 1, audio).event())


@asynccontextmanager
async def wake_stream(server, names=None):
    """An open stream, as a function that says something and gives the names that woke."""
    opened = time.monotonic()
    async with AsyncTcpClient(server.host, server.port) as client:

        async def say(text):
            speech = await asyncio.to_thread(speak, text)
            # Only for audio that is ahead of the clock is every check done before the pong.
            await _send(client, speech, lead=5 + 2 * math.ceil(time.monotonic() - opened))
            await client.write_event(Ping().event())
            woke = []
            while (event := await client.read_event()).type != "pong":
                woke.append(event.data["name"])
            return woke

        await client.write_event(Detect(names).event())
        await client.write_event(AudioStart(16_000, 2, 1).event())
        yield say


async def transcribe(server, text):
    async with AsyncTcpClient(server.host, server.port) as client:
        await client.write_event(Transcribe(language="en").event())
        await client.write_event(AudioStart(16_000, 2, 1).event())
        await _send(client, await asyncio.to_thread(speak, text))
        await client.write_event(AudioStop().event())
        return (await client.read_event()).data["text"]
