"""Diagnostics that are safe to post in public: no token, no address, no names or sentences."""

from dataclasses import asdict
from typing import Any

from homeassistant.components.diagnostics import async_redact_data
from homeassistant.const import CONF_HOST, CONF_TOKEN
from homeassistant.core import HomeAssistant

from .coordinator import EveflowConfigEntry
from .phrase import phrases_of

# A reason may quote the name that it is about; its code says as much without.
_PRIVATE = {"name", "text", "notes", "reason"}


async def async_get_config_entry_diagnostics(
    hass: HomeAssistant, entry: EveflowConfigEntry
) -> dict[str, Any]:
    coordinator = entry.runtime_data
    return {
        "entry": async_redact_data(entry.data, {CONF_HOST, CONF_TOKEN}),
        "connection": coordinator.connection,
        "settings_rejected": coordinator.rejection is not None,
        "language": hass.config.language,
        "phrases": [phrase.to_json() for phrase in phrases_of(entry).values()],
        "settings": async_redact_data(asdict(coordinator.settings), _PRIVATE),
        "sentences_left_out": [refused.code for refused in coordinator.layer.refused_sets],
        "status": async_redact_data(asdict(coordinator.data), _PRIVATE),
    }
