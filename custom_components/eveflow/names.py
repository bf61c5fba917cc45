"""The names that Assist understands: exposed entities, areas and floors."""

from collections.abc import Callable, Iterable

from homeassistant.components import conversation
from homeassistant.components.homeassistant.exposed_entities import (
    async_listen_entity_updates,
    async_should_expose,
)
from homeassistant.const import ATTR_DEVICE_CLASS, EVENT_STATE_CHANGED
from homeassistant.core import CALLBACK_TYPE, EventStateChangedData, HomeAssistant, callback
from homeassistant.helpers import area_registry as ar
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers import floor_registry as fr
from homeassistant.helpers import intent

from .protocol import Json

# The values of the lists "name", "area" and "floor".
type Home = dict[str, list[Json]]


@callback
def async_get_home(hass: HomeAssistant) -> Home:
    """Every name and alias in a stable order, with the context that the default agent gives it."""
    names: set[tuple[str, str, str]] = set()
    registry = er.async_get(hass)
    for state in hass.states.async_all():
        if async_should_expose(hass, conversation.DOMAIN, state.entity_id):
            entry = registry.async_get(state.entity_id)
            device_class = str(state.attributes.get(ATTR_DEVICE_CLASS) or "")
            for name in intent.async_get_entity_aliases(hass, entry, state=state):
                names.add((name.strip(), state.domain, device_class))
    return {
        "name": [
            {
                "in": name,
                "context": {"domain": domain} | ({ATTR_DEVICE_CLASS: kind} if kind else {}),
            }
            for name, domain, kind in sorted(names)
            if name
        ],
        "area": _places(ar.async_get(hass).async_list_areas()),
        "floor": _places(fr.async_get(hass).async_list_floors()),
    }


def _places(places: Iterable[ar.AreaEntry | fr.FloorEntry]) -> list[Json]:
    names = {name.strip() for place in places for name in (place.name, *place.aliases)}
    return [{"in": name} for name in sorted(names) if name]


@callback
def _name_changed(data: EventStateChangedData) -> bool:
    old, new = data["old_state"], data["new_state"]
    return (
        old is None
        or new is None
        or old.name != new.name
        or old.attributes.get(ATTR_DEVICE_CLASS) != new.attributes.get(ATTR_DEVICE_CLASS)
    )


@callback
def async_track_names(hass: HomeAssistant, action: Callable[[], None]) -> list[CALLBACK_TYPE]:
    """Call `action` whenever the names may have changed, until the results are called."""

    @callback
    def changed(_: object = None) -> None:
        action()

    return [
        hass.bus.async_listen(ar.EVENT_AREA_REGISTRY_UPDATED, changed),
        hass.bus.async_listen(fr.EVENT_FLOOR_REGISTRY_UPDATED, changed),
        hass.bus.async_listen(dr.EVENT_DEVICE_REGISTRY_UPDATED, changed),
        hass.bus.async_listen(er.EVENT_ENTITY_REGISTRY_UPDATED, changed),
        hass.bus.async_listen(EVENT_STATE_CHANGED, changed, event_filter=_name_changed),
        async_listen_entity_updates(hass, conversation.DOMAIN, changed),
    ]
