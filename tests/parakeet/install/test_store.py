"""Setting up the speech model, and recovering when that goes wrong."""

import errno
import mmap
import os
import resource
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from huggingface_hub import constants, hf_api, hf_hub_download

from harness.mixing import hiss
from tests.parakeet.install.tiny import PIECES, hub_serving, write_checkpoint
from wyoming_eveflow import checksums, memory
from wyoming_eveflow.errors import ModelError
from wyoming_eveflow.parakeet.builder.fingerprint import fingerprint
from wyoming_eveflow.parakeet.built_model import BUILD_VERSION
from wyoming_eveflow.parakeet.install import origins, store
from wyoming_eveflow.parakeet.install.store import load_parakeet
from wyoming_eveflow.runtime import Cancellation, Runtime

NAME = "someone/tiny"


@pytest.fixture
def checkpoint(tmp_path):
    return write_checkpoint(tmp_path / "checkpoint")


@pytest.fixture
def hub(checkpoint, tmp_path, monkeypatch):
    with hub_serving(checkpoint) as hub:
        template = hub.url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", hub.url)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub-cache"))
        # Or the library asks the hub about its users, and keeps the answer in the home folder.
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        monkeypatch.setattr(hf_api.api, "endpoint", hub.url)
        monkeypatch.setattr("time.sleep", lambda _: None)  # between the library's retries
        yield hub


@pytest.fixture
def load(tmp_path):
    def load(name=NAME, **options):
        return load_parakeet(str(name), tmp_path / "data", Runtime(), **options)

    return load


@pytest.fixture
def folders(tmp_path):
    """Builds, finished or not."""
    return lambda: [
        path
        for path in tmp_path.glob("data/models/parakeet/*/*")
        if path.is_dir() and path.name != "download"
    ]


@pytest.fixture
def change_builder(monkeypatch):
    return lambda: monkeypatch.setattr(store, "BUILD_VERSION", BUILD_VERSION + 1)


def frames(model):
    return model.encode(hiss(1), Cancellation())


def test_downloads_once_and_leaves_only_the_build(hub, load, folders, tmp_path):
    first = load()
    assert first.pieces == PIECES
    [build] = folders()
    assert {path.suffix for path in build.iterdir()} == {".onnx", ".data", ".txt", ".json"}
    assert not (tmp_path / "hub-cache").exists()
    assert not list(tmp_path.rglob("*-model.safetensors"))
    hub.requests.clear()
    np.testing.assert_array_equal(frames(load()), frames(first))
    assert hub.requests == []


def test_weights_in_the_hubs_cache_are_used_and_kept(hub, load):
    cached = Path(hf_hub_download(NAME, "model.safetensors"))
    hub.requests.clear()
    load()
    assert cached.exists()
    assert not [path for _, path in hub.requests if path.endswith(".safetensors")]


@pytest.mark.parametrize(
    ("damage", "message"),
    [(lambda body: body[:-9] + bytes(9), "is corrupt"), (lambda body: b"", "Can't download")],
)
def test_a_bad_download_is_not_used_and_the_next_start_recovers(
    hub, load, folders, damage, message
):
    hub.damage = damage
    with pytest.raises(ModelError, match=message):
        load()
    assert folders() == []
    hub.damage = bytes
    assert load().pieces == PIECES


def test_a_cut_download_resumes_at_the_next_start_and_shows_progress(
    hub, load, monkeypatch, caplog
):
    monkeypatch.setattr(constants, "DOWNLOAD_CHUNK_SIZE", 10_000)
    monkeypatch.setattr(origins, "_REPORT_BYTES", 30_000)
    caplog.set_level("INFO")
    hub.damage = lambda body: body[: 50_000 * (hub.starts == [0])]
    with pytest.raises(ModelError, match="Can't download"):
        load()
    hub.damage, hub.starts = bytes, []
    assert load().pieces == PIECES
    assert hub.starts == [50_000]
    assert caplog.text.count("Downloading the speech model") >= 3


def test_a_disk_that_fills_is_reported_and_the_next_start_recovers(checkpoint, load, folders):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, limits[1]))
    try:
        with pytest.raises(ModelError, match=f"Can't set up.*Errno {errno.EFBIG}"):
            load(checkpoint)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert folders() == []
    assert load(checkpoint).pieces == PIECES


def test_too_little_disk_is_found_before_downloading(hub, load, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=50_000))
    with pytest.raises(ModelError, match="Too little disk space"):
        load()
    assert not [path for method, path in hub.requests if method == "GET" and "resolve" in path]


def test_too_little_memory_is_found_before_downloading(hub, load, monkeypatch):
    monkeypatch.setattr(memory, "available_memory", lambda: 30_000_000)
    with pytest.raises(ModelError, match=r"Too little memory.* and 30 MB is free.*--only wake"):
        load()
    assert hub.starts == []


@pytest.mark.parametrize("has_checksums", [True, False])
@pytest.mark.parametrize("failure", [MemoryError(), RuntimeError("std::bad_alloc")])
def test_a_failed_allocation_is_not_taken_for_damage(
    hub, load, folders, monkeypatch, caplog, has_checksums, failure
):
    def fail(*_, **__):
        raise failure

    load()
    if not has_checksums:
        (folders()[0] / checksums.FILE_NAME).unlink()
    hub.requests.clear()
    with monkeypatch.context() as patch:
        patch.setattr("wyoming_eveflow.runtime.Session", fail)
        with pytest.raises(ModelError, match="Too little memory"):
            load()
    assert load().pieces == PIECES
    assert hub.requests == []
    assert "damaged" not in caplog.text


@pytest.mark.parametrize(
    "during", ["parakeet.builder.build_joint", "parakeet.install.store._publish"]
)
def test_a_kill_during_the_build_leaves_nothing_that_is_used(
    checkpoint, load, folders, tmp_path, during
):
    program = f"""
import os, pathlib, wyoming_eveflow.parakeet.builder
from wyoming_eveflow.parakeet.install.store import Runtime, load_parakeet
wyoming_eveflow.{during} = lambda *_: os.kill(os.getpid(), 9)
load_parakeet({str(checkpoint)!r}, pathlib.Path({str(tmp_path / "data")!r}), Runtime())
"""
    assert subprocess.run([sys.executable, "-c", program]).returncode == -signal.SIGKILL
    assert [path.name for path in folders()] == ["partial"]
    assert load(checkpoint).pieces == PIECES
    assert [path.name[:5] for path in folders()] == ["build"]


DAMAGE = {
    "emptied": lambda path: path.write_bytes(b""),
    "cut": lambda path: path.write_bytes(path.read_bytes()[:-4]),
    "zeroed": lambda path: path.write_bytes(bytes(path.stat().st_size)),
    "one-bit": lambda path: path.write_bytes(bytes([(b := path.read_bytes())[0] ^ 1]) + b[1:]),
    "deleted": Path.unlink,
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("file", ["encoder.data", "predictor.onnx", "tokens.txt"])
def test_a_damaged_build_is_made_again(checkpoint, load, folders, caplog, file, damage):
    load(checkpoint)
    path = folders()[0] / file
    whole = path.read_bytes()
    DAMAGE[damage](path)
    load(checkpoint)
    assert path.read_bytes() == whole
    assert caplog.text.count("is damaged") == 1


@pytest.mark.parametrize("damage", DAMAGE)
def test_damaged_checksums_cost_no_download(hub, load, folders, damage):
    load()
    DAMAGE[damage](folders()[0] / checksums.FILE_NAME)
    hub.requests.clear()
    load()
    assert hub.requests == []
    assert checksums.check(folders()[0])


@pytest.mark.parametrize("page_size", [4096, 16384])
def test_the_graphs_change_only_with_the_build_version(
    checkpoint, load, folders, monkeypatch, page_size
):
    """If this fails, raise BUILD_VERSION and add a line. Every user then downloads 2.5 GB."""
    digest, energy = {1: ("41493ef1286efa9f", 20788.45)}[BUILD_VERSION]
    monkeypatch.setattr(mmap, "PAGESIZE", page_size)
    load(checkpoint)
    built = fingerprint(folders()[0])
    assert (built.digest, built.energy) == (digest, pytest.approx(energy, rel=1e-4))


def test_what_root_builds_belongs_to_the_owner_of_the_folder(checkpoint, load, tmp_path):
    owner = 1234 if os.geteuid() == 0 else os.geteuid()
    os.chown(tmp_path, owner, -1)
    load(checkpoint)
    assert {path.stat().st_uid for path in tmp_path.glob("data/**/*")} == {owner}


def test_new_weights_in_a_folder_are_built(checkpoint, load, folders):
    before = frames(load(checkpoint))
    write_checkpoint(checkpoint, seed=1)
    assert not np.array_equal(frames(load(checkpoint)), before)
    assert len(folders()) == 1


def test_the_old_build_serves_until_a_changed_builders_is_ready(hub, load, folders, change_builder):
    expected = frames(load())
    [old] = folders()
    change_builder()
    release = threading.Event()
    hub.damage = lambda body: release.wait(60) and body
    others = set(threading.enumerate())
    model = load(rebuild_in_background=True)
    np.testing.assert_array_equal(frames(model), expected)
    assert old.is_dir()
    release.set()
    for thread in set(threading.enumerate()) - others:
        if "_rebuild" in thread.name:
            thread.join()
    [new] = folders()
    assert new != old
    np.testing.assert_array_equal(frames(model), expected)


def test_an_upgrade_with_no_network_serves_the_old_build(
    hub, load, folders, change_builder, caplog
):
    expected, before = frames(load()), folders()
    change_builder()
    hub.status = 503
    np.testing.assert_array_equal(frames(load()), expected)
    assert folders() == before
    assert "Keeping the old build" in caplog.text


@pytest.mark.parametrize("name", ["", "./missing", "/no/such/folder", "parakeet", "a/b/c"])
def test_a_name_that_is_neither_folder_nor_hub_id(hub, load, name):
    with pytest.raises(ModelError, match="neither a folder nor a hub id"):
        load(name)


def test_a_checkpoint_of_another_architecture(checkpoint, load):
    (checkpoint / "config.json").write_text('{"model_type": "whisper"}')
    with pytest.raises(ModelError, match="isn't a Parakeet TDT model"):
        load(checkpoint)
