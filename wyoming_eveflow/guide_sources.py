"""From the operator's files and Home Assistant's layer to the guides of every transcription."""

import logging
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from .asr.names.hotwords import MAX_HOTWORDS, Hotword, Refusal, parse_hotword, read_hotwords
from .asr.sentences.sources import SentenceSources, SetRefusal, sentence_files
from .errors import EveflowError
from .options import Options
from .settings import GuideSettings

if TYPE_CHECKING:
    from .asr.decoder import Decoder
    from .asr.guides import Guides

_LOGGER = logging.getLogger(__name__)

_MOST_LOGGED_REFUSALS = 50


@dataclass(frozen=True)
class GuideFiles:
    """One reading of `--hotwords` and `--sentences`. Requests look for edits, so nothing polls."""

    options: Options
    stamp: object = field(default=(), compare=False)
    hotwords: tuple[Hotword, ...] = ()
    refused: tuple[Refusal, ...] = ()
    sentences: SentenceSources = field(default_factory=SentenceSources)

    @property
    def changed(self) -> bool:
        return self._stamp() != self.stamp

    def reread(self) -> "GuideFiles":
        """A hotword file that can't be read is refused, and its last good contents stay."""
        sentences = SentenceSources.read(self.options.sentences)
        files = replace(self, stamp=self._stamp(), sentences=sentences)
        if (path := self.options.hotwords) is None:
            return files
        try:
            hotwords, refused = read_hotwords(path)
        except EveflowError as error:
            return replace(files, refused=(Refusal(str(path), error.code, str(error)),))
        return replace(files, hotwords=tuple(hotwords), refused=tuple(refused))

    def _stamp(self) -> object:
        paths = filter(None, [self.options.hotwords, *sentence_files(self.options.sentences)])
        return tuple((path, _version(path)) for path in paths)


def _version(path: Path) -> object:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


@dataclass(frozen=True)
class CompiledGuides:
    """The guides, and what the user is told about them."""

    guides: "Guides"
    hotwords: int
    refused_hotwords: tuple[Refusal, ...]
    sentence_sets: int
    refused_sets: tuple[SetRefusal, ...]

    @classmethod
    def of(cls, decoder: "Decoder", files: GuideFiles, settings: GuideSettings) -> "CompiledGuides":
        """Hotwords come from the sentences' lists, then the file, then Home Assistant."""
        from .asr.guides import Guides
        from .asr.sentences.grammar import Grammars

        # A home whose language Parakeet lacks may still have English pipelines.
        language = "en"
        with suppress(EveflowError):
            language = decoder.parakeet.resolve_language(settings.language) or language
        sources = files.sentences + SentenceSources.pushed(settings.sentences)
        values = [text for sentences in sources.sets for text in sentences.plain_values]
        listed, refused = list(files.hotwords), list(files.refused)
        for text, notes in settings.hotwords:
            try:
                listed.append(parse_hotword(text, notes))
            except EveflowError as error:
                refused.append(Refusal(text, error.code, str(error)))
        every = [*map(Hotword, values[:MAX_HOTWORDS]), *listed]
        hotwords = decoder.compile(every, settings.strength, language)
        refused += hotwords.refused
        if not settings.uses_sentences:
            return cls(Guides(hotwords), hotwords.active, tuple(refused), 0, ())
        grammars = Grammars(sources, language)
        guides = Guides(hotwords, grammars)
        return cls(guides, hotwords.active, tuple(refused), grammars.sets, grammars.refused)

    def log_refusals(self, before: "CompiledGuides | None" = None) -> None:
        """Says what can't be used, unless it said so `before`."""
        known = set(before._refusals() if before else ())
        new = [refusal for refusal in self._refusals() if refusal not in known]
        for refusal in new[:_MOST_LOGGED_REFUSALS]:
            _LOGGER.warning("%s", refusal)
        if len(new) > _MOST_LOGGED_REFUSALS:
            _LOGGER.warning("%d more are refused", len(new) - _MOST_LOGGED_REFUSALS)

    def _refusals(self) -> list[str]:
        return [
            *(f"In the sentences of {r.name!r:.260}: {r.reason}" for r in self.refused_sets),
            *(f"The hotword {r.text!r:.260} is refused: {r.reason}" for r in self.refused_hotwords),
        ]
