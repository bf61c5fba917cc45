"""The devices: one for the server, and one for each wake phrase."""

from homeassistant.config_entries import ConfigEntry
from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers import device_registry as dr

from .const import CONF_WAKE, DOMAIN, NAME


@callback
def async_update_server_device(
    hass: HomeAssistant, entry: ConfigEntry, version: str | None, trouble: str | None
) -> dr.DeviceEntry:
    """Trouble is shown in place of the model.

    The integration's page shows no other text of ours for a loaded entry, and the entry must
    stay loaded for its settings to stay editable.
    """
    return dr.async_get(hass).async_get_or_create(
        config_entry_id=entry.entry_id,
        identifiers={(DOMAIN, entry.entry_id)},
        entry_type=dr.DeviceEntryType.SERVICE,
        name=entry.title,
        manufacturer=NAME,
        model=f"⚠️ {trouble}" if trouble else "wyoming-eveflow",
        sw_version=version,
    )


@callback
def async_update_phrase_devices(hass: HomeAssistant, entry: ConfigEntry, via_id: str) -> None:
    """Each phrase is a device named after its text, while the server listens for phrases."""
    devices = dr.async_get(hass)
    if not entry.data[CONF_WAKE]:
        for device in dr.async_entries_for_config_entry(devices, entry.entry_id):
            if device.id != via_id:
                devices.async_remove_device(device.id)
        return
    for subentry_id, subentry in entry.subentries.items():
        devices.async_get_or_create(
            config_entry_id=entry.entry_id,
            config_subentry_id=subentry_id,
            identifiers={(DOMAIN, subentry_id)},
            entry_type=dr.DeviceEntryType.SERVICE,
            name=subentry.data["text"],
            via_device_id=via_id,
        )
