"""Puts the page into the sidebar, for administrators."""

import hashlib
from pathlib import Path
from typing import Final

from homeassistant.components import frontend, panel_custom
from homeassistant.components.http import StaticPathConfig
from homeassistant.core import HomeAssistant, callback

from ..const import DOMAIN, NAME
from .commands import async_register_commands
from .state import PAGE_URL

_FILES: Final = Path(__file__).with_name("www")


async def async_set_up_page(hass: HomeAssistant) -> None:
    """The files' address changes with their contents, so no browser mixes two releases."""
    url = hass.data[PAGE_URL] = f"/{DOMAIN}_page/{await hass.async_add_executor_job(_digest)}"
    await hass.http.async_register_static_paths([StaticPathConfig(url, str(_FILES))])
    async_register_commands(hass)


async def async_show_page(hass: HomeAssistant) -> None:
    if DOMAIN not in hass.data.get(frontend.DATA_PANELS, ()):
        await panel_custom.async_register_panel(
            hass,
            frontend_url_path=DOMAIN,
            webcomponent_name="eveflow-page",
            sidebar_title=NAME,
            sidebar_icon="mdi:ear-hearing",
            module_url=f"{hass.data[PAGE_URL]}/page.js",
            require_admin=True,
        )


@callback
def async_hide_page(hass: HomeAssistant) -> None:
    frontend.async_remove_panel(hass, DOMAIN, warn_if_unknown=False)


def _digest() -> str:
    files = sorted(path for path in _FILES.rglob("*") if path.is_file())
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()[:12]
