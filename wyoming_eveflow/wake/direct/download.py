"""The keyword model: its pinned download, and the files in a model's folder."""

import logging
import os
import shutil
import tarfile
from dataclasses import dataclass
from pathlib import Path

from ... import checksums
from ...checksums import DamagedModel
from ...errors import ModelError
from ...storage import hand_over, lock_file, make_folder

_LOGGER = logging.getLogger(__name__)

NAME = "sherpa-onnx-kws-zipformer-gigaspeech-3.3M-2024-01-01"
URL_VARIABLE = "EVEFLOW_WAKE_MODEL_URL"
TIMEOUT_SECONDS = 30
# For a mirror's archive of unknown size: ten times the standard one.
MAX_SIZE = 200_000_000


@dataclass(frozen=True)
class Archive:
    """A download, and what it must be."""

    url: str
    size: int | None
    sha256: str


STANDARD = Archive(
    f"https://github.com/k2-fsa/sherpa-onnx/releases/download/kws-models/{NAME}.tar.bz2",
    17_626_723,
    "f170013b4716e41b62b9bfd809687c207cef798ef9bc6534d524e17af9b6561a",
)


@dataclass(frozen=True)
class KeywordFiles:
    """The files of a keyword model."""

    encoder: Path
    decoder: Path
    joiner: Path
    tokens: Path
    sentencepiece: Path | None

    @classmethod
    def find(cls, folder: Path) -> "KeywordFiles":
        if not folder.is_dir():
            raise ModelError(f"The keyword model's folder {folder} doesn't exist")

        def first(*patterns: str) -> Path | None:
            matches = (path for pattern in patterns for path in sorted(folder.rglob(pattern)))
            return next((path for path in matches if not path.name.startswith("._")), None)

        def required(*patterns: str) -> Path:
            if (path := first(*patterns)) is None:
                raise ModelError(f"The keyword model in {folder} has no {patterns[-1]}")
            return path

        # The decoder runs only when a phrase changes, so it may as well be exact.
        return cls(
            required("encoder*.int8.onnx", "encoder*.onnx"),
            required("decoder*[!8].onnx", "decoder*.onnx"),
            required("joiner*.int8.onnx", "joiner*.onnx"),
            required("tokens.txt"),
            first("bpe.model"),
        )


def fetch_keyword_model(data_dir: Path, archive: Archive = STANDARD, again: bool = False) -> Path:
    """The model's folder, downloaded if need be, or `again`. It only ever appears there whole."""
    folder = data_dir / "models" / NAME
    if not again and _is_whole(folder):
        return folder

    archive = _mirror(archive, url) if (url := os.environ.get(URL_VARIABLE)) else archive
    try:
        make_folder(folder.parent)
        with lock_file(folder.with_name(f"{NAME}.lock")):
            if again or not _is_whole(folder):
                _install(archive, folder)
    except (OSError, ValueError, EOFError, tarfile.TarError, ModelError) as error:
        raise ModelError(
            f"Can't get the keyword model from {archive.url}: {error}. To supply it yourself, "
            f"unpack {NAME}.tar.bz2 and pass its folder with --wake-model or EVEFLOW_WAKE_MODEL"
        ) from error
    return folder


def _mirror(archive: Archive, url: str) -> Archive:
    """Another address for the archive. One that ends in `#sha256=...` may hold a different file."""
    address, _, digest = url.partition("#sha256=")
    if digest:
        return Archive(address, None, digest.lower())
    return Archive(address, archive.size, archive.sha256)


def _is_whole(folder: Path) -> bool:
    try:
        KeywordFiles.find(folder)
    except ModelError:
        return False
    try:
        checksums.check(folder)
    except DamagedModel:
        return False
    return True


def _install(archive: Archive, folder: Path) -> None:
    staging = folder.with_name(f"{NAME}.partial")
    shutil.rmtree(staging, ignore_errors=True)
    unpacked = staging / "unpacked"
    try:
        unpacked.mkdir(parents=True)
        _LOGGER.info("Downloading the keyword model%s", " again: it is damaged" * folder.exists())
        _download(archive, staging / "archive")
        _unpack(staging / "archive", unpacked)
        KeywordFiles.find(unpacked)
        checksums.record(unpacked)
        shutil.rmtree(folder, ignore_errors=True)
        unpacked.rename(folder)
        hand_over(folder)
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def _download(archive: Archive, path: Path) -> None:
    import pooch

    pooch.get_logger().setLevel(logging.WARNING)
    limit = _SizeLimit(path.parent, archive.size or MAX_SIZE)
    downloader = pooch.HTTPDownloader(limit, chunk_size=1 << 16, timeout=TIMEOUT_SECONDS)
    pooch.retrieve(
        archive.url, f"sha256:{archive.sha256}", path.name, path.parent, None, downloader
    )


@dataclass
class _SizeLimit:
    """A progress bar for pooch that stops a download from filling the disk."""

    folder: Path
    most: int
    total: int = 0

    def update(self, _: int = 0) -> None:
        if sum(path.stat().st_size for path in self.folder.iterdir() if path.is_file()) > self.most:
            raise ModelError("the download is larger than expected")

    reset = close = update


def _unpack(path: Path, folder: Path) -> None:
    """Writes the model's plain files by their last name alone, so none can land elsewhere."""
    with tarfile.open(path) as bundle:
        for member in bundle:
            name = Path(member.name)
            if name.is_absolute() or ".." in name.parts or member.issym() or member.islnk():
                raise ModelError(f"the archive's {member.name!r} points outside its folder")
            source = bundle.extractfile(member) if member.isfile() else None
            if source is not None and "test_wavs" not in name.parts:
                with (folder / name.name).open("wb") as file:
                    shutil.copyfileobj(source, file)
                    file.flush()
                    os.fsync(file.fileno())
