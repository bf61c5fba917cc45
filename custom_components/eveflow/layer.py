"""Home Assistant's layer of the server's settings."""

from dataclasses import dataclass, field

from homeassistant.config_entries import ConfigEntry
from homeassistant.core import HomeAssistant

from .const import CONF_ASR, CONF_WAKE
from .end_of_command import mode_in_use
from .names import Home, async_get_home
from .phrase import async_phrases_in_force
from .protocol import (
    MAX_HOTWORDS,
    MAX_LAYER_BYTES,
    MAX_TEXT_LENGTH,
    AsrStatus,
    Json,
    RefusedSet,
    size_of,
)
from .sentences.collector import SentenceCollector
from .store import Settings
from .wyoming_entry import async_engine


@dataclass(frozen=True)
class Layer:
    """The layer as it is sent, and what had to be left out of it."""

    data: Json = field(default_factory=dict)
    names_left_out: int = 0
    refused_sets: list[RefusedSet] = field(default_factory=list)


async def async_build_layer(
    hass: HomeAssistant,
    entry: ConfigEntry,
    settings: Settings,
    asr: AsrStatus | None,
    sentences: SentenceCollector,
) -> Layer:
    phrases = async_phrases_in_force(hass, entry) if entry.data[CONF_WAKE] else []
    language = hass.config.language
    data: Json = {
        "language": language,
        "phrases": [p.to_json() | {"language": p.spoken_in(language)} for p in phrases],
        "hotwords": [],
        "hotword_strength": settings.strength,
    }
    if asr is None:
        return Layer(data)

    home: Home = {"name": [], "area": [], "floor": []}
    if settings.use_exposed_names:
        home = async_get_home(hass)
    hotwords = _hotwords(home, settings)
    left_out = max(0, len(hotwords) - MAX_HOTWORDS)
    data["hotwords"] = hotwords[left_out:]
    data["end_of_command"] = mode_in_use(settings.end_of_command, asr)
    data["sentences"] = {"enabled": False}
    # A server that reports no sentences would drop them unread.
    if not settings.use_sentences or asr.sentences is None:
        return Layer(data, left_out)

    room = MAX_LAYER_BYTES - await hass.async_add_executor_job(size_of, data)
    engine = await async_engine(hass, entry.data, CONF_ASR)
    data["sentences"], refused = await sentences.async_collect(
        _within_limits(home), asr.languages, engine, room
    )
    return Layer(data, left_out, refused)


def _hotwords(home: Home, settings: Settings) -> list[Json]:
    """The user's own words come last, since a later duplicate wins."""
    names = sorted({value["in"] for values in home.values() for value in values})
    # One character too many is enough for the server to refuse a long name, and to say so.
    hotwords = [{"text": name[: MAX_TEXT_LENGTH + 1]} for name in names]
    own = [{"text": w.text, "notes": w.notes or ""} for w in settings.words if w.enabled]
    return hotwords + own


def _within_limits(home: Home) -> Home:
    """The repairs for the hotwords already report what this leaves out."""
    return {
        kind: [value for value in values if len(value["in"]) <= MAX_TEXT_LENGTH][-MAX_HOTWORDS:]
        for kind, values in home.items()
    }
