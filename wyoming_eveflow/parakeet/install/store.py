"""Finds, downloads, builds and loads the speech model.

Each model has a folder under `models/parakeet`, which holds one finished build or download.
Work in progress lies beside it in `partial`, and is renamed only when whole and verified.
What has been fetched so far stays in `download` until then, for the next try.
"""

import hashlib
import json
import logging
import os
import re
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ... import checksums
from ...checksums import DamagedModel
from ...errors import ModelError
from ...memory import reporting_shortage
from ...options import DEFAULT_ASR_MODEL
from ...runtime import Runtime
from ...storage import hand_over, lock_file, make_folder
from ...token_list import read_pieces
from ..built_model import BUILD_VERSION, PIECES_FILE, BuiltModel
from ..transducer import Model
from .installed import (
    PURPOSE,
    build_version,
    explained,
    open_build,
    open_downloaded_export,
    open_export,
    require_room_for,
    total_size,
)
from .layouts import Layout, find_layout, list_folder
from .origins import Folder, Hub, Source
from .verification import verify

_LOGGER = logging.getLogger(__name__)

DEFAULT_MODEL = DEFAULT_ASR_MODEL
DEFAULT_REVISION = "541d1f99c6b0c3cd0b11a95167540bb8edefd82b"
_DEFAULT_FILES = ("model.safetensors", "config.json", "tokenizer.json")

# The number stands for the graphs' inputs and outputs: BuiltModel runs any build with this prefix.
_BUILD_PREFIX = "build-1-"
_EXPORT = "export"
_BUILT_SHARE = 0.26  # of the float weights' size


def load_parakeet(
    name: str, data_dir: Path, runtime: Runtime, rebuild_in_background: bool = False
) -> Model:
    """The model in a folder or with a hub id. After the first time, neither needs the network."""
    with reporting_shortage(PURPOSE), explained(f"Can't load the speech model {name}"):
        return _load(name, data_dir, runtime, rebuild_in_background)


def _load(name: str, data_dir: Path, runtime: Runtime, rebuild_in_background: bool) -> Model:
    source = _source(name)
    home = data_dir / "models" / "parakeet" / f"{Path(name).name}-{_digest(source.name.encode())}"
    if isinstance(source, Folder) and find_layout(name, source.paths()).kind != "checkpoint":
        return open_export(name, source.path, runtime)

    weights = _BUILD_PREFIX + _digest(source.version.encode())
    build = home / f"{weights}-v{BUILD_VERSION}"
    for folder in _installed(build):
        try:
            model = _open(name, folder, runtime)
        except DamagedModel as error:
            _LOGGER.warning("The speech model is damaged, and will be set up again. %s", error)
            continue
        if isinstance(model, BuiltModel) and build_version(folder) < BUILD_VERSION:
            arguments = (model, source, build, runtime)
            if rebuild_in_background:
                threading.Thread(target=_rebuild, args=arguments, daemon=True).start()
            else:
                _rebuild(*arguments)
        return model
    return _install(source, build, runtime)


def _source(name: str) -> Source:
    if name == DEFAULT_MODEL:
        return Hub(name, DEFAULT_REVISION, _DEFAULT_FILES)
    folder = Path(name).expanduser()
    if name and folder.is_dir():
        return Folder(folder.resolve())
    if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name) or folder.parent.is_dir():
        raise ModelError(f"The speech model {name!r} is neither a folder nor a hub id (owner/name)")
    return Hub(name)


def _digest(*parts: bytes) -> str:
    return hashlib.sha256(b"".join(parts)).hexdigest()[:10]


def _installed(build: Path) -> list[Path]:
    """The folders that can stand in for the wanted build, the newest first."""
    builds = build.parent.glob(f"{build.name.rpartition('-')[0]}-*")
    return [*build.parent.glob(_EXPORT), *sorted(builds, key=build_version, reverse=True)]


def _open(name: str, folder: Path, runtime: Runtime) -> Model:
    return (open_downloaded_export if folder.name == _EXPORT else open_build)(name, folder, runtime)


def _rebuild(old: BuiltModel, source: Source, build: Path, runtime: Runtime) -> None:
    _LOGGER.info("This version builds the speech model differently. The old build serves for now")
    try:
        if isinstance(rebuilt := _install(source, build, runtime), BuiltModel):
            old.adopt(rebuilt)
    except ModelError as error:
        _LOGGER.warning("Keeping the old build until the next start. %s", error)


def _install(source: Source, build: Path, runtime: Runtime) -> Model:
    with explained(f"Can't set up the speech model {source.name}"), _staging(build.parent) as work:
        # Another process may have done it while this one waited for the lock.
        for folder in filter(Path.is_dir, (build, build.with_name(_EXPORT))):
            with suppress(DamagedModel):
                return _open(source.name, folder, runtime)
        layout = find_layout(source.name, source.paths())
        make_folder(download := build.with_name("download"))
        if layout.kind == "checkpoint":
            model = _build(source, layout, download, work, runtime)
        else:
            _download_export(source, layout, download, work)
            model, build = open_export(source.name, work, runtime), build.with_name(_EXPORT)
        shutil.rmtree(download)
        _publish(work, build)
        _LOGGER.info("The speech model is set up")
        return model


def _build(source: Source, layout: Layout, download: Path, folder: Path, runtime: Runtime) -> Model:
    from ..builder import build_graphs

    weights = layout.files["weights"]
    size = source.size(weights)
    built_size = int(size * _BUILT_SHARE)
    require_room_for(built_size)
    to_download = 0 if source.local(weights) else size - total_size(download.iterdir())
    _require_disk(folder, built_size + to_download)
    config = source.fetch(layout.files["config"], download)
    if "decoder_hidden_size" not in json.loads(config.read_bytes()):
        raise ModelError(f"{source.name} isn't a Parakeet TDT model, going by its config.json")
    pieces = read_pieces(source.fetch(layout.files["pieces"], download))
    checkpoint = source.fetch(weights, download)

    _LOGGER.info("Building the speech model. This happens once, and may take a few minutes")
    build_graphs(checkpoint, config, folder)
    lines = (f"{piece} {token}\n" for token, piece in enumerate(pieces))
    (folder / PIECES_FILE).write_text("".join(lines), "utf-8")
    model = BuiltModel(source.name, folder, runtime)
    verify(model, check_words=source.name == DEFAULT_MODEL)
    return model


def _download_export(source: Source, layout: Layout, download: Path, folder: Path) -> None:
    paths = [*layout.files.values(), *layout.weights]
    _require_disk(folder, sum(source.size(path) for path in paths) - total_size(download.iterdir()))
    for path, found in [(path, source.fetch(path, download)) for path in paths]:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        # The hub's cache keeps its own copy.
        (shutil.move if found.parent == download else shutil.copyfile)(found, folder / path)


@contextmanager
def _staging(home: Path) -> Iterator[Path]:
    work = home / "partial"
    make_folder(home)
    with lock_file(home / "lock"):
        shutil.rmtree(work, ignore_errors=True)
        work.mkdir()
        try:
            yield work
        finally:
            shutil.rmtree(work, ignore_errors=True)


def _publish(finished: Path, target: Path) -> None:
    """Puts it in place of all earlier builds, so that a power cut leaves a whole one."""
    checksums.record(finished)
    for path in list_folder(finished):
        with (finished / path).open("rb") as file:
            os.fsync(file.fileno())
    shutil.rmtree(target, ignore_errors=True)
    hand_over(finished)
    finished.rename(target)
    for earlier in target.parent.glob("build-*"):
        if earlier != target:
            shutil.rmtree(earlier)


def _require_disk(folder: Path, needed: int) -> None:
    if (free := shutil.disk_usage(folder).free) < needed:
        raise ModelError(
            f"Too little disk space to set up the speech model: it needs {needed / 1e9:.1f} GB "
            f"in {folder} for a few minutes, and {free / 1e9:.1f} GB is free"
        )
