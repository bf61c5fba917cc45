"""Where a speech model's files come from: a folder, or the Hugging Face hub."""

import hashlib
import logging
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..errors import ModelError
from .layouts import list_folder

_LOGGER = logging.getLogger(__name__)

# Xet buffers a download in memory, which small machines don't have. Plain HTTP streams to disk.
os.environ.setdefault("HF_HUB_DISABLE_XET", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.name = str(path)

    @property
    def version(self) -> str:
        """Changes when the weights do."""
        stats = [path.stat() for path in sorted(self.path.rglob("*.safetensors"))]
        return repr([(stat.st_size, stat.st_mtime_ns) for stat in stats])

    def paths(self) -> list[Path]:
        return list_folder(self.path)

    def size(self, path: Path) -> int:
        return (self.path / path).stat().st_size

    def local(self, path: Path) -> Path | None:
        return self.path / path

    def fetch(self, path: Path, folder: Path) -> Path:
        return self.path / path


class Hub:
    """Reads the user's Hugging Face cache, and never writes to it."""

    def __init__(self, name: str, version: str = "main", paths: tuple[str, ...] = ()) -> None:
        """Known `paths` save asking the hub for them."""
        self.name = name
        self.version = version
        self._paths = paths

    def paths(self) -> list[Path]:
        from huggingface_hub import list_repo_files

        with self._explained():
            return [
                Path(p) for p in self._paths or list_repo_files(self.name, revision=self.version)
            ]

    def size(self, path: Path) -> int:
        return local.stat().st_size if (local := self.local(path)) else self._metadata(path)[0]

    def local(self, path: Path) -> Path | None:
        from huggingface_hub import try_to_load_from_cache

        found = try_to_load_from_cache(self.name, path.as_posix(), revision=self.version)
        return Path(found) if isinstance(found, str) else None

    def fetch(self, path: Path, folder: Path) -> Path:
        """The cache's copy, or a verified download in the folder."""
        from huggingface_hub import hf_hub_download

        if local := self.local(path):
            return local
        size, etag = self._metadata(path)
        _LOGGER.info("Downloading %s of %s (%.0f MB)", path, self.name, size / 1e6)
        with self._explained():
            hf_hub_download(self.name, path.as_posix(), revision=self.version, local_dir=folder)
        # A large file's tag is its SHA-256, which huggingface_hub doesn't check.
        if re.fullmatch("[0-9a-f]{64}", etag):
            with (folder / path).open("rb") as file:
                if hashlib.file_digest(file, "sha256").hexdigest() != etag:
                    raise ModelError(f"The download of {self.name} is corrupt: {path}")
        return folder / path

    def _metadata(self, path: Path) -> tuple[int, str]:
        from huggingface_hub import get_hf_file_metadata, hf_hub_url

        with self._explained():
            url = hf_hub_url(self.name, path.as_posix(), revision=self.version)
            metadata = get_hf_file_metadata(url)
        return metadata.size or 0, metadata.etag or ""

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # the hub's, its HTTP client's and the disk's share no base
            reason = " ".join(str(error).split())
            raise ModelError(f"Can't download the speech model {self.name}: {reason}") from error


Source = Folder | Hub
