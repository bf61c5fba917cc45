"""settings.json, which holds the layer that Home Assistant last pushed."""

import logging
from pathlib import Path

from ..settings import Layer
from ..storage import DamagedFile, StoredFile

_LOGGER = logging.getLogger(__name__)

_FORMAT_VERSION = 1


class LayerStore:
    """Keeps the last pushed layer, for when the server starts before Home Assistant does."""

    def __init__(self, data_dir: Path) -> None:
        self._file = StoredFile(
            data_dir / "settings.json", _FORMAT_VERSION, lambda file: Layer.parse(file["layer"])
        )
        self._stored: Layer | None = None

    def load(self) -> Layer | None:
        try:
            self._stored = self._file.read()
        except DamagedFile as error:
            _LOGGER.error("%s Home Assistant sends its settings again when it connects.", error)
            # Not None, which would bring back a default phrase that the user may have removed.
            self.save(Layer.parse(None))
        return self._stored

    def save(self, layer: Layer) -> None:
        if layer != self._stored:  # each reconnect pushes the same again, and SD cards wear
            self._file.write({"layer": layer.source})
            self._stored = layer
