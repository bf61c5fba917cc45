"""Sets of sentences in Home Assistant's format, from the integration or from `--sentences`."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import voluptuous as vol
import yaml

from ...errors import EveflowError
from ...parakeet.languages import LANGUAGES
from ...text import language_code

HOME_LISTS = ("name", "area", "floor")
MAX_FILE_BYTES = 4 << 20
#: Of templates, rules and list values in one set. A home of 20,000 names fits, with contexts.
MAX_PARTS = 250_000
MAX_TEMPLATE_LENGTH = 5_000
_HEADINGS = ("intents", "lists", "expansion_rules", "skip_words")

Content = Mapping[str, Any]


def _mapping(schema: dict[Any, Any]) -> vol.All:
    """YAML gives an empty text for a heading with nothing under it."""
    return vol.All(lambda value: value or {}, vol.Schema(schema, extra=vol.REMOVE_EXTRA))


_TEXT = vol.All(vol.Any(str, int, float), vol.Coerce(str), vol.Length(max=MAX_TEMPLATE_LENGTH))
_TEXTS = vol.All(
    lambda value: [value] if isinstance(value, str) and value else value or [], [_TEXT]
)
_VALUE = vol.All(
    lambda value: value if isinstance(value, dict) else {"in": value},
    _mapping({vol.Required("in"): _TEXT, "out": object, "context": _mapping({str: object})}),
)
_RANGE = {
    vol.Required("from"): vol.Coerce(int),
    vol.Required("to"): vol.Coerce(int),
    vol.Optional("step", default=1): vol.All(vol.Coerce(int), vol.Range(min=1)),
    vol.Optional("fractions", default=None): vol.Any(None, "halves", "tenths"),
    vol.Optional("digits", default=True): vol.Boolean(),
    vol.Optional("words", default=True): vol.Boolean(),
}
_LIST = _mapping(
    {
        "values": vol.All(lambda values: values or [], [_VALUE]),
        "range": _mapping(_RANGE),
        "wildcard": vol.Boolean(),
    }
)
_DEFINITIONS: dict[Any, Any] = {
    vol.Optional("lists", default=dict): _mapping({str: _LIST}),
    vol.Optional("expansion_rules", default=dict): _mapping({str: _TEXT}),
}
_BLOCK = {
    vol.Required("sentences"): _TEXTS,
    vol.Optional("slots", default=dict): _mapping({str: object}),
    vol.Optional("requires_context", default=dict): _mapping({str: object}),
    vol.Optional("excludes_context", default=dict): _mapping({str: object}),
    **_DEFINITIONS,
}
_CONTENT = _mapping(
    {
        vol.Optional("intents", default=dict): _mapping(
            {str: _mapping({vol.Required("data"): [_mapping(_BLOCK)]})}
        ),
        vol.Optional("skip_words", default=list): _TEXTS,
        **_DEFINITIONS,
    }
)


@dataclass(frozen=True)
class SentenceSet:
    """A file's or an automation's sentences. With no language, they serve every one."""

    name: str
    language: str | None
    #: With every heading present, and every list value as a mapping.
    content: Content

    @classmethod
    def parse(cls, name: str, language: str | None, content: object) -> "SentenceSet":
        """Raises `EveflowError` with the place where the content has the wrong shape."""
        _limit_size(content)
        try:
            return cls(name, language_code(language) if language else None, _CONTENT(content))
        except vol.Invalid as error:
            place = " > ".join(map(str, error.path)) or "the top"
            raise EveflowError(f"At {place:.200}: {error.msg:.200}") from error

    @property
    def plain_values(self) -> Iterator[str]:
        """The list values that are no templates."""
        for name, definition in self.content["lists"].items():
            texts = (value["in"] for value in definition.get("values", ()))
            yield from (text for text in texts if not is_template(text, name))


@dataclass(frozen=True)
class SetRefusal:
    """Why a set, or a part of it, is not in use."""

    name: str
    reason: str


@dataclass(frozen=True)
class SentenceSources:
    """All that a home's grammars are made from."""

    sets: tuple[SentenceSet, ...] = ()
    refused: tuple[SetRefusal, ...] = ()
    #: By language: those of the running Home Assistant, which replace the packaged ones.
    built_in: Mapping[str, SentenceSet] = field(default_factory=dict)

    def __add__(self, other: "SentenceSources") -> "SentenceSources":
        built_in = {**self.built_in, **other.built_in}
        return SentenceSources(self.sets + other.sets, self.refused + other.refused, built_in)

    @classmethod
    def pushed(cls, sentences: Content) -> "SentenceSources":
        """From the control protocol's `sentences`."""
        refused: list[SetRefusal] = []

        def usable(*sets: tuple[str, str | None, object]) -> Iterator[SentenceSet]:
            for name, language, content in sets:
                try:
                    yield SentenceSet.parse(name, language, content)
                except EveflowError as error:
                    refused.append(SetRefusal(name, str(error)))

        given = [(s["name"], s["language"], s["content"]) for s in sentences.get("sets", ())]
        if home := {name: {"values": of} for name, of in sentences.get("home", {}).items() if of}:
            given.append(("The home's names", None, {"lists": home}))
        built_in = {
            language_code(language): parsed
            for language, content in sentences.get("built_in", {}).items()
            for parsed in usable((built_in_name(language), language, content))
        }
        return cls(tuple(usable(*given)), tuple(refused), built_in)

    @classmethod
    def read(cls, paths: Iterable[Path]) -> "SentenceSources":
        """From YAML files, and folders of them. One that can't be used is named."""
        sets, refused = [], []
        for file in sentence_files(paths):
            try:
                sets.append(_read_file(file))
            except EveflowError as error:
                refused.append(SetRefusal(str(file), str(error)))
        return cls(tuple(sets), tuple(refused))


def built_in_name(language: str) -> str:
    return f"The built-in sentences ({language})"


def is_template(value: str, list_name: str) -> bool:
    """Whether a list's value is a template. Names often hold brackets, and mean nothing by them."""
    if list_name in HOME_LISTS:
        return "|" in value and "(" in value
    return any(sign in value for sign in "(){}<>[]|")


def sentence_files(paths: Iterable[Path]) -> Iterator[Path]:
    for path in paths:
        if path.is_dir():
            visible = sorted(file for file in path.rglob("[!.]*") if file.is_file())
            yield from (file for file in visible if file.suffix.lower() in (".yaml", ".yml"))
        else:
            yield path


def _read_file(path: Path) -> SentenceSet:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise EveflowError(f"It is larger than {MAX_FILE_BYTES >> 20} MB")
        # This loader leaves "on", "no" and "007" as the texts that they are meant to be.
        content = yaml.load(path.read_bytes(), yaml.BaseLoader)
    except OSError as error:
        raise EveflowError(f"It can't be read: {error.strerror}") from error
    except (yaml.YAMLError, RecursionError) as error:
        raise EveflowError(
            f"It isn't YAML in UTF-8: {' '.join(str(error).split()):.300}"
        ) from error
    if not isinstance(content, dict) or not content.keys() & _HEADINGS:
        raise EveflowError(f"It has none of the headings {', '.join(_HEADINGS)}")
    folder = language_code(path.parent.name)
    language = content.get("language") or (folder if folder in LANGUAGES else None)
    if language and language_code(str(language)) not in LANGUAGES:
        raise EveflowError(f"The speech model doesn't know its language, {language!r:.40}")
    return SentenceSet.parse(str(path), language, content)


def _limit_size(content: object) -> None:
    """A few lines of YAML aliases can stand for billions of parts."""
    parts, unread = 0, [content]
    while unread:
        if isinstance(part := unread.pop(), dict | list):
            if (parts := parts + len(part)) > MAX_PARTS:
                raise EveflowError(f"It has more than {MAX_PARTS:,} parts")
            unread += part.values() if isinstance(part, dict) else part
