"""What the user has set in Home Assistant, apart from the wake phrases, which are subentries."""

from dataclasses import asdict, dataclass, field, replace
from typing import Final

from homeassistant.core import HomeAssistant
from homeassistant.helpers.storage import Store

from .const import DOMAIN
from .hotwords import Hotword
from .protocol import Json

STORAGE_VERSION: Final = 1


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Every field has a default, so that what an earlier release stored opens whole."""

    words: list[Hotword] = field(default_factory=list)
    strength: float = 1.0
    use_exposed_names: bool = True
    use_sentences: bool = True
    # None until the user chooses, so that the default can follow Home Assistant's version.
    end_of_command: str | None = None
    # Whether the server lists what it hears, and keeps the audio with it.
    keep_history: bool = True
    keep_audio: bool = False
    # By name, which is all that a pipeline keeps of a deleted phrase.
    phrase_texts: dict[str, str] = field(default_factory=dict)


class SettingsStore:
    """Keeps one config entry's settings on disk."""

    def __init__(self, hass: HomeAssistant, entry_id: str) -> None:
        self._store = Store[Json](hass, STORAGE_VERSION, f"{DOMAIN}.{entry_id}", atomic_writes=True)

    async def async_load(self) -> Settings:
        if (data := await self._store.async_load()) is None:
            return Settings()
        return replace(Settings(**data), words=[Hotword(**word) for word in data["words"]])

    async def async_save(self, settings: Settings) -> None:
        await self._store.async_save(asdict(settings))

    async def async_remove(self) -> None:
        await self._store.async_remove()
