"""The data folder: its locks, its owner, and versioned JSON written whole or not at all."""

import json
import logging
import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any, Generic, TypeVar

from filelock import FileLock, Timeout

from .errors import EveflowError

_LOGGER = logging.getLogger(__name__)

T = TypeVar("T")


class DamagedFile(EveflowError):
    """A stored file was unreadable. It has been set aside, if the folder allows."""


class UnwritableFolder(EveflowError):
    """The data folder is read-only or full."""


class StoredFile(Generic[T]):
    """A JSON file. `parse` turns its object into a value, or raises EveflowError."""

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
            advice = ". Give it to this user with chown" * isinstance(error, PermissionError)
            message = f"Can't read {self.path}: {error.strerror}{advice}"
            raise EveflowError(message, "storage") from error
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
        """Replaces the file, for its owner's eyes only. The caller keeps other writers out."""
        draft = self.path.with_suffix(".new")
        with writing_to(self.path.parent):
            draft.unlink(missing_ok=True)
            with os.fdopen(
                os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w"
            ) as file:
                file.write(json.dumps({"version": self._version, **content}) + "\n")
                file.flush()
                os.fsync(file.fileno())
            hand_over(draft)
            draft.replace(self.path)

    def _set_aside(self, cause: Exception) -> DamagedFile:
        names = (self.path.with_name(f"{self.path.name}.damaged-{n}") for n in count(1))
        aside = next(name for name in names if not name.exists())
        try:
            self.path.rename(aside)
        except OSError:
            return DamagedFile(f"{self.path} is damaged ({cause}).")
        return DamagedFile(f"{self.path} is damaged ({cause}). It is kept as {aside.name}.")


def hand_over(path: Path) -> None:
    """Gives what root has just made to the owner of its folder, whose server must use it."""
    owner = path.parent.stat()
    if owner.st_uid != 0 and os.geteuid() == 0:
        contents = path.rglob("*") if path.is_dir() and not path.is_symlink() else ()
        with suppress(OSError):  # some file systems have no owners
            for made in (*contents, path):
                os.chown(made, owner.st_uid, owner.st_gid, follow_symlinks=False)


def make_folder(folder: Path) -> None:
    """Makes it and its missing parents, for the owner of the folder that they are made in."""
    missing = [path for path in (folder, *folder.parents) if not path.exists()]
    folder.mkdir(parents=True, exist_ok=True)
    if missing:
        hand_over(missing[-1])


@contextmanager
def lock_file(path: Path, blocking: bool = True) -> Iterator[None]:
    """A lock between processes. The system frees it however the process ends."""
    with FileLock(path, blocking=blocking):
        hand_over(path)
        yield


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    """Makes the folder, and turns a failure to write in it into `UnwritableFolder`."""
    try:
        make_folder(folder)
        yield
    except OSError as error:
        raise UnwritableFolder(
            f"Can't write to the data folder {folder}: {error.strerror}. "
            "Fix that, or choose another with --data-dir.",
            "storage",
        ) from error


def require_writable(folder: Path) -> None:
    with writing_to(folder):
        tempfile.TemporaryFile(dir=folder).close()


@contextmanager
def sole_use_of(data_dir: Path) -> Iterator[None]:
    """Keeps other servers out of the folder, unless nothing can be written there anyway."""
    with ExitStack() as locks:
        try:
            require_writable(data_dir)
            with writing_to(data_dir):
                _lock_out_other_servers(data_dir, locks)
        except UnwritableFolder as error:
            _LOGGER.warning("%s Until then, new settings last only until a restart.", error)
        yield


def _lock_out_other_servers(data_dir: Path, locks: ExitStack) -> None:
    try:
        locks.enter_context(lock_file(data_dir / "server.lock", blocking=False))
    except Timeout:
        raise EveflowError(
            f"Another server is using the data folder {data_dir}. The two would overwrite "
            "each other's settings: stop it, or give this one its own --data-dir.",
            "storage",
        ) from None
