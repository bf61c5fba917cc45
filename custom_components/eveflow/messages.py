"""Text for forms, repairs and errors."""

import re

from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers.translation import async_get_cached_translations, async_get_translations

from .const import DOMAIN


def one_line(text: str) -> str:
    return " ".join(text.split())


def escape_markdown(text: str) -> str:
    """Make text show as typed in a description, which the frontend renders as Markdown."""
    return re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", one_line(text))


async def async_load_texts(hass: HomeAssistant) -> None:
    """Load the texts that the functions below read, in Home Assistant's language."""
    for category in ("exceptions", "entity"):
        await async_get_translations(hass, hass.config.language, category, [DOMAIN])


@callback
def async_explain(hass: HomeAssistant, code: str | None, reason: str | None) -> str:
    """Our translation of a reason, or the server's own words if a newer one has new codes."""
    key = f"reason_{code}.message".replace("-", "_")
    return _text(hass, "exceptions", key, "{reason}").replace("{reason}", reason or "")


@callback
def async_connection_text(hass: HomeAssistant, state: str) -> str:
    """A state of the connection, in the words that its sensor shows."""
    return _text(hass, "entity", f"sensor.connection.state.{state}", state)


def _text(hass: HomeAssistant, category: str, key: str, default: str) -> str:
    texts = async_get_cached_translations(hass, hass.config.language, category, DOMAIN)
    return texts.get(f"component.{DOMAIN}.{category}.{key}", default)
