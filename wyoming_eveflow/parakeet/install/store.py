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
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from ...errors import ModelError
from ...options import DEFAULT_ASR_MODEL
from ...runtime import Runtime
from ...token_list import read_pieces
from ..built_model import PIECES_FILE, BuiltModel
from ..exported_models import CombinedModel, ExportedEncoder, SherpaModel
from ..transducer import Model
from .layouts import Layout, find_layout, list_folder
from .resources import require_disk, require_memory
from .sources import Folder, Hub, Source
from .verification import verify

_LOGGER = logging.getLogger(__name__)

DEFAULT_MODEL = DEFAULT_ASR_MODEL
DEFAULT_REVISION = "541d1f99c6b0c3cd0b11a95167540bb8edefd82b"
_DEFAULT_FILES = ("model.safetensors", "config.json", "tokenizer.json")

# The number is the version of what BuiltModel expects of a build: it runs any with this prefix.
_BUILD_PREFIX = "build-1-"
_EXPORT = "export"
_BUILDER_VERSION = "b213597d73"
_BUILT_SHARE = 0.26  # of the float weights' size


def load_parakeet(
    name: str, data_dir: Path, runtime: Runtime, rebuild_in_background: bool = False
) -> Model:
    """`name` is a folder or a hub id. After the first time, neither needs the network."""
    source = _source(name)
    home = data_dir / "models" / "parakeet" / f"{Path(name).name}-{_digest(source.name.encode())}"
    if isinstance(source, Folder) and find_layout(name, source.paths()).kind != "checkpoint":
        return _load_export(name, source.path, runtime)

    weights = _BUILD_PREFIX + _digest(source.version.encode())
    build = home / f"{weights}-{_BUILDER_VERSION}"
    if model := _load_installed(name, build, runtime):
        return model
    for outdated in home.glob(f"{weights}-*"):
        if old := _load_build(name, outdated, runtime):
            arguments = (old, source, build, runtime)
            if rebuild_in_background:
                threading.Thread(target=_rebuild, args=arguments, daemon=True).start()
            else:
                _rebuild(*arguments)
            return old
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


def _size(paths: Iterator[Path]) -> int:
    return sum(path.stat().st_size for path in paths)


def _load_installed(name: str, build: Path, runtime: Runtime) -> Model | None:
    export = build.with_name(_EXPORT)
    if export.is_dir():
        return _load_export(name, export, runtime)
    return _load_build(name, build, runtime) if build.is_dir() else None


def _load_build(name: str, folder: Path, runtime: Runtime) -> BuiltModel | None:
    require_memory(_size(folder.iterdir()))
    try:
        return BuiltModel(name, folder, runtime)
    except ModelError as error:
        _LOGGER.warning("The built speech model is damaged, and will be built again. %s", error)
        return None


def _load_export(name: str, folder: Path, runtime: Runtime) -> Model:
    layout = find_layout(name, list_folder(folder))
    files = {role: folder / path for role, path in layout.files.items()}
    require_memory(_size(folder / path for path in (*layout.files.values(), *layout.weights)))
    pieces = read_pieces(files["pieces"])
    encoder = ExportedEncoder(files["encoder"], files.get("preprocessor"), runtime)
    with _explained(f"The speech model {name} doesn't work as a Parakeet TDT export"):
        model: Model = (
            CombinedModel(name, pieces, encoder, files["decoder"])
            if layout.kind == "combined"
            else SherpaModel(name, pieces, encoder, files["decoder"], files["joiner"])
        )
        verify(model, check_words=False)
    return model


def _rebuild(old: BuiltModel, source: Source, build: Path, runtime: Runtime) -> None:
    _LOGGER.info("This version builds the speech model differently. The old build serves for now")
    try:
        if isinstance(rebuilt := _install(source, build, runtime), BuiltModel):
            old.adopt(rebuilt)
    except ModelError as error:
        _LOGGER.warning("Keeping the old build until the next start. %s", error)


def _install(source: Source, build: Path, runtime: Runtime) -> Model:
    with _explained(f"Can't set up the speech model {source.name}"), _staging(build.parent) as work:
        # Another process may have done it while this one waited for the lock.
        if model := _load_installed(source.name, build, runtime):
            return model
        layout = find_layout(source.name, source.paths())
        (download := build.with_name("download")).mkdir(exist_ok=True)
        if layout.kind == "checkpoint":
            model = _build(source, layout, download, work, runtime)
        else:
            _download_export(source, layout, download, work)
            model, build = _load_export(source.name, work, runtime), build.with_name(_EXPORT)
        shutil.rmtree(download)
        _publish(work, build)
        _LOGGER.info("The speech model is set up")
        return model


def _build(source: Source, layout: Layout, download: Path, folder: Path, runtime: Runtime) -> Model:
    from ..builder import build_graphs

    weights = layout.files["weights"]
    size = source.size(weights)
    built_size = int(size * _BUILT_SHARE)
    require_memory(built_size)
    to_download = 0 if source.local(weights) else size - _size(download.iterdir())
    require_disk(folder, built_size + to_download)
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
    require_disk(folder, sum(source.size(path) for path in paths) - _size(download.iterdir()))
    for path, found in [(path, source.fetch(path, download)) for path in paths]:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        # The hub's cache keeps its own copy.
        (shutil.move if found.parent == download else shutil.copyfile)(found, folder / path)


@contextmanager
def _staging(home: Path) -> Iterator[Path]:
    work = home / "partial"
    home.mkdir(parents=True, exist_ok=True)
    with FileLock(home / "lock"):
        shutil.rmtree(work, ignore_errors=True)
        work.mkdir()
        try:
            yield work
        finally:
            shutil.rmtree(work, ignore_errors=True)


def _publish(finished: Path, target: Path) -> None:
    """Put it in place of all earlier builds, so that a power cut leaves a whole one."""
    for path in list_folder(finished):
        with (finished / path).open("rb") as file:
            os.fsync(file.fileno())
    shutil.rmtree(target, ignore_errors=True)
    finished.rename(target)
    for earlier in target.parent.glob("build-*"):
        if earlier != target:
            shutil.rmtree(earlier)


@contextmanager
def _explained(failure: str) -> Iterator[None]:
    try:
        yield
    except ModelError:
        raise
    except Exception as error:  # strange model files fail anywhere in three libraries
        raise ModelError(f"{failure}: {type(error).__name__}: {error}") from error
