"""Whether Home Assistant would understand a command, asked without running it."""

from homeassistant.components import conversation
from homeassistant.components.conversation.agent_manager import get_agent_manager
from homeassistant.const import Platform
from homeassistant.core import Context, HomeAssistant, callback
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers import entity_registry as er


async def async_understanding(hass: HomeAssistant, text: str, language: str | None) -> str | None:
    """The default agent's verdict: "understood", "not_exposed" or "no_match"."""
    if (agent := get_agent_manager(hass).default_agent) is None:
        return None
    found = await agent.async_debug_recognize(
        conversation.ConversationInput(
            text=text,
            context=Context(),
            conversation_id=None,
            device_id=None,
            satellite_id=_satellite_with_area(hass),
            language=language or hass.config.language,
            agent_id=agent.entity_id,
        )
    )
    if not (found and found["match"]):
        return "no_match"
    # The agent also matches the names of hidden entities. A timer's name is no entity's.
    names_entity = (
        found.get("source") == "builtin"
        and "name" in found["details"]
        and "Timer" not in found["intent"]["name"]
    )
    return "not_exposed" if names_entity and not found["targets"] else "understood"


@callback
def _satellite_with_area(hass: HomeAssistant) -> str | None:
    """ "Turn off the lights" needs an area. No request says who sent it, so any one stands in."""
    entities, devices = er.async_get(hass), dr.async_get(hass)
    for entity_id in hass.states.async_entity_ids(Platform.ASSIST_SATELLITE):
        if entity := entities.async_get(entity_id):
            device = devices.async_get(entity.device_id or "")
            if entity.area_id or (device and device.area_id):
                return entity_id
    return None
