"""Switches for each phrase, and for the use of Home Assistant's names and sentences."""

from typing import Any, Final, override

from homeassistant.components.switch import SwitchEntity, SwitchEntityDescription
from homeassistant.const import EntityCategory
from homeassistant.core import HomeAssistant
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .const import CONF_ASR
from .coordinator import EveflowConfigEntry, EveflowCoordinator
from .entity import PhraseEntity, ServerEntity, async_add_phrase_entities, async_add_server_entities

PARALLEL_UPDATES = 0

ENABLED: Final = SwitchEntityDescription(key="enabled", entity_category=EntityCategory.CONFIG)
NAMES: Final = SwitchEntityDescription(key="exposed_names", entity_category=EntityCategory.CONFIG)
SENTENCES: Final = SwitchEntityDescription(key="sentences", entity_category=EntityCategory.CONFIG)


async def async_setup_entry(
    hass: HomeAssistant,
    entry: EveflowConfigEntry,
    async_add_entities: AddConfigEntryEntitiesCallback,
) -> None:
    coordinator = entry.runtime_data
    switches: list[ServerEntity] = [
        SettingSwitch(coordinator, NAMES, "use_exposed_names"),
        SettingSwitch(coordinator, SENTENCES, "use_sentences"),
    ]
    async_add_server_entities(entry, async_add_entities, switches)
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


class SettingSwitch(ServerEntity, SwitchEntity):
    """A switch for the field of `Settings` that `setting` names."""

    def __init__(
        self, coordinator: EveflowCoordinator, description: SwitchEntityDescription, setting: str
    ) -> None:
        super().__init__(coordinator, description, CONF_ASR)
        self._setting = setting

    @property
    @override
    def is_on(self) -> bool:
        return bool(getattr(self.coordinator.settings, self._setting))

    @override
    async def async_turn_on(self, **kwargs: Any) -> None:
        await self.coordinator.async_change_settings(**{self._setting: True})

    @override
    async def async_turn_off(self, **kwargs: Any) -> None:
        await self.coordinator.async_change_settings(**{self._setting: False})
