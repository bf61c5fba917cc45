"""A wake phrase, kept as a subentry of the server's config entry."""

from dataclasses import asdict, dataclass, field
from itertools import count
from typing import Final

from homeassistant.config_entries import ConfigEntry
from homeassistant.util import slugify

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

    def spoken_in(self, home_language: str) -> str:
        """The default phrase is English in any home; words typed over it are not."""
        if self.language:
            return self.language
        return "en" if same_words(self.text, DEFAULT_PHRASE.text) else home_language


DEFAULT_PHRASE: Final = Phrase(name="hey_eve", text="hey eve")


def phrases_of(entry: ConfigEntry) -> dict[str, Phrase]:
    """The entry's phrases by subentry id."""
    return {key: Phrase(**subentry.data) for key, subentry in entry.subentries.items()}


def new_name(entry: ConfigEntry, text: str) -> str:
    """The text's slug, with a suffix if another phrase has or once had that text."""
    taken = {phrase.name for phrase in phrases_of(entry).values()}
    slug = slugify(text)[:_MAX_SLUG_LENGTH] or "phrase"
    names = (slug if number == 1 else f"{slug}_{number}" for number in count(1))
    return next(name for name in names if name not in taken)


def same_words(one: str, other: str) -> bool:
    """Whether two texts differ only in case, accents or punctuation."""
    return slugify(one) == slugify(other)


def is_duplicate(entry: ConfigEntry, phrase: Phrase) -> bool:
    return any(
        other.name != phrase.name and same_words(other.text, phrase.text)
        for other in phrases_of(entry).values()
    )
