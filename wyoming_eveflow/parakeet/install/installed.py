"""Opens a speech model that is on disk, after checking that it is whole and fits in memory."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ... import checksums
from ...checksums import DamagedModel
from ...errors import ModelError
from ...memory import MemoryShortage, reporting_shortage, require_memory
from ...options import DEFAULT_ASR_MODEL
from ...runtime import Runtime
from ...token_list import read_pieces
from ..built_model import BuiltModel
from ..exported_models import CombinedModel, ExportedEncoder, SherpaModel
from ..transducer import Model
from .layouts import find_layout, list_folder
from .verification import verify

PURPOSE = "speech to text"
# The longest segment takes 110 MB. The rest is for the keyword model, names and threads.
_WORKING_MEMORY = 200_000_000
# What `fingerprint` gives for version 1 of the default model's build.
_FIRST_BUILD = ("c40ee84f03deec13", 141_022_594.0)


def build_version(build: Path) -> int:
    """The version in a build's name. Eveflow 0.1.0 wrote version 1, under a digest instead."""
    return int(match[1]) if (match := re.search(r"-v(\d+)$", build.name)) else 1


def require_room_for(model_bytes: int) -> None:
    require_memory(model_bytes + _WORKING_MEMORY, PURPOSE)


def total_size(paths: Iterable[Path]) -> int:
    return sum(path.stat().st_size for path in paths)


def open_build(name: str, folder: Path, runtime: Runtime) -> BuiltModel:
    """Raises `DamagedModel` only if its files are at fault, since that costs a download."""
    require_room_for(total_size(folder.iterdir()))
    if checksums.check(folder):
        return BuiltModel(name, folder, runtime)
    # Builds by 0.1.0 have no checksums.
    if name == DEFAULT_ASR_MODEL and build_version(folder) == 1:
        _compare_with_first_build(folder)
        model = BuiltModel(name, folder, runtime)
    else:
        with _blaming_the_files(folder):
            model = BuiltModel(name, folder, runtime)
            verify(model, check_words=name == DEFAULT_ASR_MODEL)
    checksums.record(folder)
    return model


def open_downloaded_export(name: str, folder: Path, runtime: Runtime) -> Model:
    """Like `open_export`, and raises `DamagedModel` if the files are at fault."""
    if checksums.check(folder):
        return open_export(name, folder, runtime)
    with _blaming_the_files(folder):
        model = open_export(name, folder, runtime)
    checksums.record(folder)
    return model


def open_export(name: str, folder: Path, runtime: Runtime) -> Model:
    """Another program's ONNX export."""
    layout = find_layout(name, list_folder(folder))
    files = {role: folder / path for role, path in layout.files.items()}
    require_room_for(total_size([*files.values(), *(folder / path for path in layout.weights)]))
    pieces = read_pieces(files["pieces"])
    encoder = ExportedEncoder(files["encoder"], files.get("preprocessor"), runtime)
    with explained(f"The speech model {name} doesn't work as a Parakeet TDT export"):
        model: Model = (
            CombinedModel(name, pieces, encoder, files["decoder"])
            if layout.kind == "combined"
            else SherpaModel(name, pieces, encoder, files["decoder"], files["joiner"])
        )
        verify(model, check_words=False)
    return model


def _compare_with_first_build(folder: Path) -> None:
    from ..builder.fingerprint import Fingerprint, fingerprint

    with _blaming_the_files(folder):
        if not fingerprint(folder).matches(Fingerprint(*_FIRST_BUILD)):
            raise ModelError(f"The files in {folder} have changed since they were built")


@contextmanager
def _blaming_the_files(folder: Path) -> Iterator[None]:
    """Turns a failure into `DamagedModel`, unless memory or permission was lacking."""
    try:
        with explained(f"Can't load {folder}"), reporting_shortage(PURPOSE):
            for path in list_folder(folder):
                (folder / path).open("rb").close()
            yield
    except ModelError as error:
        if isinstance(error, MemoryShortage) or isinstance(error.__cause__, PermissionError):
            raise
        raise DamagedModel(str(error)) from error


@contextmanager
def explained(failure: str) -> Iterator[None]:
    """Turns any error into a `ModelError` that begins with `failure`."""
    try:
        yield
    except ModelError:
        raise
    except Exception as error:  # strange model files fail anywhere in three libraries
        raise ModelError(f"{failure}: {type(error).__name__}: {error}") from error
