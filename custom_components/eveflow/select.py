"""The choice of who ends a command."""

from typing import Final, override

from homeassistant.components.select import SelectEntity, SelectEntityDescription
from homeassistant.const import EntityCategory
from homeassistant.core import HomeAssistant
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .const import CONF_ASR
from .coordinator import EveflowConfigEntry
from .end_of_command import mode_in_use, offered_modes
from .entity import ServerEntity, async_add_server_entities

PARALLEL_UPDATES = 0

END_OF_COMMAND: Final = SelectEntityDescription(
    key="end_of_command", entity_category=EntityCategory.CONFIG
)


async def async_setup_entry(
    hass: HomeAssistant,
    entry: EveflowConfigEntry,
    async_add_entities: AddConfigEntryEntitiesCallback,
) -> None:
    select = EndOfCommandSelect(entry.runtime_data, END_OF_COMMAND, CONF_ASR)
    async_add_server_entities(entry, async_add_entities, [select])


class EndOfCommandSelect(ServerEntity, SelectEntity):
    @property
    @override
    def options(self) -> list[str]:
        return offered_modes(self.coordinator.data.asr)

    @property
    @override
    def current_option(self) -> str:
        return mode_in_use(self.coordinator.settings.end_of_command, self.coordinator.data.asr)

    @override
    async def async_select_option(self, option: str) -> None:
        await self.coordinator.async_change_settings(end_of_command=option)
