"""A client of the server's control protocol. It knows nothing of Home Assistant."""

import asyncio
import hmac
import itertools
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Final, NoReturn

from wyoming.client import AsyncTcpClient
from wyoming.error import Error
from wyoming.event import Event
from wyoming.info import Describe, Info
from wyoming.ping import Ping
from wyoming.user_event import UserEvent

from .protocol import MAX_LAYER_BYTES, VERSION, Json, PhraseReport, Status, Wake, size_of

HANDSHAKE_TIMEOUT: Final = 10
# Generous, since a small machine may have 20,000 names to compile.
REQUEST_TIMEOUT: Final = 60
PING_INTERVAL: Final = 30
SILENCE_TIMEOUT: Final = 2 * PING_INTERVAL + 10


class ClientError(Exception):
    """Something went wrong with the server. `key` names the translated message."""

    key = "cannot_connect"


class NotEveflowError(ClientError):
    key = "not_eveflow"


class InvalidTokenError(ClientError):
    key = "invalid_auth"


class UnsupportedVersionError(ClientError):
    key = "unsupported_version"


class RejectedError(ClientError):
    key = "rejected"


class LoadingError(ClientError):
    key = "loading"


_ERRORS: Final[dict[str | None, type[ClientError]]] = {
    "unauthorized": InvalidTokenError,
    "unsupported-version": UnsupportedVersionError,
}


@contextmanager
def _client_errors() -> Iterator[None]:
    try:
        yield
    except TimeoutError as error:
        raise ClientError("no answer in time") from error
    except (OSError, EOFError, ValueError) as error:
        raise ClientError(str(error)) from error
    except (AttributeError, KeyError, TypeError) as error:
        raise NotEveflowError(f"malformed answer: {error!r}") from error


class Client:
    """One authenticated connection. Requests are answered only while `listen` runs."""

    server_id: str
    status: Status

    def __init__(self, host: str, port: int, token: str) -> None:
        self._socket = AsyncTcpClient(host, port)
        self._token = token
        self._connected = False
        self._request_ids = itertools.count(1)
        self._pending: dict[int, asyncio.Future[Json]] = {}

    async def connect(self) -> None:
        """Prove the token to each other, and fetch `server_id` and `status`."""
        try:
            with _client_errors():
                async with asyncio.timeout(HANDSHAKE_TIMEOUT):
                    await self._socket.connect()
                    self._connected = True
                    await self._identify()
                    await self._authenticate()
                    self.status = Status.from_json(await self._expect("status"))
        except BaseException:
            await self.close()
            raise

    async def close(self) -> None:
        self._connected = False
        self._fail_requests(ClientError("the connection closed"))
        with suppress(OSError):
            # Closing waits for unsent bytes, which a vanished server never takes.
            async with asyncio.timeout(1):
                await self._socket.disconnect()

    async def listen(
        self,
        on_status: Callable[[Status], None],
        on_wake: Callable[[Wake], None],
        on_heard: Callable[[str, Json], None] = lambda name, data: None,
    ) -> NoReturn:
        """Deliver what the server sends, until the connection is lost and this raises."""
        pinging = asyncio.create_task(self._ping())
        try:
            while True:
                match await self._next_message():
                    case Status() as status:
                        on_status(status)
                    case Wake() as wake:
                        on_wake(wake)
                    case (name, data):
                        with _client_errors():
                            on_heard(name, data)
        finally:
            pinging.cancel()
            await self.close()

    async def configure(self, layer: Json) -> None:
        """Replace Home Assistant's layer of settings."""
        # The server would close the connection, and get the same again on the next one.
        if await asyncio.to_thread(size_of, layer) > MAX_LAYER_BYTES:
            raise RejectedError(f"The settings are larger than {MAX_LAYER_BYTES:,} bytes.")
        await self.request("configure", {"layer": layer})

    async def check(self, phrase: Json) -> PhraseReport:
        """Ask how well a phrase would work, without applying it."""
        result = await self.request("check", {"phrase": phrase})
        with _client_errors():
            return PhraseReport.from_json(result["report"])

    async def clear(self) -> None:
        """Remove Home Assistant's layer, on a connection that nobody listens to."""
        with _client_errors():
            async with asyncio.timeout(REQUEST_TIMEOUT):
                await self._send("configure", {"id": 0, "layer": None})
                _accepted(await self._expect("result"))

    async def _identify(self) -> None:
        # Other Wyoming servers would leave our greeting unanswered until the timeout.
        await self._socket.write_event(Describe().event())
        event = await self._read()
        programs = [*event.data.get("asr", ()), *event.data.get("wake", ())]
        if not Info.is_type(event.type) or all(item["name"] != "eveflow" for item in programs):
            raise NotEveflowError("another Wyoming service answered")

    async def _authenticate(self) -> None:
        nonce = secrets.token_hex(16)
        await self._send("hello", {"version": VERSION, "nonce": nonce, "history": True})
        challenge = await self._expect("challenge")
        if challenge["version"] != VERSION:
            raise UnsupportedVersionError(f"the server speaks version {challenge['version']}")

        def proof(side: str) -> str:
            message = f"{side}:{challenge['nonce']}:{nonce}"
            return hmac.new(self._token.encode(), message.encode(), "sha256").hexdigest()

        await self._send("auth", {"proof": proof("client")})
        ready = await self._expect("ready")
        if not hmac.compare_digest(ready["proof"], proof("server")):
            raise InvalidTokenError("the server doesn't know the token")
        self.server_id = challenge["server_id"]

    async def _ping(self) -> None:
        # Reading notices a lost connection, so there is nothing to report here.
        with suppress(OSError):
            while True:
                await asyncio.sleep(PING_INTERVAL)
                await self._socket.write_event(Ping().event())

    async def request(self, name: str, data: Json) -> Json:
        """Any request of the protocol, and its result."""
        request_id = next(self._request_ids)
        answer = self._pending[request_id] = asyncio.get_running_loop().create_future()
        try:
            with _client_errors():
                async with asyncio.timeout(REQUEST_TIMEOUT):
                    await self._send(name, {"id": request_id, **data})
                    return _accepted(await answer)
        finally:
            del self._pending[request_id]
            if not answer.cancel() and not answer.cancelled():
                answer.exception()  # Or asyncio would log a failure that nobody awaited.

    def _fail_requests(self, error: ClientError) -> None:
        for answer in self._pending.values():
            if not answer.done():
                answer.set_exception(error)

    async def _next_message(self) -> Status | Wake | tuple[str, Json] | None:
        with _client_errors():
            try:
                async with asyncio.timeout(SILENCE_TIMEOUT):
                    name, data = _unwrap(await self._read())
            except RejectedError as error:
                self._fail_requests(error)
                return None
            if name == "status":
                return Status.from_json(data)
            if name == "wake":
                return Wake.from_json(data)
            if name in ("history", "lesson"):
                return name, data
            if name == "result" and (answer := self._pending.get(data["id"])) and not answer.done():
                answer.set_result(data)
            return None

    async def _send(self, name: str, data: Json) -> None:
        if not self._connected:
            raise ClientError("not connected")
        await self._socket.write_event(UserEvent(f"eveflow.{name}", data).event())

    async def _expect(self, wanted: str) -> Json:
        while True:
            name, data = _unwrap(await self._read())
            if name == wanted:
                return data

    async def _read(self) -> Event:
        event = await self._socket.read_event()
        if event is None:
            raise ClientError("the connection closed")
        if Error.is_type(event.type):
            error = Error.from_event(event)
            raise _ERRORS.get(error.code, RejectedError)(error.text)
        return event


def _unwrap(event: Event) -> tuple[str | None, Json]:
    """A control event's name and data. Other events have no name."""
    if not UserEvent.is_type(event.type):
        return None, {}
    message = UserEvent.from_event(event)
    return message.name.removeprefix("eveflow."), message.data or {}


def _accepted(result: Json) -> Json:
    if error := result["error"]:
        raise RejectedError(error["text"])
    return result
