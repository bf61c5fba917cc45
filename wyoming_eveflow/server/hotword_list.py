"""The hotwords that every transcription starts from: the file's, then Home Assistant's."""

import logging
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from ..asr.names.hotwords import Hotword, parse_hotword, read_hotwords
from ..errors import EveflowError
from ..settings import HotwordSettings

if TYPE_CHECKING:
    from ..asr.decoder import Decoder
    from ..asr.names.hotword_set import HotwordSet, Refusal

_LOGGER = logging.getLogger(__name__)


@dataclass(frozen=True)
class HotwordFile:
    """One reading of `--hotwords`. Edits are noticed when a request comes, so nothing polls."""

    path: Path | None = None
    stamp: object = None
    hotwords: tuple[Hotword, ...] = ()

    @classmethod
    def read(cls, path: Path | None) -> "HotwordFile":
        return cls(path, _stamp(path), tuple(read_hotwords(path))) if path else cls()

    @property
    def changed(self) -> bool:
        return self.path is not None and _stamp(self.path) != self.stamp

    def reread(self) -> "HotwordFile":
        stamp = self.path and _stamp(self.path)
        try:
            return self.read(self.path)
        except EveflowError as error:
            _LOGGER.error("%s. Its last good contents stay in use.", error)
            return replace(self, stamp=stamp)


def _stamp(path: Path) -> object:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


@dataclass(frozen=True)
class HotwordList:
    compiled: "HotwordSet"
    refused: "tuple[Refusal, ...]"

    @classmethod
    def compile(
        cls, decoder: "Decoder", file: HotwordFile, settings: HotwordSettings
    ) -> "HotwordList":
        from ..asr.names.hotword_set import Refusal

        hotwords = list(file.hotwords)
        refused = []
        for text, notes in settings.items:
            try:
                hotwords.append(parse_hotword(text, notes))
            except EveflowError as error:
                refused.append(Refusal(text, error.code, str(error)))
        # A home whose language Parakeet lacks may still have English pipelines.
        language = "en"
        with suppress(EveflowError):
            language = decoder.parakeet.resolve_language(settings.language) or language
        compiled = decoder.compile(hotwords, settings.strength, language)
        return cls(compiled, (*refused, *compiled.refused))
