"""The page's websocket commands. All need an administrator."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, Final

import voluptuous as vol
from homeassistant.components import websocket_api
from homeassistant.components.websocket_api import ActiveConnection
from homeassistant.core import HomeAssistant, callback
from homeassistant.util.ulid import ulid_now

from ..client import ClientError, RejectedError
from ..const import DOMAIN
from ..coordinator import EveflowCoordinator
from ..names import async_get_home
from ..phrase import phrases_of
from ..protocol import MAX_TEXT_LENGTH, Json
from .changes import FIX, RefusedError, async_apply, check
from .state import Change, async_changes, async_entries, async_follow_state

type _Handler = Callable[[HomeAssistant, ActiveConnection, Json], Awaitable[Json | None]]

_COMMANDS: Final[list[Any]] = []
_NAME: Final = vol.All(str, vol.Length(1, MAX_TEXT_LENGTH))
_SERVER: Final = {vol.Required("entry_id"): str}


@callback
def async_register_commands(hass: HomeAssistant) -> None:
    for command in _COMMANDS:
        websocket_api.async_register_command(hass, command)


def _command(name: str, fields: dict[Any, Any]) -> Callable[[_Handler], None]:
    """A refusal is a result and no error, since errors are logged and it quotes what was heard."""

    def add(handler: _Handler) -> None:
        async def answer(hass: HomeAssistant, connection: ActiveConnection, message: Json) -> None:
            try:
                result = await handler(hass, connection, message)
            except RefusedError as error:
                result = {"refusal": {"code": str(error)}}
            except RejectedError as error:
                result = {"refusal": {"code": "rejected", "other": str(error)}}
            except ClientError:
                result = {"refusal": {"code": "disconnected"}}
            connection.send_result(message["id"], result or {})

        described = websocket_api.websocket_command({"type": f"{DOMAIN}/{name}", **fields})
        _COMMANDS.append(
            websocket_api.require_admin(described(websocket_api.async_response(answer)))
        )

    return add


def _coordinator(hass: HomeAssistant, message: Json) -> EveflowCoordinator:
    for entry in async_entries(hass):
        if entry.entry_id == message["entry_id"]:
            return entry.runtime_data
    raise RefusedError("disconnected")


async def _async_ask(hass: HomeAssistant, name: str, message: Json) -> Json:
    """Passes a command's fields on to its server."""
    coordinator = _coordinator(hass, message)
    fields = {k: v for k, v in message.items() if k not in ("id", "type", "entry_id", "action")}
    result = await coordinator.async_request(name, fields)
    if "fix" in result:
        check(coordinator, result["fix"])
    return {key: value for key, value in result.items() if key not in ("id", "error")}


@_command("subscribe", {})
async def _subscribe(hass: HomeAssistant, connection: ActiveConnection, message: Json) -> None:
    def send(state: Json) -> None:
        connection.send_event(message["id"], state)

    following = async_follow_state(hass, send)
    task = hass.async_create_background_task(following, "eveflow page", eager_start=False)
    connection.subscriptions[message["id"]] = task.cancel


@_command("privacy", {vol.Required("list"): bool, vol.Required("audio"): bool})
async def _privacy(hass: HomeAssistant, _: ActiveConnection, message: Json) -> None:
    for entry in async_entries(hass):
        await entry.runtime_data.async_change_settings(
            keep_history=message["list"], keep_audio=message["list"] and message["audio"]
        )


@_command("clear", {})
async def _clear(hass: HomeAssistant, _: ActiveConnection, message: Json) -> None:
    for entry in async_entries(hass):
        if entry.runtime_data.has_history:
            await entry.runtime_data.async_request("clear", {})


@_command("names", {**_SERVER, vol.Optional("item"): str})
async def _names(hass: HomeAssistant, _: ActiveConnection, message: Json) -> Json:
    """What a command may have been meant to name, each with its kind, the likest first."""
    words = [w for e in async_entries(hass) for w in e.runtime_data.settings.words if w.enabled]
    kinds = {word.text: "hotword" for word in words if "|" not in word.text}
    for kind, values in async_get_home(hass).items():
        kinds |= {value["in"]: kind for value in values}
    likest = (
        (await _async_ask(hass, "names", message)).get("names", []) if "item" in message else []
    )
    names = dict.fromkeys(
        name for name in (*likest, *sorted(kinds, key=str.casefold)) if name in kinds
    )
    return {"names": [(name, kinds[name]) for name in names]}


@_command("audio", {**_SERVER, vol.Required("item"): str})
async def _audio(hass: HomeAssistant, _: ActiveConnection, message: Json) -> Json:
    return await _async_ask(hass, "audio", message)


@_command("correct", {**_SERVER, vol.Required("item"): str, vol.Optional("name"): _NAME})
async def _correct(hass: HomeAssistant, _: ActiveConnection, message: Json) -> Json:
    """Proposes a fix, and changes nothing."""
    return await _async_ask(hass, "correct", message)


@_command("apply", {**_SERVER, vol.Required("fix"): FIX, vol.Optional("item"): str})
async def _apply(hass: HomeAssistant, _: ActiveConnection, message: Json) -> Json:
    coordinator, fix = _coordinator(hass, message), message["fix"]
    undo = await async_apply(coordinator, fix)
    texts = {phrase.name: phrase.text for phrase in phrases_of(coordinator.config_entry).values()}
    subject = fix.get("name") or texts.get(fix["phrase"])
    shown = {"id": ulid_now(), "item": message.get("item"), "subject": subject, "fix": fix}
    async_changes(hass).appendleft(Change(coordinator, shown, undo))
    coordinator.history.async_changed()
    return {"change": shown["id"]}


@_command("undo", {vol.Required("change"): str})
async def _undo(hass: HomeAssistant, _: ActiveConnection, message: Json) -> None:
    change = next((c for c in async_changes(hass) if c.shown["id"] == message["change"]), None)
    if change is None:
        raise RefusedError("changed-meanwhile")
    await change.undo()
    with suppress(ValueError):  # Undone from two pages at once.
        async_changes(hass).remove(change)
    change.coordinator.history.async_changed()


@_command(
    "teach",
    {
        **_SERVER,
        vol.Optional("phrase"): str,
        vol.Optional("name"): _NAME,
        vol.Optional("rate"): int,
    },
)
async def _teach(hass: HomeAssistant, connection: ActiveConnection, message: Json) -> None:
    """A subscription to a new lesson, which ends with it."""
    coordinator, lesson = _coordinator(hass, message), None

    async def stop() -> None:
        with suppress(ClientError):  # Then it has ended already.
            await coordinator.async_request("lesson-stop", {"lesson": lesson})

    @callback
    def unsubscribe() -> None:
        if lesson:
            hass.async_create_background_task(stop(), "eveflow lesson")

    def tell(progress: Json) -> None:
        connection.send_event(message["id"], progress)

    connection.subscriptions[message["id"]] = unsubscribe
    begun = await _async_ask(hass, "teach", message)
    if lesson := begun.get("lesson"):
        coordinator.history.lessons[lesson] = tell
        coordinator.history.async_changed()
    if message["id"] in connection.subscriptions:
        tell(begun)
    else:  # The page left meanwhile.
        unsubscribe()


@_command(
    "lesson",
    {
        **_SERVER,
        vol.Required("lesson"): str,
        vol.Required("action"): vol.In(("renew", "audio", "discard", "propose")),
        vol.Optional("audio"): vol.All(str, vol.Length(max=1 << 19)),
        vol.Optional("item"): str,
    },
)
async def _lesson(hass: HomeAssistant, _: ActiveConnection, message: Json) -> Json:
    return await _async_ask(hass, f"lesson-{message['action']}", message)
