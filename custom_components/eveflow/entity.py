"""What the entities have in common."""

from collections.abc import Callable, Iterable
from typing import override

from homeassistant.const import EntityCategory
from homeassistant.core import callback
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.device_registry import DeviceInfo
from homeassistant.helpers.dispatcher import async_dispatcher_connect
from homeassistant.helpers.entity import EntityDescription
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback
from homeassistant.helpers.update_coordinator import CoordinatorEntity

from .const import CONF_WAKE, DOMAIN
from .coordinator import EveflowConfigEntry, EveflowCoordinator
from .phrase import Phrase
from .protocol import Wake


class EveflowEntity(CoordinatorEntity[EveflowCoordinator]):
    """Its ids come from the config entry, which outlives the server's own id."""

    _attr_has_entity_name = True

    def __init__(
        self, coordinator: EveflowCoordinator, description: EntityDescription, owner_id: str
    ) -> None:
        super().__init__(coordinator)
        self.entity_description = description
        self._attr_translation_key = description.key
        self._attr_unique_id = f"{owner_id}_{description.key}"
        self._attr_device_info = DeviceInfo(identifiers={(DOMAIN, owner_id)})

    @property
    @override
    def available(self) -> bool:
        """Home Assistant keeps the settings itself, so they don't need the server."""
        return self.entity_category is EntityCategory.CONFIG or super().available

    @override
    async def async_update(self) -> None:
        """The server pushes every change, so there is nothing to ask it."""


class ServerEntity(EveflowEntity):
    """An entity of the server's device. `half` is the half of the server that it needs."""

    def __init__(
        self, coordinator: EveflowCoordinator, description: EntityDescription, half: str | None
    ) -> None:
        super().__init__(coordinator, description, coordinator.config_entry.entry_id)
        self.applies = half is None or coordinator.config_entry.data[half]


class WakeListenerEntity(ServerEntity):
    """An entity that follows detections and near misses."""

    def __init__(self, coordinator: EveflowCoordinator, description: EntityDescription) -> None:
        super().__init__(coordinator, description, CONF_WAKE)

    @override
    async def async_added_to_hass(self) -> None:
        await super().async_added_to_hass()
        self.async_on_remove(
            async_dispatcher_connect(self.hass, self.coordinator.wake_signal, self._on_wake)
        )

    @callback
    def _on_wake(self, wake: Wake) -> None:
        raise NotImplementedError


class PhraseEntity(EveflowEntity):
    """An entity of one wake phrase's device."""

    def __init__(
        self, coordinator: EveflowCoordinator, description: EntityDescription, subentry_id: str
    ) -> None:
        super().__init__(coordinator, description, subentry_id)
        self.subentry_id = subentry_id
        # Held on to, since an entity outlives its subentry by a moment.
        self._subentry = coordinator.config_entry.subentries[subentry_id]

    @property
    def phrase(self) -> Phrase:
        return Phrase(**self._subentry.data)


@callback
def async_add_server_entities(
    entry: EveflowConfigEntry,
    async_add_entities: AddConfigEntryEntitiesCallback,
    entities: list[ServerEntity],
) -> None:
    """Add the entities that apply to this server, and forget those that no longer do."""
    registry = er.async_get(entry.runtime_data.hass)
    unwanted = {entity.unique_id for entity in entities if not entity.applies}
    for registered in er.async_entries_for_config_entry(registry, entry.entry_id):
        if registered.unique_id in unwanted:
            registry.async_remove(registered.entity_id)
    async_add_entities(entity for entity in entities if entity.applies)


@callback
def async_add_phrase_entities(
    entry: EveflowConfigEntry,
    async_add_entities: AddConfigEntryEntitiesCallback,
    create: Callable[[str], Iterable[PhraseEntity]],
) -> None:
    """Add entities for each phrase, now and when one is added."""
    known: set[str] = set()

    @callback
    def add_new() -> None:
        for subentry_id in [key for key in entry.subentries if key not in known]:
            known.add(subentry_id)
            async_add_entities(create(subentry_id), config_subentry_id=subentry_id)

    if entry.data[CONF_WAKE]:
        add_new()
        entry.async_on_unload(entry.runtime_data.async_add_listener(add_new))
