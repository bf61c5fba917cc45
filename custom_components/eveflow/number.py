"""A phrase's sensitivity, and the hotwords' strength."""

from typing import Final, override

from homeassistant.components.number import NumberEntity, NumberEntityDescription, NumberMode
from homeassistant.const import EntityCategory
from homeassistant.core import HomeAssistant
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .const import CONF_ASR
from .coordinator import EveflowConfigEntry
from .entity import PhraseEntity, ServerEntity, async_add_phrase_entities, async_add_server_entities

PARALLEL_UPDATES = 0

SENSITIVITY: Final = NumberEntityDescription(
    key="sensitivity",
    entity_category=EntityCategory.CONFIG,
    mode=NumberMode.SLIDER,
    native_min_value=0,
    native_max_value=1,
    native_step=0.05,
)
STRENGTH: Final = NumberEntityDescription(
    key="hotword_strength",
    entity_category=EntityCategory.CONFIG,
    mode=NumberMode.BOX,
    native_min_value=0,
    native_max_value=2,
    native_step=0.1,
)


async def async_setup_entry(
    hass: HomeAssistant,
    entry: EveflowConfigEntry,
    async_add_entities: AddConfigEntryEntitiesCallback,
) -> None:
    coordinator = entry.runtime_data
    async_add_server_entities(
        entry, async_add_entities, [StrengthNumber(coordinator, STRENGTH, CONF_ASR)]
    )
    async_add_phrase_entities(
        entry, async_add_entities, lambda key: [SensitivityNumber(coordinator, SENSITIVITY, key)]
    )


class SensitivityNumber(PhraseEntity, NumberEntity):
    @property
    @override
    def native_value(self) -> float:
        return self.phrase.sensitivity

    @override
    async def async_set_native_value(self, value: float) -> None:
        await self.coordinator.async_change_phrase(self.subentry_id, sensitivity=value)


class StrengthNumber(ServerEntity, NumberEntity):
    @property
    @override
    def native_value(self) -> float:
        return self.coordinator.settings.strength

    @override
    async def async_set_native_value(self, value: float) -> None:
        await self.coordinator.async_change_settings(strength=value)
