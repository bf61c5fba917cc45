"""The event that a wake phrase was heard."""

from typing import Final, override

from homeassistant.components.event import EventEntity, EventEntityDescription
from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .coordinator import EveflowConfigEntry
from .entity import WakeListenerEntity, async_add_server_entities
from .protocol import Wake

PARALLEL_UPDATES = 0

DETECTED: Final = "detected"
WAKE: Final = EventEntityDescription(key="wake", event_types=[DETECTED])


async def async_setup_entry(
    hass: HomeAssistant,
    entry: EveflowConfigEntry,
    async_add_entities: AddConfigEntryEntitiesCallback,
) -> None:
    coordinator = entry.runtime_data
    async_add_server_entities(entry, async_add_entities, [WakeEvent(coordinator, WAKE)])


class WakeEvent(WakeListenerEntity, EventEntity):
    @callback
    @override
    def _on_wake(self, wake: Wake) -> None:
        if wake.detected:
            self._trigger_event(
                DETECTED,
                {"phrase": wake.phrase, "wake_word_id": wake.name, "score": round(wake.score, 2)},
            )
            self.async_write_ha_state()
