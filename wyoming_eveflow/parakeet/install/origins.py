"""Where a speech model's files come from: a folder, or the Hugging Face hub."""

import hashlib
import logging
import os
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from ...errors import ModelError
from .layouts import list_folder

_LOGGER = logging.getLogger(__name__)

_REPORT_BYTES = 100_000_000

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")


class _LoggedProgress(AbstractContextManager["_LoggedProgress"]):
    """A download's progress as log lines, since an add-on's log can't show a bar."""

    def __init__(self, total: int, initial: int, **_: object) -> None:
        self._total, self._done = total, initial
        self._next_report = 0
        self.update(0)

    def __exit__(self, *_: object) -> None:
        pass

    def update(self, count: int) -> None:
        self._done += count
        if self._total >= _REPORT_BYTES and self._done >= self._next_report:
            self._next_report = self._done + _REPORT_BYTES
            megabytes = (self._done / 1e6, self._total / 1e6)
            _LOGGER.info("Downloading the speech model: %.0f of %.0f MB", *megabytes)


class Folder:
    """A model's files on this machine."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.name = str(path)

    @property
    def version(self) -> str:
        """A text that changes when the weights do."""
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
    """A model's files on the hub. It reads the user's Hugging Face cache, but never writes it."""

    def __init__(self, name: str, version: str = "main", paths: tuple[str, ...] = ()) -> None:
        """`paths` lists its files if they are known, which saves asking the hub."""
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
        """The cache's copy, or a verified download in the folder, resumed if it was cut off."""
        # hf_hub_download and pooch would start again from nothing: a slow line might never finish.
        from huggingface_hub.file_download import http_get
        from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

        if local := self.local(path):
            return local
        size, etag = self._metadata(path)
        target = folder / f"{hashlib.sha256(etag.encode()).hexdigest()[:16]}-{path.name}"
        with self._explained(), target.open("ab") as file:
            if file.tell() < size:
                http_get(
                    self._url(path),
                    file,
                    resume_size=file.tell(),
                    headers=build_hf_headers(),
                    expected_size=size,
                    tqdm_class=_LoggedProgress,
                )
        # A large file's tag is its SHA-256, which huggingface_hub doesn't check.
        if re.fullmatch("[0-9a-f]{64}", etag):
            with target.open("rb") as file:
                digest = hashlib.file_digest(file, "sha256").hexdigest()
            if digest != etag:
                target.unlink()
                raise ModelError(f"The download of {self.name} is corrupt: {path}")
        return target

    def _url(self, path: Path) -> str:
        from huggingface_hub import hf_hub_url

        return hf_hub_url(self.name, path.as_posix(), revision=self.version)

    def _metadata(self, path: Path) -> tuple[int, str]:
        from huggingface_hub import get_hf_file_metadata

        with self._explained():
            metadata = get_hf_file_metadata(self._url(path))
        return metadata.size or 0, metadata.etag or ""

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # the hub's, its HTTP client's and the disk's share no base
            reason = " ".join(str(error).split())
            raise ModelError(f"Can't download the speech model {self.name}: {reason}") from error


Source = Folder | Hub
