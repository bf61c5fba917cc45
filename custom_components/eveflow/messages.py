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


async def async_load_reasons(hass: HomeAssistant) -> None:
    """Needed after a change of language only: set-up loads them too."""
    await async_get_translations(hass, hass.config.language, "exceptions", [DOMAIN])


@callback
def async_explain(hass: HomeAssistant, code: str | None, reason: str | None) -> str:
    """Our translation of the server's reason, or its own words if a newer one has new codes."""
    messages = async_get_cached_translations(hass, hass.config.language, "exceptions", DOMAIN)
    key = f"reason_{code}".replace("-", "_")
    return messages.get(f"component.{DOMAIN}.exceptions.{key}.message", reason or "")
