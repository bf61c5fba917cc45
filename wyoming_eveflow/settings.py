"""Home Assistant's layer of settings, and its union with the operator's."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Any, Literal

import voluptuous as vol

from .asr.names.hotwords import MAX_HOTWORDS
from .errors import EveflowError
from .options import Options
from .wake.phrase import Phrase, slug
from .wake.sensitivity import DEFAULT_SENSITIVITY

DEFAULT_PHRASE = "hey eve"
MAX_PHRASES = 100
MAX_SENTENCE_SETS = 5000


def at_most(limit: int, things: str) -> vol.Length:
    return vol.Length(max=limit, msg=f"over the limit of {limit} {things}")


def _number(lowest: float, highest: float) -> vol.All:
    return vol.All(vol.Any(int, float), vol.Range(lowest, highest), vol.Coerce(float))


def validate(schema: vol.Schema, value: object, what: str, code: str) -> Any:
    try:
        return schema(value)
    except vol.Invalid as error:
        raise EveflowError(f"Invalid {what}: {error!s:.200}", code) from error


LANGUAGE = vol.Any(vol.All(str, vol.Match(r"[\w-]{0,35}\Z", msg="not a language tag")), None)

# Only shapes are checked here. A text that can't be used is refused later, on its own.
PHRASE_FIELDS = {
    vol.Required("text"): str,
    vol.Optional("spellings", default=list): vol.All(list, at_most(100, "spellings"), [str]),
    vol.Optional("language", default=None): LANGUAGE,
}
_PHRASE = {
    **PHRASE_FIELDS,
    vol.Required("name"): vol.All(str, vol.Length(min=1), at_most(255, "characters")),
    vol.Optional("sensitivity", default=DEFAULT_SENSITIVITY): _number(0, 1),
    vol.Optional("enabled", default=True): bool,
}
_HOTWORD = {vol.Required("text"): str, vol.Optional("notes"): vol.Maybe(str)}
# A set's content is checked later too, so that a faulty one doesn't take the others down.
_SENTENCE_SET = {
    vol.Required("name"): str,
    vol.Optional("language", default=None): LANGUAGE,
    vol.Required("content"): object,
}
_SENTENCES = {
    vol.Optional("enabled"): bool,
    vol.Optional("built_in"): {str: dict},
    vol.Optional("sets"): vol.All(list, at_most(MAX_SENTENCE_SETS, "sets"), [_SENTENCE_SET]),
    vol.Optional("home"): {str: list},
}
_LAYER = vol.Schema(
    {
        vol.Optional("language", default=None): LANGUAGE,
        vol.Optional("phrases", default=list): vol.All(
            list, at_most(MAX_PHRASES, "phrases"), [_PHRASE]
        ),
        vol.Optional("hotwords", default=list): vol.All(
            list, at_most(MAX_HOTWORDS, "hotwords"), [_HOTWORD]
        ),
        vol.Optional("hotword_strength"): _number(0, 2),
        vol.Optional("sentences"): _SENTENCES,
        vol.Optional("end_of_command"): vol.In(("client", "fast", "relaxed")),
    },
    extra=vol.REMOVE_EXTRA,
)


@dataclass(frozen=True)
class Layer:
    """What Home Assistant last pushed. `source` is its validated JSON form."""

    source: dict[str, Any]

    @classmethod
    def parse(cls, value: object) -> "Layer":
        """None gives the empty layer."""
        return cls(validate(_LAYER, {} if value is None else value, "settings", "invalid-settings"))


@dataclass(frozen=True)
class GuideSettings:
    """What the pushed layer adds to the files of hotwords and sentences."""

    hotwords: tuple[tuple[str, str | None], ...]
    strength: float
    language: str
    #: As the control protocol has them. When switched off, their lists are still hotwords.
    sentences: dict[str, Any]
    uses_sentences: bool


@dataclass(frozen=True)
class Settings:
    """The operator's options under Home Assistant's layer, which is None until first pushed."""

    options: Options
    layer: Layer | None = None

    @property
    def language(self) -> str:
        return self._pushed.get("language") or self.options.language or "en"

    @property
    def phrases(self) -> tuple[Phrase, ...]:
        """The enabled ones."""
        if self.layer is None and not self.options.wake:
            return typed_phrases([DEFAULT_PHRASE], replace(self.options, language="en"))
        if self.layer is None:
            return typed_phrases(self.options.wake, self.options)
        pushed = [(self.phrase(fields), fields["enabled"]) for fields in self._pushed["phrases"]]
        typed = typed_phrases(self.options.wake, self.options, [phrase for phrase, _ in pushed])
        return (*(phrase for phrase, enabled in pushed if enabled), *typed)

    @property
    def guides(self) -> GuideSettings:
        sentences = self._pushed.get("sentences", {})
        return GuideSettings(
            tuple((item["text"], item.get("notes")) for item in self._pushed.get("hotwords", ())),
            self._pushed.get("hotword_strength", self.options.hotword_strength),
            self.language,
            sentences,
            sentences.get("enabled", not self.options.no_sentences),
        )

    @property
    def end_of_command(self) -> Literal["client", "fast", "relaxed"]:
        by_flag = "fast" if self.options.end_of_command == "server" else "client"
        mode: Literal["client", "fast", "relaxed"] = self._pushed.get("end_of_command", by_flag)
        return mode

    def phrase(self, fields: dict[str, Any]) -> Phrase:
        return Phrase(
            fields.get("name") or slug(fields["text"]),
            fields["text"],
            tuple(fields["spellings"]),
            fields.get("sensitivity", DEFAULT_SENSITIVITY),
            fields["language"] or self.language,
        )

    @property
    def _pushed(self) -> dict[str, Any]:
        return self.layer.source if self.layer else {}


def typed_phrases(
    typed: Iterable[str], options: Options, pushed: Sequence[Phrase] = ()
) -> tuple[Phrase, ...]:
    """Phrases written as "hey eve|hay eev", less those that Home Assistant also holds."""
    overridden = {slug(phrase.text) for phrase in pushed}
    names = {phrase.name for phrase in pushed}
    phrases = []
    for written in typed:
        text, *spellings = (part.strip() for part in written.split("|"))
        if slug(text) not in overridden:
            name = _unused_name(slug(text), names)
            names.add(name)
            others = tuple(filter(None, spellings))
            phrases.append(
                Phrase(name, text, others, options.sensitivity, options.language or "en")
            )
    if len(phrases) > MAX_PHRASES:
        raise EveflowError(f"{len(phrases)} wake phrases are over the limit of {MAX_PHRASES}")
    return tuple(phrases)


def _unused_name(name: str, used: set[str]) -> str:
    if name not in used:
        return name
    return next(f"{name}_{n}" for n in count(2) if f"{name}_{n}" not in used)
