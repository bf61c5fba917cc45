"""Keeps the Wyoming entry in step with the server.

That entry reads the server's engines, and who ends a command, only when it is set up. If it
leaves the end to a server that leaves it to Home Assistant, a satellite listens for ever.
"""

import asyncio

from homeassistant.components import stt
from homeassistant.components.wyoming.data import WyomingService, load_wyoming_info
from homeassistant.config_entries import (
    SIGNAL_CONFIG_ENTRY_CHANGED,
    ConfigEntry,
    ConfigEntryChange,
    ConfigEntryState,
)
from homeassistant.const import CONF_HOST, CONF_PORT, Platform
from homeassistant.core import CALLBACK_TYPE, HomeAssistant, callback
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.dispatcher import async_dispatcher_connect
from homeassistant.helpers.singleton import singleton

from .const import DOMAIN, WYOMING
from .satellites import async_restart_satellites
from .wyoming_entry import Address, async_entries_at, async_same_server


@singleton(f"{DOMAIN}_wyoming_lock")
def _lock(hass: HomeAssistant) -> asyncio.Lock:
    return asyncio.Lock()


async def async_sync_wyoming(hass: HomeAssistant, address: Address) -> None:
    """Reload the Wyoming entry if it is behind what the server advertises. It needs no token."""
    host, port = address[CONF_HOST], address[CONF_PORT]
    async with _lock(hass):
        if (info := await load_wyoming_info(host, port, retry_wait=0)) is None:
            return
        service = WyomingService(host, port, info)
        for entry in await async_entries_at(hass, WYOMING, address):
            vad_changed = any(
                _requires_external_vad(hass, entry) not in (None, asr.requires_external_vad)
                for asr in info.asr
            )
            if vad_changed or _lacks_engines(entry, service):
                await hass.config_entries.async_reload(entry.entry_id)
                await async_restart_satellites(hass, entry, renew_runs=vad_changed)


@callback
def async_follow_wyoming(hass: HomeAssistant, entry: ConfigEntry) -> CALLBACK_TYPE:
    """Look again whenever the Wyoming entry loads by itself, until the result is called."""

    async def loaded(wyoming: ConfigEntry) -> None:
        if await async_same_server(wyoming.data, entry.data):
            await async_restart_satellites(hass, wyoming, renew_runs=False)
            # It may have asked the server just before a change.
            await async_sync_wyoming(hass, entry.data)

    @callback
    def changed(change: ConfigEntryChange, other: ConfigEntry) -> None:
        if other.domain == WYOMING and other.state is ConfigEntryState.LOADED:
            entry.async_create_task(hass, loaded(other))

    for wyoming in hass.config_entries.async_loaded_entries(WYOMING):
        entry.async_create_task(hass, loaded(wyoming))
    return async_dispatcher_connect(hass, SIGNAL_CONFIG_ENTRY_CHANGED, changed)


def _lacks_engines(entry: ConfigEntry, service: WyomingService) -> bool:
    """Whether it still waits to retry, or has other engines than the server."""
    if entry.state is not ConfigEntryState.LOADED:
        return entry.state is ConfigEntryState.SETUP_RETRY
    return bool(entry.runtime_data.service.platforms != service.platforms)


def _requires_external_vad(hass: HomeAssistant, entry: ConfigEntry) -> bool | None:
    """What its speech-to-text entity believes, if it has one."""
    for entity in er.async_entries_for_config_entry(er.async_get(hass), entry.entry_id):
        if entity.domain == Platform.STT and (
            engine := stt.async_get_speech_to_text_entity(hass, entity.entity_id)
        ):
            return engine.audio_processing.requires_external_vad
    return None
