import hashlib
import io
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from wyoming_eveflow import checksums
from wyoming_eveflow.errors import ModelError
from wyoming_eveflow.loading import load_detector
from wyoming_eveflow.options import Options
from wyoming_eveflow.wake.direct import download
from wyoming_eveflow.wake.direct.download import NAME, Archive, KeywordFiles, fetch_keyword_model

FILES = [
    *(
        f"{part}-epoch-12-avg-2-chunk-16-left-64{kind}.onnx"
        for part in ("encoder", "decoder", "joiner")
        for kind in ("", ".int8")
    ),
    "tokens.txt",
    "bpe.model",
    "test_wavs/0.wav",
]


def bundle(names=FILES, prefix=f"{NAME}/", link=None):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:bz2") as archive:
        if link:
            member = tarfile.TarInfo(f"{prefix}link")
            member.type, member.linkname = tarfile.SYMTYPE, link
            archive.addfile(member)
        for name in names:
            member = tarfile.TarInfo(prefix + name)
            member.size = len(name)
            archive.addfile(member, io.BytesIO(name.encode()))
    return buffer.getvalue()


class Mirror(HTTPServer):
    body, status, cut_at, requests = b"", 200, None, 0

    def offer(self, body):
        self.body = body
        url = f"http://127.0.0.1:{self.server_port}/model.tar.bz2"
        return Archive(url, len(body), hashlib.sha256(body).hexdigest())


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        self.send_response(self.server.status)
        self.send_header("Content-Length", str(len(self.server.body)))
        self.end_headers()
        self.wfile.write(self.server.body[: self.server.cut_at])

    def log_message(self, *_):
        pass


@pytest.fixture
def mirror(monkeypatch):
    monkeypatch.delenv(download.URL_VARIABLE, raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Mirror(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def leftovers(folder):
    return [path for path in folder.rglob("*") if path.is_file() and path.suffix != ".lock"]


@pytest.mark.parametrize("prefix", [f"{NAME}/", f"./{NAME}/"])
def test_downloads_once_and_picks_the_right_kinds(mirror, tmp_path, prefix):
    archive = mirror.offer(bundle(prefix=prefix))
    folder = fetch_keyword_model(tmp_path, archive)
    assert fetch_keyword_model(tmp_path, archive) == folder
    assert mirror.requests == 1
    files = KeywordFiles.find(folder)
    assert files.tokens.read_text() == "tokens.txt"
    assert [".int8" in path.name for path in (files.encoder, files.decoder, files.joiner)] == [
        True,
        False,
        True,
    ]


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ({"cut_at": 100}, "Connection broken"),
        ({"body": bundle()[:-1] + b"!"}, "does not match"),
        ({"body": bundle() * 2}, "larger"),
        ({"status": 403}, "403"),
    ],
)
def test_a_failed_download_leaves_nothing_and_the_next_recovers(mirror, tmp_path, fault, reason):
    archive = mirror.offer(bundle())
    vars(mirror).update(fault)
    with pytest.raises(ModelError, match=f"{reason}.*--wake-model"):
        fetch_keyword_model(tmp_path, archive)
    assert leftovers(tmp_path) == []
    vars(mirror).update(body=bundle(), status=200, cut_at=None)
    assert KeywordFiles.find(fetch_keyword_model(tmp_path, archive)).sentencepiece


@pytest.mark.parametrize("escape", ["parent", "absolute", "link"])
def test_an_archive_cannot_write_outside_its_folder(mirror, tmp_path, escape):
    body = {
        "parent": bundle([*FILES, "../../../../escaped"]),
        "absolute": bundle(prefix=f"{tmp_path}/"),
        "link": bundle([*FILES, "link/escaped"], link=str(tmp_path)),
    }[escape]
    with pytest.raises(ModelError, match="points outside"):
        fetch_keyword_model(tmp_path / "data", mirror.offer(body))
    assert leftovers(tmp_path) == []


def test_an_archive_without_a_part_names_it(mirror, tmp_path):
    with pytest.raises(ModelError, match="has no joiner"):
        fetch_keyword_model(tmp_path, mirror.offer(bundle(FILES[:4] + FILES[6:])))


def test_a_full_disk_is_reported(mirror, tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(download.os, "fsync", full)
    with pytest.raises(ModelError, match="No space left"):
        fetch_keyword_model(tmp_path, mirror.offer(bundle()))
    assert leftovers(tmp_path) == []


def test_what_a_killed_run_left_is_not_used(mirror, tmp_path):
    for folder in (f"{NAME}.partial/unpacked", NAME):
        (tmp_path / "models" / folder).mkdir(parents=True)
        (tmp_path / "models" / folder / "tokens.txt").write_text("half")
    folder = fetch_keyword_model(tmp_path, mirror.offer(bundle()))
    assert (folder / "tokens.txt").read_text() == "tokens.txt"
    assert {path.parent for path in leftovers(tmp_path)} == {folder}


def test_another_address_is_still_verified(mirror, tmp_path, monkeypatch):
    pinned = mirror.offer(bundle())
    other = mirror.offer(bundle(prefix="./"))
    monkeypatch.setenv(download.URL_VARIABLE, other.url)
    with pytest.raises(ModelError, match="download"):
        fetch_keyword_model(tmp_path, pinned)
    monkeypatch.setenv(download.URL_VARIABLE, f"{other.url}#sha256={other.sha256}")
    assert fetch_keyword_model(tmp_path, pinned).is_dir()


@pytest.fixture
def downloaded(mirror, wake_model, tmp_path, monkeypatch):
    """The real model's folder, downloaded from the mirror."""
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w", dereference=True) as tar:
        tar.add(wake_model, NAME)
    archive = mirror.offer(packed.getvalue())
    monkeypatch.setenv(download.URL_VARIABLE, f"{archive.url}#sha256={archive.sha256}")
    return fetch_keyword_model(tmp_path)


@pytest.mark.parametrize("has_checksums", [True, False])
def test_a_damaged_download_is_fetched_again(mirror, downloaded, tmp_path, has_checksums):
    encoder = KeywordFiles.find(downloaded).encoder
    whole = encoder.read_bytes()
    if has_checksums:
        encoder.write_bytes(whole[:2_000_000] + bytes(8) + whole[2_000_008:])
    else:
        (downloaded / checksums.FILE_NAME).unlink()
        encoder.write_bytes(whole[:1000])
    _, failure = load_detector(Options(data_dir=tmp_path), None)
    assert failure is None
    assert mirror.requests == 2
    assert encoder.read_bytes() == whole


@pytest.mark.parametrize("has_checksums", [True, False])
def test_too_little_memory_is_not_taken_for_damage(
    mirror, downloaded, tmp_path, monkeypatch, has_checksums
):
    def fail(*_, **__):
        raise RuntimeError("Exception during initialization: std::bad_alloc")

    if not has_checksums:
        (downloaded / checksums.FILE_NAME).unlink()
    monkeypatch.setattr("wyoming_eveflow.runtime.Session", fail)
    with pytest.raises(ModelError, match="Too little memory for wake phrases"):
        load_detector(Options(data_dir=tmp_path), None)
    assert mirror.requests == 1
    assert KeywordFiles.find(downloaded)
