"""Setting up the speech model, and recovering when that goes wrong."""

import errno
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
from wyoming_eveflow.errors import ModelError
from wyoming_eveflow.parakeet.install import resources, sources, store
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
    return lambda: monkeypatch.setattr(store, "_BUILDER_VERSION", "next")


def frames(model):
    return model.encode(hiss(1), Cancellation())


def test_downloads_once_and_leaves_only_the_build(hub, load, folders, tmp_path):
    first = load()
    assert first.pieces == PIECES
    [build] = folders()
    assert {path.suffix for path in build.iterdir()} == {".onnx", ".data", ".txt"}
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
    monkeypatch.setattr(sources, "_REPORT_BYTES", 30_000)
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


def test_too_little_memory_in_a_container_says_what_to_do(checkpoint, load, tmp_path, monkeypatch):
    (limit := tmp_path / "memory.max").write_text("100000000\n")
    monkeypatch.setattr(resources, "_CONTAINER_LIMIT", limit)
    with pytest.raises(ModelError, match=r"Too little memory.* and 0\.0 GB is free.*--only wake"):
        load(checkpoint)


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


@pytest.mark.parametrize("file", ["encoder.data", "joint.onnx", "tokens.txt"])
def test_a_damaged_build_is_made_again(checkpoint, load, folders, file):
    expected = frames(load(checkpoint))
    (folders()[0] / file).write_bytes(b"")
    np.testing.assert_array_equal(frames(load(checkpoint)), expected)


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
