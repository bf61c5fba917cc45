"""Checksums of a model's folder, since damaged weights load well and only garble the results."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path

import xxhash

from .errors import ModelError

FILE_NAME = "checksums.json"


class DamagedModel(ModelError):
    """A model's files are not as they were installed."""


def record(folder: Path) -> None:
    """Stores the checksum of every file, unless the folder is read-only or full."""
    with suppress(OSError):
        files = (path for path in sorted(folder.rglob("*")) if path.is_file())
        checksums = {
            path.relative_to(folder).as_posix(): _checksum(path)
            for path in files
            # File managers leave hidden files, and change them at will.
            if path.name != FILE_NAME and not path.name.startswith(".")
        }
        (folder / FILE_NAME).write_text(json.dumps(checksums, indent=1) + "\n")


def check(folder: Path) -> bool:
    """Whether the folder has checksums. Raises `DamagedModel` if a file differs from its own."""
    try:
        checksums = dict(json.loads((folder / FILE_NAME).read_bytes()))
    except (OSError, ValueError, TypeError):
        return False
    for name, expected in checksums.items():
        try:
            if _checksum(folder / name) != expected:
                raise DamagedModel(f"{folder / name} has changed since it was installed")
        except OSError as error:
            kind = ModelError if isinstance(error, PermissionError) else DamagedModel
            raise kind(f"Can't read {folder / name}: {error.strerror}") from error
    return bool(checksums)


def _checksum(path: Path) -> str:
    # This runs at every start, and SHA-256 takes seconds on a processor with no help for it.
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_64).hexdigest()
