"""Eveflow: wake phrases that you type, and speech to text that knows your devices' names.

Audio goes through the core Wyoming integration. This one only configures the server.
"""

from typing import Final

from homeassistant.const import Platform
from homeassistant.core import HomeAssistant
from homeassistant.helpers import config_validation as cv
from homeassistant.helpers.typing import ConfigType

from .client import ClientError
from .const import DOMAIN, LOGGER
from .coordinator import EveflowConfigEntry, EveflowCoordinator, client_for
from .issues import IssueReporter
from .page.panel import async_hide_page, async_set_up_page, async_show_page
from .store import SettingsStore
from .wyoming_sync import async_follow_wyoming, async_sync_wyoming

PLATFORMS: Final = [
    Platform.BINARY_SENSOR,
    Platform.EVENT,
    Platform.NUMBER,
    Platform.SELECT,
    Platform.SENSOR,
    Platform.SWITCH,
    Platform.TEXT,
    Platform.TODO,
]
CONFIG_SCHEMA: Final = cv.config_entry_only_config_schema(DOMAIN)


async def async_setup(hass: HomeAssistant, config: ConfigType) -> bool:
    await async_set_up_page(hass)
    return True


async def async_setup_entry(hass: HomeAssistant, entry: EveflowConfigEntry) -> bool:
    """The entry loads with or without its server, so that the settings can always be edited."""
    coordinator = entry.runtime_data = EveflowCoordinator(hass, entry)
    await coordinator.async_start()
    entry.async_on_unload(entry.add_update_listener(_async_entry_updated))
    entry.async_on_unload(async_follow_wyoming(hass, entry))
    await hass.config_entries.async_forward_entry_setups(entry, PLATFORMS)
    IssueReporter(hass, entry).async_start()
    await async_show_page(hass)
    return True


async def async_unload_entry(hass: HomeAssistant, entry: EveflowConfigEntry) -> bool:
    if entry.disabled_by:
        await entry.runtime_data.async_leave_end_to_home_assistant()
    return await hass.config_entries.async_unload_platforms(entry, PLATFORMS)


async def async_remove_entry(hass: HomeAssistant, entry: EveflowConfigEntry) -> None:
    if all(other is entry for other in hass.config_entries.async_entries(DOMAIN, False)):
        async_hide_page(hass)
    await SettingsStore(hass, entry.entry_id).async_remove()
    client = client_for(entry.data)
    try:
        await client.connect()
        await client.clear()
    except ClientError as error:
        LOGGER.warning("The server still has Home Assistant's phrases and names: %s", error)
    finally:
        await client.close()
    await async_sync_wyoming(hass, entry.data)


async def _async_entry_updated(hass: HomeAssistant, entry: EveflowConfigEntry) -> None:
    """Phrases change in place, so that the connection and the other entities stay up."""
    if entry.data != entry.runtime_data.loaded_with:
        hass.config_entries.async_schedule_reload(entry.entry_id)
    else:
        await entry.runtime_data.async_phrases_changed()
