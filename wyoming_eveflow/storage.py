"""The data folder's small files: versioned JSON, written whole or not at all."""

import json
import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any, Generic, TypeVar

from filelock import FileLock, Timeout

from .errors import EveflowError

T = TypeVar("T")


class DamagedFile(EveflowError):
    """A stored file was unreadable, and has been set aside."""


class StoredFile(Generic[T]):
    """`parse` turns the stored object into a value, and raises EveflowError if it can't."""

    def __init__(self, path: Path, version: int, parse: Callable[[dict[str, Any]], T]) -> None:
        self.path = path
        self._version = version
        self._parse = parse

    def read(self) -> T | None:
        try:
            raw = self.path.read_bytes()
        except FileNotFoundError:
            return None
        except OSError as error:
            raise EveflowError(f"Can't read {self.path}: {error.strerror}", "storage") from error
        try:
            content = json.loads(raw)
            version = content["version"]
            if version <= self._version:
                return self._parse(content)
        except (ValueError, KeyError, TypeError, RecursionError, EveflowError) as error:
            raise self._set_aside(error) from error
        raise EveflowError(
            f"{self.path} comes from a newer wyoming-eveflow (format {version}; this one reads "
            f"{self._version}). Upgrade again, or move that file away.",
            "storage",
        )

    def write(self, content: dict[str, Any]) -> None:
        """Only the owner may read the file. The caller makes sure that nobody else writes it."""
        draft = self.path.with_suffix(".new")
        with writing_to(self.path.parent):
            draft.unlink(missing_ok=True)
            with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT, 0o600), "w") as file:
                file.write(json.dumps({"version": self._version, **content}) + "\n")
                file.flush()
                os.fsync(file.fileno())
            draft.replace(self.path)

    def _set_aside(self, cause: Exception) -> DamagedFile:
        names = (self.path.with_name(f"{self.path.name}.damaged-{n}") for n in count(1))
        aside = next(name for name in names if not name.exists())
        with writing_to(self.path.parent):
            self.path.rename(aside)
        return DamagedFile(f"{self.path} is damaged ({cause}). It is kept as {aside.name}.")


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise EveflowError(
            f"Can't write to the data folder {folder}: {error.strerror}. "
            "Mend that, or choose another with --data-dir.",
            "storage",
        ) from error


@contextmanager
def sole_use_of(data_dir: Path) -> Iterator[None]:
    """Keeps other servers out. The system frees the lock however the process ends."""
    lock = FileLock(data_dir / "server.lock")
    with writing_to(data_dir):
        tempfile.TemporaryFile(dir=data_dir).close()
        try:
            lock.acquire(blocking=False)
        except Timeout:
            raise EveflowError(
                f"Another server is using the data folder {data_dir}. The two would overwrite "
                "each other's settings: stop it, or give this one its own --data-dir.",
                "storage",
            ) from None
    try:
        yield
    finally:
        lock.release()
