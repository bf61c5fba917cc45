"""Release 0.1.0: what its integration stored, and that integration with today's server."""

import importlib
import io
import subprocess
import sys
import tarfile

import pytest
from homeassistant import loader
from homeassistant.config_entries import HANDLERS
from pytest_homeassistant_custom_component.common import MockConfigEntry

from tests_ha.support import ROOT, until

from .common import HOTWORDS, add_phrase, call, issues, set_up, state, transcribe, wake_stream

RELEASE = "4290aee"

PHRASES = [
    {
        "name": "hey_eve",
        "text": "hey eve",
        "spellings": [],
        "sensitivity": 0.5,
        "enabled": False,
        "language": None,
    },
    {
        "name": "hey_jarvis",
        "text": "Hey Jarvis",
        "spellings": ["hay jarvis"],
        "sensitivity": 0.6,
        "enabled": True,
        "language": "en",
    },
]
WORDS = [
    {"text": "Läslampa", "notes": "sounds like: reading lamp", "enabled": True},
    {"text": "Niamh", "notes": "weight: 2", "enabled": True},
    {"text": "niamh", "notes": None, "enabled": True},
]
SETTINGS = {"strength": 1.5, "use_exposed_names": False}


@pytest.fixture
def released_integration(hass, tmp_path, monkeypatch):
    """Has Home Assistant load the release's integration, from the history, in place of ours."""
    archive = ["git", "archive", "--prefix=released/", f"{RELEASE}:custom_components"]
    with tarfile.open(fileobj=io.BytesIO(subprocess.check_output(archive, cwd=ROOT))) as files:
        files.extractall(tmp_path, filter="data")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(HANDLERS, "eveflow", None)
    importlib.import_module("released.eveflow.config_flow")
    released = loader.Integration.resolve_from_root(hass, sys.modules["released"], "eveflow")
    hass.data[loader.DATA_CUSTOM_COMPONENTS] = {"eveflow": released}


async def assert_serves_those_settings(server):
    async with wake_stream(server) as say:
        assert await say("Hey Jarvis") == ["hey_jarvis"]
    assert "Läslampa" in await transcribe(server, "Turn on the reading lamp.")
    assert server.layer["hotword_strength"] == 1.5


async def test_its_integration_still_works(hass, hass_storage, server, released_integration):
    entry = await set_up(hass, server)
    assert type(entry.runtime_data).__module__ == "released.eveflow.coordinator"

    await call(hass, "turn_off", "switch.hey_eve_listen")
    await add_phrase(hass, entry, "Hey Jarvis", spellings=["hay jarvis"], language="en")
    await call(hass, "set_value", "number.hey_jarvis_sensitivity", value=0.6)
    for word in WORDS:
        await call(hass, "add_item", HOTWORDS, item=word["text"], description=word["notes"])
    await call(hass, "set_value", "number.eveflow_hotword_strength", value=1.5)
    await call(hass, "turn_off", "switch.eveflow_use_names_from_assist")

    await assert_serves_those_settings(server)
    await until(lambda: state(hass, "event.eveflow_wake_phrase_heard") != "unknown")
    assert state(hass, "sensor.hey_jarvis_status") == "ok"
    # What the next test opens is what this release stores.
    assert entry.data == server.login | {"wake": True, "asr": True}
    assert [subentry.data for subentry in entry.subentries.values()] == PHRASES
    stored = hass_storage[f"eveflow.{entry.entry_id}"]["data"]
    words = [word | {"uid": kept["uid"]} for word, kept in zip(WORDS, stored["words"], strict=True)]
    assert stored == SETTINGS | {"words": words}


async def test_its_config_entry_opens_whole(hass, hass_storage, server):
    entry = MockConfigEntry(
        domain="eveflow",
        title="Eveflow",
        unique_id=server.server_id,
        data=server.login | {"wake": True, "asr": True},
        subentries_data=[
            {"subentry_type": "phrase", "unique_id": p["name"], "title": p["text"], "data": p}
            for p in PHRASES
        ],
    )
    entry.add_to_hass(hass)
    words = [word | {"uid": str(number)} for number, word in enumerate(WORDS)]
    hass_storage[f"eveflow.{entry.entry_id}"] = {"version": 1, "data": SETTINGS | {"words": words}}

    assert await hass.config_entries.async_setup(entry.entry_id)
    await hass.async_block_till_done()

    await assert_serves_those_settings(server)
    assert list(server.phrases.values()) == [phrase | {"language": "en"} for phrase in PHRASES]
    assert server.hotwords == ["Läslampa", "Niamh", "niamh"]
    assert state(hass, "switch.eveflow_use_names_from_assist") == "off"
    assert state(hass, "switch.eveflow_use_sentences_from_assist") == "on"

    # It let a name be listed twice.
    listed = issues(hass)["hotwords_refused"].translation_placeholders["hotwords"]
    assert listed.startswith("- **Niamh**: It is on the list twice")
    await call(hass, "update_item", HOTWORDS, item="niamh", status="completed")
    assert "hotwords_refused" not in issues(hass)
