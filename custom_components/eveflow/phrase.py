"""A wake phrase, kept as a subentry of the server's config entry."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from typing import Final

from homeassistant.config_entries import ConfigEntry
from homeassistant.core import CALLBACK_TYPE, HomeAssistant, callback
from homeassistant.helpers import device_registry as dr
from homeassistant.util import ensure_unique_string, slugify

from .const import DOMAIN
from .protocol import Json

SUBENTRY_TYPE: Final = "phrase"
_MAX_SLUG_LENGTH: Final = 60


@dataclass(frozen=True, kw_only=True)
class Phrase:
    """`name` never changes, since pipelines store it. No language means Home Assistant's."""

    name: str
    text: str
    spellings: list[str] = field(default_factory=list)
    sensitivity: float = 0.5
    enabled: bool = True
    language: str | None = None

    def to_json(self) -> Json:
        return asdict(self)

    def reworded(self, text: str, spellings: list[str]) -> Phrase:
        """New words drop the old words' spellings, which would go on waking it unseen."""
        if not same_words(text, self.text):
            spellings = [spelling for spelling in spellings if spelling not in self.spellings]
        return replace(self, text=text, spellings=spellings)

    def spoken_in(self, home_language: str) -> str:
        """The default phrase is English in any home; words typed over it are not."""
        if self.language:
            return self.language
        return "en" if same_words(self.text, DEFAULT_PHRASE.text) else home_language


DEFAULT_PHRASE: Final = Phrase(name="hey_eve", text="hey eve")


def phrases_of(entry: ConfigEntry) -> dict[str, Phrase]:
    """The entry's phrases by subentry id."""
    return {key: Phrase(**subentry.data) for key, subentry in entry.subentries.items()}


@callback
def async_phrases_in_force(hass: HomeAssistant, entry: ConfigEntry) -> list[Phrase]:
    """The entry's phrases, of which one whose device the user has disabled counts as off."""
    disabled = {
        identifier
        for device in dr.async_entries_for_config_entry(dr.async_get(hass), entry.entry_id)
        if device.disabled_by is dr.DeviceEntryDisabler.USER
        for identifier in device.identifiers
    }
    return [
        replace(phrase, enabled=False) if (DOMAIN, key) in disabled else phrase
        for key, phrase in phrases_of(entry).items()
    ]


@callback
def async_track_disabling(hass: HomeAssistant, action: Callable[[object], None]) -> CALLBACK_TYPE:
    """Call `action` when a device is disabled or enabled, until the result is called."""

    @callback
    def concerns_disabling(data: dr.EventDeviceRegistryUpdatedData) -> bool:
        return data["action"] == "update" and "disabled_by" in data["changes"]

    return hass.bus.async_listen(dr.EVENT_DEVICE_REGISTRY_UPDATED, action, concerns_disabling)


def new_name(entry: ConfigEntry, text: str) -> str:
    """The text's slug, with a suffix if another phrase has or once had that text."""
    taken = {phrase.name for phrase in phrases_of(entry).values()}
    return ensure_unique_string(slugify(text)[:_MAX_SLUG_LENGTH] or "phrase", taken)


def same_words(one: str, other: str) -> bool:
    """Whether two texts differ only in case, accents or punctuation."""
    return slugify(one) == slugify(other)


def is_duplicate(entry: ConfigEntry, phrase: Phrase) -> bool:
    return any(
        other.name != phrase.name and same_words(other.text, phrase.text)
        for other in phrases_of(entry).values()
    )
