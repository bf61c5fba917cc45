"""Eveflow: wake phrases that you type, and speech to text that knows your devices' names.

Audio goes through the core Wyoming integration. This one only configures the server.
"""

from typing import Final

from homeassistant.const import Platform
from homeassistant.core import HomeAssistant
from homeassistant.helpers import device_registry as dr

from .client import ClientError
from .const import CONF_WAKE, DOMAIN, LOGGER
from .coordinator import EveflowConfigEntry, EveflowCoordinator, client_for
from .hotwords import HotwordStore
from .issues import IssueReporter

PLATFORMS: Final = [
    Platform.EVENT,
    Platform.NUMBER,
    Platform.SENSOR,
    Platform.SWITCH,
    Platform.TEXT,
    Platform.TODO,
]


async def async_setup_entry(hass: HomeAssistant, entry: EveflowConfigEntry) -> bool:
    coordinator = entry.runtime_data = EveflowCoordinator(hass, entry)
    await coordinator.async_start()
    _sync_phrase_devices(hass, entry)
    entry.async_on_unload(entry.add_update_listener(_async_entry_updated))
    await hass.config_entries.async_forward_entry_setups(entry, PLATFORMS)
    IssueReporter(hass, entry).async_start()
    return True


async def async_unload_entry(hass: HomeAssistant, entry: EveflowConfigEntry) -> bool:
    return await hass.config_entries.async_unload_platforms(entry, PLATFORMS)


async def async_remove_entry(hass: HomeAssistant, entry: EveflowConfigEntry) -> None:
    await HotwordStore(hass, entry.entry_id).async_remove()
    client = client_for(entry.data)
    try:
        await client.connect()
        await client.clear()
    except ClientError as error:
        LOGGER.warning("The server still has Home Assistant's phrases and names: %s", error)
    finally:
        await client.close()


async def _async_entry_updated(hass: HomeAssistant, entry: EveflowConfigEntry) -> None:
    """Phrases change in place, so that the connection and the other entities stay up."""
    coordinator = entry.runtime_data
    if entry.data != coordinator.loaded_with:
        hass.config_entries.async_schedule_reload(entry.entry_id)
        return
    _sync_phrase_devices(hass, entry)
    coordinator.async_update_listeners()
    await coordinator.async_push()


def _sync_phrase_devices(hass: HomeAssistant, entry: EveflowConfigEntry) -> None:
    """Each phrase is a device named after its text, while the server listens for phrases."""
    devices = dr.async_get(hass)
    if not entry.data[CONF_WAKE]:
        for device in dr.async_entries_for_config_entry(devices, entry.entry_id):
            if device.id != entry.runtime_data.device_id:
                devices.async_remove_device(device.id)
        return
    for subentry_id, subentry in entry.subentries.items():
        devices.async_get_or_create(
            config_entry_id=entry.entry_id,
            config_subentry_id=subentry_id,
            identifiers={(DOMAIN, subentry_id)},
            entry_type=dr.DeviceEntryType.SERVICE,
            name=subentry.data["text"],
            via_device_id=entry.runtime_data.device_id,
        )
