"""Install the bundled integration, without ever replacing a copy that is someone else's."""

import enum
import hashlib
import json
import os
import shutil
import zipfile
from pathlib import Path

RECEIPT = ".installed-by-addon"
RECEIPT_VERSION = 1


class Outcome(enum.Enum):
    INSTALLED = enum.auto()
    UPDATED = enum.auto()
    CURRENT = enum.auto()
    FOREIGN = enum.auto()


def install(archive: Path, config_dir: Path) -> Outcome:
    """Put the integration in Home Assistant's configuration folder, whole or not at all."""
    target = config_dir / "custom_components" / "eveflow"
    # Home Assistant loads any folder here that holds a manifest, so the copies lie a level deeper.
    staging = target.with_name(".eveflow-staging")
    shutil.rmtree(staging, ignore_errors=True)

    with zipfile.ZipFile(archive) as bundle:
        files = {name: bundle.read(name) for name in bundle.namelist()}
    if not os.path.lexists(target):
        outcome = Outcome.INSTALLED
    elif not _is_ours(target):
        return Outcome.FOREIGN
    elif _read(target) == files:
        return Outcome.CURRENT
    else:
        outcome = Outcome.UPDATED

    try:
        _write(staging / "new", files | {RECEIPT: json.dumps(_receipt(files)).encode()})
        if outcome is Outcome.UPDATED:
            target.rename(staging / "old")
        (staging / "new").rename(target)
    finally:
        shutil.rmtree(staging, ignore_errors=True)
    return outcome


def _is_ours(folder: Path) -> bool:
    """A receipt alone is no proof: it survives when another version is copied over the top."""
    try:
        receipt: object = json.loads((folder / RECEIPT).read_bytes())
    except (OSError, ValueError):
        return False
    return not folder.is_symlink() and receipt == _receipt(_read(folder))


def _receipt(files: dict[str, bytes]) -> dict[str, object]:
    digests = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    return {"version": RECEIPT_VERSION, "files": digests}


def _read(folder: Path) -> dict[str, bytes]:
    """A folder's files, less what Python and file managers leave behind."""
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file()
        and path.parent.name != "__pycache__"
        and path.name not in (RECEIPT, ".DS_Store", "Thumbs.db")
        and not path.name.startswith("._")
    }


def _write(folder: Path, files: dict[str, bytes]) -> None:
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file:
            file.write(content)
            # A file cut short by a power failure would pass for the user's own edit.
            file.flush()
            os.fsync(file.fileno())
