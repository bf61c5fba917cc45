"""The sentences on disk: Home Assistant's built-in ones, and `custom_sentences`."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Final

import yaml
from home_assistant_intents import get_intents, get_languages
from homeassistant.util import language as language_util

from ..protocol import Json, RefusedSet
from .sets import SentenceSet

# The rest, such as the responses, has no bearing on what can be said.
_SPOKEN_KEYS: Final = ("language", "intents", "lists", "expansion_rules", "skip_words", "settings")


@dataclass(frozen=True)
class SentenceFiles:
    built_in: dict[str, Json] = field(default_factory=dict)
    sets: list[SentenceSet] = field(default_factory=list)
    refused: list[RefusedSet] = field(default_factory=list)


def choose_variants(tags: Iterable[str], server_languages: list[str]) -> dict[str, str]:
    """For each of the server's languages in use, the variant that the default agent would load.

    The server has one set of sentences for a language, so the first tag decides between "pt"
    and "pt-BR".
    """
    variants: dict[str, str] = {}
    for tag in tags:
        for variant in language_util.matches(tag, get_languages())[:1]:
            if (language := variant.partition("-")[0]) in server_languages:
                variants.setdefault(language, variant)
    return variants


def read_files(config_dir: Path, variants: dict[str, str]) -> SentenceFiles:
    """Read the files that the default agent reads, in the same way. It blocks."""
    files = SentenceFiles()
    for language, variant in variants.items():
        files.built_in[language] = _spoken_part(get_intents(variant) or {})
        for path in sorted((config_dir / "custom_sentences" / variant).rglob("*.yaml")):
            # A file's name needn't be valid text.
            name = path.relative_to(config_dir).as_posix().encode(errors="replace").decode()
            try:
                content = yaml.safe_load(path.read_text(encoding="utf-8"))
            except (OSError, ValueError, RecursionError, yaml.YAMLError) as error:
                files.refused.append(RefusedSet(name, _cause(error), "unreadable-sentences"))
                continue
            if isinstance(content, dict) and (spoken := _spoken_part(content)).keys() - {
                "language"
            }:
                files.sets.append(SentenceSet(name, language, spoken))
            elif content and not (isinstance(content, dict) and "responses" in content):
                files.refused.append(RefusedSet(name, "", "no-sentences"))
    return files


def _spoken_part(content: Json) -> Json:
    return {key: content[key] for key in _SPOKEN_KEYS if key in content}


def _cause(error: Exception) -> str:
    if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
        return f"line {error.problem_mark.line + 1}: {error.problem}"
    return str(error)
