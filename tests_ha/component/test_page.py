"""The page's commands, against the real server. The page itself is tested on a live home."""

import json
import logging
import re
import subprocess
import tarfile
from dataclasses import replace
from io import BytesIO

import pytest
from homeassistant.components import frontend

from custom_components.eveflow import diagnostics
from tests_ha import support
from tests_ha.support import ROOT, Server, until

from .common import HOTWORDS, call, restart, set_up, state, transcribe, until_connection
from .test_upgrade import RELEASE

PAGE = ROOT / "custom_components/eveflow/page"
SENSITIVITY = "number.hey_eve_sensitivity"
MISHEARD = "Turn on the Shivawn."
LOWER = {"phrase": "hey_eve", "added": ["hay eev"], "removed": [], "sensitivity": [0.5, 0.4]}


class Page:
    """What an open page sends, and has been sent."""

    def __init__(self, socket):
        self._socket, self.state = socket, {}

    async def send(self, command, **fields):
        await self._socket.send_json_auto_id({"type": f"eveflow/{command}", **fields})
        while (message := await self._next())["type"] != "result":
            pass
        return message["result"] if message["success"] else message["error"]

    async def until(self, condition):
        while not (self.state and (result := condition(self.state))):
            await self._next()
        return result

    async def until_finding(self, key):
        return await self.until(lambda s: next((f for f in s["findings"] if f["key"] == key), None))

    async def _next(self):
        message = await self._socket.receive_json(timeout=support.WAIT_SECONDS)
        self.state |= message.get("event", {})
        return message


@pytest.fixture
def open_page(hass, hass_ws_client):
    async def open_page():
        page = Page(await hass_ws_client(hass))
        await page.send("subscribe")
        await page.send("clear")
        return page

    return open_page


async def heard(page, server, text):
    await transcribe(server, text)
    await page.until(lambda state: any("understanding" in item for item in state["items"]))
    return {"entry_id": page.state["items"][0]["entry_id"], "item": page.state["items"][0]["id"]}


def notes(entry):
    return {word.text: word.notes for word in entry.runtime_data.settings.words}


async def test_only_an_administrator_gets_anything(
    hass, wake_entry, hass_ws_client, hass_read_only_access_token
):
    assert hass.data[frontend.DATA_PANELS]["eveflow"].require_admin
    page = Page(await hass_ws_client(hass, hass_read_only_access_token))
    server = {"entry_id": wake_entry.entry_id}
    commands = {
        "subscribe": {},
        "privacy": {"list": True, "audio": True},
        "clear": {},
        "names": server,
        "audio": server | {"item": "x"},
        "correct": server | {"item": "x"},
        "apply": server | {"fix": LOWER},
        "undo": {"change": "x"},
        "teach": server | {"phrase": "hey_eve"},
        "lesson": server | {"lesson": "x", "action": "renew"},
    }
    ours = {name for name in hass.data["websocket_api"] if name.startswith("eveflow/")}
    assert ours == {f"eveflow/{name}" for name in commands}
    for name, fields in commands.items():
        assert (await page.send(name, **fields))["code"] == "unauthorized"

    await hass.config_entries.async_remove(wake_entry.entry_id)
    assert "eveflow" not in hass.data[frontend.DATA_PANELS]


async def test_what_was_heard_reaches_no_state_store_diagnostics_or_log(
    hass, entry, server, open_page, hass_storage, caplog
):
    caplog.set_level(logging.INFO)
    caplog.set_level(logging.DEBUG, "custom_components.eveflow")
    page = await open_page()
    item = await heard(page, server, "Remember the rhubarb.")
    assert page.state["items"][0]["understanding"] == "no_match"
    assert "rhubarb" in page.state["items"][0]["text"]
    assert "refusal" in await page.send("correct", **item, name="the")

    report = await diagnostics.async_get_config_entry_diagnostics(hass, entry)
    states = [state.as_dict() for state in hass.states.async_all()]
    assert "rhubarb" not in f"{report} {states} {hass_storage} {caplog.text}"


async def test_a_fix_adds_to_the_users_own_notes_and_undo_restores_them(
    hass, entry, server, open_page
):
    own = "My sister\nsounds like: chevonne"
    await call(hass, "add_item", HOTWORDS, item="Siobhan", description=own)
    await call(hass, "set_value", "number.eveflow_hotword_strength", value=0.1)
    page = await open_page()
    item = await heard(page, server, MISHEARD)
    proposal = await page.send("correct", **item, name="siobhan")
    fix = proposal["fix"]
    assert notes(entry) == {"Siobhan": own}

    change = await page.send("apply", **item, fix=fix)
    [added], weight = fix["added"], fix["weight"][1]
    assert notes(entry) == {"Siobhan": f"{own}\nsounds like: {added}\nweight: {weight:g}"}
    assert await transcribe(server, MISHEARD) == "Turn on the Siobhan."
    assert await page.send("undo", **change) == {}
    assert notes(entry) == {"Siobhan": own}

    change = await page.send("apply", **item, fix=fix)
    await call(hass, "update_item", HOTWORDS, item="Siobhan", description="Edited")
    assert (await page.send("undo", **change))["refusal"]["code"] == "changed-meanwhile"
    assert notes(entry) == {"Siobhan": "Edited"}
    await call(hass, "update_item", HOTWORDS, item="Siobhan", status="completed")
    assert (await page.send("correct", **item, name="Siobhan"))["refusal"]["code"] == "ticked-off"


async def test_a_phrases_fix_lands_in_the_phrase(hass, wake_entry, wake_server, open_page):
    page, server = await open_page(), {"entry_id": wake_entry.entry_id}
    change = await page.send("apply", **server, fix=LOWER)
    assert state(hass, SENSITIVITY) == "0.4"
    assert wake_server.phrases["hey_eve"]["spellings"] == ["hay eev"]
    stale = await page.send("apply", **server, fix=LOWER)
    assert stale["refusal"]["code"] == "changed-meanwhile"

    await page.send("undo", **change)
    assert state(hass, SENSITIVITY) == "0.5"
    assert wake_server.phrases["hey_eve"]["spellings"] == []


async def test_the_list_stays_off_through_a_restart(hass, wake_entry, wake_server, open_page):
    page = await open_page()
    await page.send("privacy", list=False, audio=True)
    await restart(wake_server)
    await hass.config_entries.async_reload(wake_entry.entry_id)
    await until_connection(hass, wake_entry, "connected")
    page = await open_page()
    assert await page.until(lambda state: state["privacy"]) == {"list": False, "audio": False}


async def test_it_says_what_to_do_next(hass, wake_server, open_page):
    entry = await set_up(hass, wake_server, create_pipeline=False)
    page = await open_page()
    await page.until_finding("no_assistant")
    assert [f["key"] for f in page.state["findings"]] == [
        "ready_wake",
        "no_satellites",
        "no_assistant",
    ]
    await call(hass, "turn_off", "switch.hey_eve_listen")
    await page.until_finding("no_phrase")

    coordinator = entry.runtime_data
    coordinator.async_set_updated_data(replace(coordinator.data, server_version="99.0.0"))
    assert (await page.until_finding("older_integration"))["values"]["server"] == "99.0.0"
    await hass.config_entries.async_unload(entry.entry_id)
    await page.until_finding("no_server")


@pytest.fixture
def released_server(tmp_path, monkeypatch):
    """Release 0.1.0's, from the history."""
    archive = subprocess.check_output(["git", "archive", RELEASE, "wyoming_eveflow"], cwd=ROOT)
    with tarfile.open(fileobj=BytesIO(archive)) as files:
        files.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)
    with Server(tmp_path / "old", "--only", "wake", has_models=False) as server:
        yield server


async def test_an_older_server_is_named_and_keeps_working(hass, released_server, open_page):
    await set_up(hass, released_server)
    page = await open_page()
    assert (await page.until_finding("older_server"))["values"] == {"server": "0.1.0"}
    assert page.state["servers"] == []
    await until(lambda: "hey_eve" in released_server.phrases)


def texts(language):
    return json.loads((PAGE / f"www/texts/{language}.json").read_text(encoding="utf-8"))


def test_german_has_every_text_and_placeholder():
    english, german = (
        {key: set(re.findall(r"\{\w+\}", text)) for key, text in texts(language).items()}
        for language in ("en", "de")
    )
    assert german == english


def test_every_text_that_the_code_names_exists():
    def found(pattern, *folders, files="*.py"):
        paths = (path for folder in folders for path in folder.rglob(files))
        return {key for path in paths for key in re.findall(pattern, path.read_text())}

    refusals = found(
        r'(?:Refused|RefusedError|_refusal)\("([\w-]+)"', PAGE, ROOT / "wyoming_eveflow"
    )
    findings = found(r'finding\("\w+", "(\w+)"', PAGE)
    named = found(r'\bt\("(\w+)"', PAGE, files="*.js")
    assert min(map(len, (refusals, findings, named))) > 5
    wanted = {*named, *(f"refusal_{c}" for c in refusals), *(f"finding_{k}" for k in findings)}
    assert wanted - texts("en").keys() == set()
