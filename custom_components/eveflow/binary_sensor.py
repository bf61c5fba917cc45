"""Whether the server has had to skip wake checks."""

from typing import Final, override

from homeassistant.components.binary_sensor import (
    BinarySensorDeviceClass,
    BinarySensorEntity,
    BinarySensorEntityDescription,
)
from homeassistant.const import EntityCategory
from homeassistant.core import HomeAssistant
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .const import CONF_WAKE
from .coordinator import EveflowConfigEntry
from .entity import ServerEntity, async_add_server_entities

PARALLEL_UPDATES = 0

OVERLOADED: Final = BinarySensorEntityDescription(
    key="overloaded",
    device_class=BinarySensorDeviceClass.PROBLEM,
    entity_category=EntityCategory.DIAGNOSTIC,
)


async def async_setup_entry(
    hass: HomeAssistant,
    entry: EveflowConfigEntry,
    async_add_entities: AddConfigEntryEntitiesCallback,
) -> None:
    sensor = OverloadedSensor(entry.runtime_data, OVERLOADED, CONF_WAKE)
    async_add_server_entities(entry, async_add_entities, [sensor])


class OverloadedSensor(ServerEntity, BinarySensorEntity):
    @property
    @override
    def is_on(self) -> bool | None:
        wake = self.coordinator.data.wake
        return wake.overloaded if wake else None
