"""The core Wyoming integration's entry for our server, through which the audio goes."""

import asyncio
import socket
from collections.abc import Mapping
from typing import Any, Final
from urllib.parse import urlparse

from homeassistant.config_entries import SOURCE_USER, ConfigEntry
from homeassistant.const import CONF_HOST, CONF_PORT, Platform
from homeassistant.core import HomeAssistant, callback
from homeassistant.data_entry_flow import FlowResultType
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.service_info.hassio import HassioServiceInfo
from homeassistant.helpers.service_info.zeroconf import ZeroconfServiceInfo

from .const import CONF_ASR, CONF_WAKE, WYOMING

_PLATFORMS: Final = {CONF_WAKE: Platform.WAKE_WORD, CONF_ASR: Platform.STT}

type Address = Mapping[str, Any]
# An address, with the halves that the server has.
type Server = Mapping[str, Any]


def address_of(data: Address) -> dict[str, Any]:
    return {CONF_HOST: data[CONF_HOST], CONF_PORT: data[CONF_PORT]}


def discovered_address(info: HassioServiceInfo | ZeroconfServiceInfo) -> dict[str, Any]:
    if isinstance(info, ZeroconfServiceInfo):
        return {CONF_HOST: info.host, CONF_PORT: info.port}
    uri = urlparse(info.config.get("uri", ""))
    return {CONF_HOST: uri.hostname, CONF_PORT: uri.port}


async def _async_resolve(host: str) -> set[str]:
    try:
        found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except OSError, UnicodeError:
        return set()
    return {str(address[0]) for *_, address in found}


async def async_same_server(one: Address, other: Address) -> bool:
    """Whether two addresses are one, though one may have a host name and the other its IP."""
    if one[CONF_PORT] != other[CONF_PORT]:
        return False
    if one[CONF_HOST] == other[CONF_HOST]:
        return True
    return bool(await _async_resolve(one[CONF_HOST]) & await _async_resolve(other[CONF_HOST]))


async def async_entries_at(hass: HomeAssistant, domain: str, address: Address) -> list[ConfigEntry]:
    entries = hass.config_entries.async_entries(domain, include_ignore=False)
    return [entry for entry in entries if await async_same_server(entry.data, address)]


async def async_entry_at(hass: HomeAssistant, domain: str, address: Address) -> ConfigEntry | None:
    return next(iter(await async_entries_at(hass, domain, address)), None)


async def async_ensure_wyoming(hass: HomeAssistant, server: Server) -> ConfigEntry | None:
    """The Wyoming entry, set up now if there is none. None if it can't reach the server."""
    if entry := await async_entry_at(hass, WYOMING, server):
        return entry
    flows = hass.config_entries.flow
    result = await flows.async_init(
        WYOMING, context={"source": SOURCE_USER}, data=address_of(server)
    )
    if result["type"] is FlowResultType.FORM:
        flows.async_abort(result["flow_id"])
        return None
    _async_dismiss_discoveries(hass, server)
    return result.get("result")


@callback
def _async_dismiss_discoveries(hass: HomeAssistant, address: Address) -> None:
    """Confirming Wyoming's own discovery of this server would now add it a second time."""
    flows = hass.config_entries.flow
    for kind in (HassioServiceInfo, ZeroconfServiceInfo):
        for flow in flows.async_progress_by_init_data_type(
            kind, lambda info: discovered_address(info) == address_of(address)
        ):
            if flow["handler"] == WYOMING:
                flows.async_abort(flow["flow_id"])


async def async_move_wyoming(hass: HomeAssistant, old: Address, new: Server) -> None:
    """Let the Wyoming entry follow the server, so that pipelines keep their engines."""
    if await async_entry_at(hass, WYOMING, new):
        return
    if entry := await async_entry_at(hass, WYOMING, old):
        # A loaded entry reloads by itself.
        hass.config_entries.async_update_entry(entry, data={**entry.data, **address_of(new)})
        _async_dismiss_discoveries(hass, new)
    else:
        # Uninstalling the add-on takes a discovered Wyoming entry with it.
        await async_ensure_wyoming(hass, new)


async def async_engine(hass: HomeAssistant, server: Server, half: str) -> str | None:
    """The Wyoming entity for one half of the server, if it has that half."""
    if not server[half] or (entry := await async_entry_at(hass, WYOMING, server)) is None:
        return None
    entities = er.async_entries_for_config_entry(er.async_get(hass), entry.entry_id)
    return next((e.entity_id for e in entities if e.domain == _PLATFORMS[half]), None)
