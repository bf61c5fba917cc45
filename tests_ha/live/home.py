"""A Home Assistant process, and its REST and websocket interfaces."""

import asyncio
import itertools
import json
import shutil
import signal
import sys
from collections import defaultdict
from contextlib import asynccontextmanager, suppress

import aiohttp

from tests_ha.support import ROOT, WAIT_SECONDS, until

URL = "http://127.0.0.1:8123"
FLOWS = "/api/config/config_entries/flow"
CLIENT_ID = f"{URL}/"
LIGHTS = ("Govee lamp", "Lamp 1", "Lamp 2", "Desk light", "Kettle", "Projector")
CUSTOM_SENTENCES = {
    "language": "en",
    "intents": {"Brew": {"data": [{"sentences": ["brew [me] a pot of {tea}"]}]}},
    "lists": {"tea": {"values": ["rooibos", "oolong"]}},
}
_NO_ACTIONS = {"turn_on": [], "turn_off": [], "set_level": []}


def _turn_on(entity_id):
    return {"action": "light.turn_on", "target": {"entity_id": entity_id}}


CONFIGURATION = {
    "homeassistant": {"language": "en", "country": "US", "time_zone": "UTC"},
    "zeroconf": {},
    "template": [{"light": [{"name": n, "unique_id": n} | _NO_ACTIONS for n in LIGHTS]}],
    "intent_script": {"Brew": {"action": _turn_on("light.kettle")}},
    "automation": {
        "alias": "Cinema",
        "triggers": {"trigger": "conversation", "command": "[it is] time for a matinee"},
        "actions": _turn_on("light.projector"),
    },
    "logger": {"default": "warning", "logs": {"custom_components.eveflow": "debug"}},
}
# These steps of onboarding only add integrations that need the internet.
ONBOARDING = {"version": 4, "data": {"done": ["core_config", "analytics", "integration"]}}


class Home:
    """Home Assistant, as its owner."""

    def __init__(self, http, folder):
        self.tokens = self._process = None
        self._http, self._folder, self._log = http, folder, folder / "output.log"
        self._ids = itertools.count(1)
        self._answers = defaultdict(asyncio.Queue)

    async def start(self):
        command = sys.executable, "-P", "-m", "homeassistant", "--skip-pip", "--config"
        with self._log.open("a") as output:
            self._process = await asyncio.create_subprocess_exec(
                *command, self._folder, stdout=output, stderr=output
            )
        await until(self._is_serving)
        self.tokens = self.tokens or await _onboard(self._http)
        token = self.tokens["access_token"]
        self._http.headers["Authorization"] = f"Bearer {token}"
        self._socket = await self._http.ws_connect("/api/websocket")
        await self._socket.receive_json()
        await self._socket.send_json({"type": "auth", "access_token": token})
        assert (await self._socket.receive_json())["type"] == "auth_ok"
        self._reading = asyncio.create_task(self._read())
        await until(self._has_started)

    async def stop(self, how=signal.SIGTERM):
        with suppress(ProcessLookupError):
            self._process.send_signal(how)
        await self._process.wait()

    @property
    def log(self):
        return self._log.read_text()

    async def request(self, method, path, **body):
        async with self._http.request(method, path, json=body or None) as response:
            assert response.ok, await response.text()
            is_json = response.content_type == "application/json"
            return await (response.json() if is_json else response.read())

    async def command(self, kind, **fields):
        return (await self._send(kind, fields))[0]

    async def subscribe(self, kind, **fields):
        """A queue of the messages that follow the command's result."""
        return (await self._send(kind, fields))[1]

    async def send_bytes(self, data):
        await self._socket.send_bytes(data)

    async def call(self, action, entity_id, **data):
        domain = entity_id.split(".")[0]
        await self.request("POST", f"/api/services/{domain}/{action}", entity_id=entity_id, **data)

    async def entity(self, entity_id):
        return await self.request("GET", f"/api/states/{entity_id}")

    async def state(self, entity_id):
        return (await self.entity(entity_id))["state"]

    async def until_state(self, entity_id, wanted):
        async def reached():
            states = await self.command("get_states")
            return any((s["entity_id"], s["state"]) == (entity_id, wanted) for s in states)

        await until(reached)

    async def pipeline(self, name):
        pipelines = (await self.command("assist_pipeline/pipeline/list"))["pipelines"]
        return next(pipeline for pipeline in pipelines if pipeline["name"] == name)

    async def change_pipeline(self, name, **changes):
        settings = await self.pipeline(name) | changes
        settings["pipeline_id"] = settings.pop("id")
        await self.command("assist_pipeline/pipeline/update", **settings)

    async def add_wyoming(self, host, port):
        """Gives the new entry's id."""
        flow = await self.request("POST", FLOWS, handler="wyoming")
        done = await self.request("POST", f"{FLOWS}/{flow['flow_id']}", host=host, port=port)
        return done["result"]["entry_id"]

    async def repairs(self):
        issues = (await self.command("repairs/list_issues"))["issues"]
        return [issue["translation_key"] for issue in issues if issue["domain"] == "eveflow"]

    @asynccontextmanager
    async def added_phrase(self, text):
        flows, entry_id = "/api/config/config_entries/subentries/flow", await self._entry_id()
        flow = await self.request("POST", flows, handler=[entry_id, "phrase"])
        await self.request("POST", f"{flows}/{flow['flow_id']}", text=text)
        name = text.replace(" ", "_")
        await self.until_state(f"sensor.{name}_status", "ok")
        try:
            yield
        finally:
            await self.remove_phrase(name)

    async def remove_phrase(self, name):
        entry_id = await self._entry_id()
        phrases = await self.command("config_entries/subentries/list", entry_id=entry_id)
        (key,) = (phrase["subentry_id"] for phrase in phrases if phrase["unique_id"] == name)
        await self.command("config_entries/subentries/delete", entry_id=entry_id, subentry_id=key)

    async def _is_serving(self):
        assert self._process.returncode is None, self.log
        with suppress(aiohttp.ClientConnectionError):
            async with self._http.get("/api/" if self.tokens else "/api/onboarding") as response:
                return response.ok

    async def _has_started(self):
        return (await self.command("get_config"))["state"] == "RUNNING"

    async def _entry_id(self):
        (entry,) = await self.command("config_entries/get", domain="eveflow")
        return entry["entry_id"]

    async def _send(self, kind, fields):
        message_id = next(self._ids)
        await self._socket.send_json({"id": message_id, "type": kind, **fields})
        answer = await asyncio.wait_for(self._answers[message_id].get(), WAIT_SECONDS)
        assert answer["success"], answer
        return answer["result"], self._answers[message_id]

    async def _read(self):
        async for frame in self._socket:
            message = frame.json()
            self._answers[message["id"]].put_nowait(message)


@asynccontextmanager
async def running_home(folder):
    """A new home with a few lights, into which the integration's folder was copied."""
    shutil.copytree(ROOT / "custom_components/eveflow", folder / "custom_components/eveflow")
    (folder / "configuration.yaml").write_text(json.dumps(CONFIGURATION))
    (folder / "custom_sentences/en").mkdir(parents=True)
    (folder / "custom_sentences/en/tea.yaml").write_text(json.dumps(CUSTOM_SENTENCES))
    (folder / ".storage").mkdir()
    (folder / ".storage/onboarding").write_text(json.dumps(ONBOARDING))
    async with aiohttp.ClientSession(URL) as http:
        home = Home(http, folder)
        try:
            await home.start()
            yield home
        finally:
            await home.stop(signal.SIGKILL)


async def _onboard(http):
    owner = {"name": "Owner", "username": "owner", "password": "owner", "language": "en"}
    async with http.post("/api/onboarding/users", json=owner | {"client_id": CLIENT_ID}) as answer:
        code = (await answer.json())["auth_code"]
    grant = {"grant_type": "authorization_code", "code": code, "client_id": CLIENT_ID}
    async with http.post("/auth/token", data=grant) as answer:
        return await answer.json()
