"""settings.json, which holds the layer that Home Assistant last pushed."""

import logging
from contextlib import suppress
from pathlib import Path

from ..settings import Layer
from ..storage import DamagedFile, StoredFile, UnwritableFolder

_LOGGER = logging.getLogger(__name__)

_FORMAT_VERSION = 1


class LayerStore:
    """Keeps the last pushed layer, for when the server starts before Home Assistant does."""

    def __init__(self, data_dir: Path) -> None:
        self._file = StoredFile(
            data_dir / "settings.json", _FORMAT_VERSION, lambda file: Layer.parse(file["layer"])
        )
        self._outdated = data_dir / "settings.json.outdated"
        self._stored: Layer | None = None

    def load(self) -> Layer | None:
        """The stored layer. None, which means the default phrase, only if none was ever pushed."""
        try:
            self._stored = self._file.read()
        except DamagedFile as error:
            _LOGGER.error("%s Home Assistant sends its settings again when it connects.", error)
        else:
            damaged = self._file.path.parent.glob("settings.json.damaged-*")
            if self._stored is not None or not (self._outdated.exists() or any(damaged)):
                return self._stored
        empty = Layer.parse(None)
        with suppress(UnwritableFolder):  # the file that was set aside says the same next time
            self._write(empty)
        return empty

    def save(self, layer: Layer) -> None:
        if layer == self._stored:  # each reconnect pushes the same again, and SD cards wear
            return
        try:
            self._write(layer)
        except UnwritableFolder:
            if self._stored is None or _phrases(self._stored) - _phrases(layer):
                self._retire()
            raise

    def _write(self, layer: Layer) -> None:
        self._file.write({"layer": layer.source})
        self._stored = layer
        with suppress(OSError):
            self._outdated.unlink()

    def _retire(self) -> None:
        """Keeps a removed phrase from coming back at the next start. It needs no disk space."""
        with suppress(OSError):
            if self._file.path.exists():
                self._file.path.replace(self._outdated)
            else:
                self._outdated.touch()
            self._stored = None


def _phrases(layer: Layer) -> set[str]:
    """Every wording that the layer listens for."""
    enabled = (phrase for phrase in layer.source["phrases"] if phrase["enabled"])
    return {text for phrase in enabled for text in (phrase["text"], *phrase["spellings"])}
