"""The names that Assist understands: exposed entities, areas and floors."""

from collections.abc import Callable

from homeassistant.components import conversation
from homeassistant.components.homeassistant.exposed_entities import (
    async_listen_entity_updates,
    async_should_expose,
)
from homeassistant.const import EVENT_STATE_CHANGED
from homeassistant.core import CALLBACK_TYPE, EventStateChangedData, HomeAssistant, callback
from homeassistant.helpers import area_registry as ar
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers import floor_registry as fr
from homeassistant.helpers import intent


@callback
def async_get_names(hass: HomeAssistant) -> list[str]:
    """Every name and alias once, in a stable order."""
    names: set[str] = set()
    registry = er.async_get(hass)
    for state in hass.states.async_all():
        if async_should_expose(hass, conversation.DOMAIN, state.entity_id):
            entry = registry.async_get(state.entity_id)
            names.update(intent.async_get_entity_aliases(hass, entry, state=state))
    for area in ar.async_get(hass).async_list_areas():
        names.update(area.aliases, [area.name])
    for floor in fr.async_get(hass).async_list_floors():
        names.update(floor.aliases, [floor.name])
    return sorted({name.strip() for name in names} - {""})


@callback
def _name_changed(data: EventStateChangedData) -> bool:
    old, new = data["old_state"], data["new_state"]
    return old is None or new is None or old.name != new.name


@callback
def async_track_names(hass: HomeAssistant, action: Callable[[], None]) -> CALLBACK_TYPE:
    """Call `action` whenever the names may have changed, until the result is called."""

    @callback
    def changed(_: object = None) -> None:
        action()

    subscriptions = [
        hass.bus.async_listen(ar.EVENT_AREA_REGISTRY_UPDATED, changed),
        hass.bus.async_listen(fr.EVENT_FLOOR_REGISTRY_UPDATED, changed),
        hass.bus.async_listen(dr.EVENT_DEVICE_REGISTRY_UPDATED, changed),
        hass.bus.async_listen(er.EVENT_ENTITY_REGISTRY_UPDATED, changed),
        hass.bus.async_listen(EVENT_STATE_CHANGED, changed, event_filter=_name_changed),
        async_listen_entity_updates(hass, conversation.DOMAIN, changed),
    ]

    @callback
    def unsubscribe() -> None:
        for cancel in subscriptions:
            cancel()

    return unsubscribe
