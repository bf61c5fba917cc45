"""The control protocol, by which Home Assistant changes settings and watches the server."""

import asyncio
import hmac
import secrets
from typing import Any

import voluptuous as vol
from wyoming.event import Event

from .. import __version__
from ..errors import EveflowError
from ..settings import PHRASE_FIELDS, Layer, validate
from .history.requests import SLOW, HistoryRequests
from .net.connection import Connection
from .net.framing import ProtocolError
from .request import read_fields
from .services import Services
from .status import control_event

VERSION = 1

_HEX = vol.All(str, vol.Match(r"[0-9a-fA-F]{1,256}\Z", msg="expected hexadecimal digits"))
_HELLO = vol.Schema({vol.Required("nonce"): _HEX}, extra=vol.REMOVE_EXTRA)
_CHECKED_PHRASE = vol.Schema(PHRASE_FIELDS, extra=vol.REMOVE_EXTRA)


class Control:
    """One connection's control session. It changes and reveals nothing without the token."""

    def __init__(self, connection: Connection, services: Services) -> None:
        self._connection = connection
        self._services = services
        self._nonces: tuple[str, str] | None = None
        self._history = HistoryRequests(connection, services)
        self._slow_answers: set[asyncio.Task[None]] = set()
        self._client_has_page = False

    async def handle(self, event: Event) -> None:
        name, data = event.data.get("name"), event.data.get("data")
        if not isinstance(name, str) or not name.startswith("eveflow."):
            return
        if not isinstance(data, dict):
            data = {}
        if name == "eveflow.hello":
            self._challenge(data)
        elif name == "eveflow.auth":
            self._authenticate(data.get("proof"))
        elif self._connection not in self._services.status.subscribers:
            raise ProtocolError("Control events need the server's token", "unauthorized")
        elif not isinstance(data.get("id"), str | int | None):
            raise ProtocolError("A control request's id must be a string or a whole number")
        elif name.removeprefix("eveflow.") in SLOW:
            task = asyncio.create_task(self._answer_slowly(name, data))
            self._slow_answers.add(task)
            task.add_done_callback(self._slow_answers.discard)
        else:
            await self._answer(name, data)

    def close(self) -> None:
        self._services.status.subscribers.discard(self._connection)
        self._history.close()
        for task in self._slow_answers:
            task.cancel()

    def _challenge(self, data: dict[str, Any]) -> None:
        if data.get("version") != VERSION:
            raise ProtocolError(
                f"This server speaks version {VERSION} of the control protocol. "
                "Update the server and the integration to the same release.",
                "unsupported-version",
            )
        client_nonce = read_fields(_HELLO, data, "eveflow.hello")["nonce"]
        self._client_has_page = data.get("history") is True
        nonce = secrets.token_hex(16)
        self._nonces = nonce, client_nonce
        server_id = self._services.identity.server_id
        self._send("challenge", {"version": VERSION, "server_id": server_id, "nonce": nonce})

    def _authenticate(self, proof: object) -> None:
        identity = self._services.identity
        nonces, self._nonces = self._nonces, None
        if not (
            nonces
            and isinstance(proof, str)
            and proof.isascii()
            and hmac.compare_digest(proof, identity.proof("client", *nonces))
        ):
            raise ProtocolError(
                "The token is wrong. `wyoming-eveflow token` prints it.", "unauthorized"
            )
        self._connection.allow_control_sizes()
        self._connection.activity.trusted = True
        self._send("ready", {"proof": identity.proof("server", *nonces)})
        self._services.status.subscribe(self._connection)
        if not self._client_has_page:
            self._connection.warn(
                "older-integration",
                f"the integration is older than this server ({__version__}). It keeps working; "
                "update it to get the Eveflow page, which shows what was heard",
            )

    async def _answer_slowly(self, name: str, data: dict[str, Any]) -> None:
        try:
            await self._answer(name, data)
        except Exception:
            self._services.log.exception("traceback", "A fix couldn't be worked out")
            error = {"code": "internal", "text": "The server failed; see its log"}
            self._send("result", {"id": data.get("id"), "error": error})

    async def _answer(self, name: str, data: dict[str, Any]) -> None:
        result: dict[str, Any] = {"id": data.get("id"), "error": None}
        try:
            if name == "eveflow.configure":
                await self._configure(data)
            elif name == "eveflow.check":
                result["report"] = await self._check(data.get("phrase"))
            elif self._history.knows(short_name := name.removeprefix("eveflow.")):
                result |= await self._history.answer(short_name, data)
            else:
                raise EveflowError(f"Unknown request {name!r:.80}", "unknown-request")
        except EveflowError as error:
            self._connection.warn(error.code, str(error))
            result["error"] = {"code": error.code, "text": str(error)}
        self._send("result", result)

    async def _configure(self, data: dict[str, Any]) -> None:
        if "layer" not in data:  # only an explicit null clears
            raise EveflowError("Invalid settings: there is no layer", "invalid-settings")
        layer = await asyncio.to_thread(Layer.parse, data["layer"])
        if data["layer"] is None:  # the integration is being removed
            self._services.recent.clear()
        # Shielded, so that a dropped connection can't leave two writes of the file racing.
        await asyncio.shield(self._services.engines.configure(layer))

    async def _check(self, value: object) -> dict[str, Any]:
        if not self._services.options.serves_wake:
            raise EveflowError("This server runs with --only asr", "not-served")
        engines = self._services.engines
        fields = validate(_CHECKED_PHRASE, value, "phrase", "invalid-settings")
        phrases = [engines.settings.phrase(fields)]
        (report,) = (await asyncio.to_thread(engines.detector.compile, phrases)).reports
        return {name: getattr(report, name) for name in ("state", "code", "reason", "engine")}

    def _send(self, name: str, data: dict[str, Any]) -> None:
        self._connection.send(control_event(name, data))
