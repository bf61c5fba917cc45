"""The user's own hotwords, and the settings that go with them."""

from dataclasses import asdict, dataclass, field, replace
from typing import Final

from homeassistant.core import HomeAssistant
from homeassistant.helpers.storage import Store

from .const import DOMAIN
from .protocol import Json

STORAGE_VERSION: Final = 1


@dataclass(frozen=True, kw_only=True)
class Hotword:
    """`notes` may say how it sounds and what it weighs; the server reads them."""

    uid: str
    text: str
    notes: str | None
    enabled: bool


@dataclass(frozen=True, kw_only=True)
class HotwordSettings:
    words: list[Hotword] = field(default_factory=list)
    strength: float = 1.0
    use_exposed_names: bool = True


class HotwordStore:
    """Keeps one config entry's hotword settings on disk."""

    def __init__(self, hass: HomeAssistant, entry_id: str) -> None:
        self._store = Store[Json](hass, STORAGE_VERSION, f"{DOMAIN}.{entry_id}", atomic_writes=True)

    async def async_load(self) -> HotwordSettings:
        if (data := await self._store.async_load()) is None:
            return HotwordSettings()
        words = [Hotword(**word) for word in data["words"]]
        return replace(HotwordSettings(**data), words=words)

    async def async_save(self, settings: HotwordSettings) -> None:
        await self._store.async_save(asdict(settings))

    async def async_remove(self) -> None:
        await self._store.async_remove()
