"""All that the page shows, for all servers, kept up to date for one open page."""

import asyncio
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Final, NoReturn

from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers.dispatcher import async_dispatcher_connect
from homeassistant.util.hass_dict import HassKey

from ..const import DOMAIN
from ..coordinator import EveflowConfigEntry, EveflowCoordinator
from ..phrase import async_phrases_in_force
from ..protocol import Json
from .changes import Undo
from .health import async_findings, async_repairs, finding
from .history import PAGE_CHANGED
from .understanding import async_understanding


@dataclass(frozen=True)
class Change:
    """A fix that was made, and can be undone."""

    coordinator: EveflowCoordinator
    #: What the page shows of it.
    shown: Json
    undo: Undo


PAGE_URL: Final = HassKey[str](f"{DOMAIN}_page_url")
_CHANGES: Final = HassKey[deque[Change]](f"{DOMAIN}_page_changes")
_MOST_CHANGES: Final = 10
# Assistants and repairs are looked at this often. All else is shown as it happens.
_POLL_SECONDS: Final = 3


@callback
def async_entries(hass: HomeAssistant) -> list[EveflowConfigEntry]:
    return hass.config_entries.async_loaded_entries(DOMAIN)


@callback
def async_changes(hass: HomeAssistant) -> deque[Change]:
    """The latest first. They are forgotten when their entry is unloaded."""
    loaded = [entry.runtime_data for entry in async_entries(hass)]
    kept = (change for change in hass.data.get(_CHANGES, ()) if change.coordinator in loaded)
    changes = hass.data[_CHANGES] = deque(kept, _MOST_CHANGES)
    return changes


async def async_follow_state(hass: HomeAssistant, send: Callable[[Json], None]) -> NoReturn:
    """Sends the state, and then each part of it that changes, until it is cancelled."""
    changed, sent = asyncio.Event(), dict[str, object]()
    disconnect = async_dispatcher_connect(hass, PAGE_CHANGED, callback(lambda: changed.set()))
    judging: asyncio.Task[None] | None = None
    try:
        while True:
            changed.clear()
            state = await _async_state(hass)
            if news := {key: value for key, value in state.items() if sent.get(key) != value}:
                sent |= news
                send(news)
            if judging is None or judging.done():
                judging = hass.async_create_background_task(_async_judge(hass), "eveflow page")
            with suppress(TimeoutError):
                await asyncio.wait_for(changed.wait(), _POLL_SECONDS)
    finally:
        disconnect()
        if judging:
            judging.cancel()


async def _async_judge(hass: HomeAssistant) -> None:
    """Only for an open page, so that no command otherwise waits while it is matched twice."""
    for entry in async_entries(hass):
        history = entry.runtime_data.history
        while item := next(filter(_is_unjudged, reversed(history.items.values())), None):
            item["understanding"] = await async_understanding(hass, item["text"], item["language"])
            history.async_changed()


def _is_unjudged(item: Json) -> bool:
    return bool(item.get("text")) and "understanding" not in item


async def _async_state(hass: HomeAssistant) -> Json:
    entries = async_entries(hass)
    findings = [] if entries else [finding("error", "no_server")]
    for entry in entries:
        server = {"server": entry.title if len(entries) > 1 else None}
        findings += [found | server for found in await async_findings(hass, entry)]
    entries = async_entries(hass)
    coordinators = [entry.runtime_data for entry in entries]
    items = [
        item | {"entry_id": entry.entry_id}
        for entry in entries
        for item in entry.runtime_data.history.items.values()
    ]
    return {
        "url": hass.data[PAGE_URL],
        "findings": [*findings, *async_repairs(hass)],
        "items": sorted(items, key=lambda item: -item["time"]),
        "servers": [_server(hass, entry) for entry in entries if entry.runtime_data.has_history],
        "privacy": {
            "list": any(c.settings.keep_history for c in coordinators),
            "audio": any(c.settings.keep_history and c.settings.keep_audio for c in coordinators),
        },
        "teaching": any(c.history.lessons for c in coordinators),
        "changes": [change.shown for change in async_changes(hass)],
    }


def _server(hass: HomeAssistant, entry: EveflowConfigEntry) -> Json:
    """What can be taught to it."""
    wake, asr = entry.runtime_data.data.wake, entry.runtime_data.data.asr
    reports = wake.phrases if wake else {}
    return {
        "entry_id": entry.entry_id,
        "phrases": [
            {"name": phrase.name, "text": phrase.text}
            for phrase in async_phrases_in_force(hass, entry)
            if phrase.name in reports and reports[phrase.name].state != "refused"
        ],
        "streams": wake.streams if wake else 0,
        "transcribes": bool(asr and asr.available),
    }
