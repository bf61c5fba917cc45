"""Switches for each phrase, and for the use of Home Assistant's names."""

from typing import Any, Final, override

from homeassistant.components.switch import SwitchEntity, SwitchEntityDescription
from homeassistant.const import EntityCategory
from homeassistant.core import HomeAssistant
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .const import CONF_ASR
from .coordinator import EveflowConfigEntry
from .entity import PhraseEntity, ServerEntity, async_add_phrase_entities, async_add_server_entities

PARALLEL_UPDATES = 0

ENABLED: Final = SwitchEntityDescription(key="enabled", entity_category=EntityCategory.CONFIG)
NAMES: Final = SwitchEntityDescription(key="exposed_names", entity_category=EntityCategory.CONFIG)


async def async_setup_entry(
    hass: HomeAssistant,
    entry: EveflowConfigEntry,
    async_add_entities: AddConfigEntryEntitiesCallback,
) -> None:
    coordinator = entry.runtime_data
    async_add_server_entities(
        entry, async_add_entities, [NamesSwitch(coordinator, NAMES, CONF_ASR)]
    )
    async_add_phrase_entities(
        entry, async_add_entities, lambda key: [PhraseSwitch(coordinator, ENABLED, key)]
    )


class PhraseSwitch(PhraseEntity, SwitchEntity):
    @property
    @override
    def is_on(self) -> bool:
        return self.phrase.enabled

    @override
    async def async_turn_on(self, **kwargs: Any) -> None:
        await self.coordinator.async_change_phrase(self.subentry_id, enabled=True)

    @override
    async def async_turn_off(self, **kwargs: Any) -> None:
        await self.coordinator.async_change_phrase(self.subentry_id, enabled=False)


class NamesSwitch(ServerEntity, SwitchEntity):
    @property
    @override
    def is_on(self) -> bool:
        return self.coordinator.hotwords.use_exposed_names

    @override
    async def async_turn_on(self, **kwargs: Any) -> None:
        await self.coordinator.async_change_hotwords(use_exposed_names=True)

    @override
    async def async_turn_off(self, **kwargs: Any) -> None:
        await self.coordinator.async_change_hotwords(use_exposed_names=False)
