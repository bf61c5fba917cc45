"""The real server and model, on data folders that are old, read-only or too large for memory."""

import json
import os
import shutil
from contextlib import contextmanager

import pytest

from harness.paths import CACHE
from harness.scoring import words
from harness.serving import COMMAND, control, environment, wake_phrase
from tests.manual import running
from wyoming_eveflow import checksums
from wyoming_eveflow.audio import read_file
from wyoming_eveflow.checksums import DamagedModel
from wyoming_eveflow.parakeet.install.installed import open_build
from wyoming_eveflow.parakeet.install.store import DEFAULT_MODEL
from wyoming_eveflow.parakeet.install.verification import CLIP, WORDS
from wyoming_eveflow.runtime import Runtime
from wyoming_eveflow.wake.direct.download import NAME

# As Eveflow 0.1.0 wrote them.
HOME = "models/parakeet/parakeet-tdt-0.6b-v3-38b3935e67"
BUILD = f"{HOME}/build-1-c37a6628b5-b213597d73"
TOKEN = {"version": 1, "server_id": "0123456789abcdef", "token": "00112233445566778899aabbccddeeff"}
PORCH = {"name": "porch", "text": "computer", "spellings": ["compooter"], "sensitivity": 0.6}
SETTINGS = {
    "version": 1,
    "layer": {
        "language": "en",
        "phrases": [
            {**PORCH, "language": None, "enabled": True},
            {**PORCH, "name": "off", "text": "jarvis", "language": "en-GB", "enabled": False},
        ],
        "hotwords": [{"text": "Siobhán", "notes": "sounds like: shiv awn"}, {"text": "ecobee"}],
        "hotword_strength": 1.2,
    },
}
LIKE_ANY_USER = ("setpriv", "--bounding-set", "-dac_override") if os.geteuid() == 0 else ()


@pytest.fixture
def old_folder(tmp_path, model, wake_model):
    """Laid out as by 0.1.0, with no checksums. The large files are links into the cache."""
    folder = tmp_path / "data"
    (folder / BUILD).mkdir(parents=True)
    for file in (CACHE / HOME).glob("build-*/*"):
        if file.name != checksums.FILE_NAME:
            (folder / BUILD / file.name).symlink_to(file)
    ignored = shutil.ignore_patterns(checksums.FILE_NAME)
    shutil.copytree(wake_model, folder / "models" / NAME, ignore=ignored)
    (folder / "token.json").write_text(json.dumps(TOKEN))
    (folder / "settings.json").write_text(json.dumps(SETTINGS))
    return folder


@contextmanager
def serving_offline(folder, *prefix):
    """With no way to download, and no weights to build from."""
    command = [*prefix, *COMMAND, "--uri=tcp://127.0.0.1:0", "--threads=2", f"--data-dir={folder}"]
    offline = environment(HF_HUB_OFFLINE="1", HF_HUB_CACHE=str(folder.with_name("no-hub")))
    with running(command, folder.parent, env=offline) as server:
        server.uri = server.wait_for_log(r"Ready on (.+)\n")[1]
        yield server


async def assert_both_halves_serve(server, phrase, name):
    async with server.connect() as client:
        assert await client.detect(wake_phrase(phrase)) == [name]
    async with server.connect() as client:
        assert words(await client.transcribe(read_file(CLIP))) == WORDS


async def test_a_folder_from_0_1_0_opens_whole_with_no_network(old_folder):
    with serving_offline(old_folder) as server:
        await assert_both_halves_serve(server, "computer", "porch")
        async with control(server.uri, TOKEN["token"]) as client:
            assert [phrase["name"] for phrase in client.status["wake"]["phrases"]] == ["porch"]
    assert "In use: 2 hotwords" in server.log
    assert "WARNING The speech model" not in server.log
    assert "ERROR" not in server.log
    assert [path.name for path in (old_folder / HOME).iterdir()] == [(old_folder / BUILD).name]
    assert checksums.check(old_folder / BUILD)
    assert json.loads((old_folder / "settings.json").read_text()) == SETTINGS
    assert json.loads((old_folder / "token.json").read_text()) == TOKEN


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("tokens.txt", lambda content: content[: content.rindex(b"\n", 0, 50_000)]),
        ("predictor.data", lambda content: bytes(len(content))),
        ("joint.data", lambda content: content[:99_999] + b"\x7f" + content[100_000:]),
        ("encoder.onnx", lambda content: content[:100_000]),
    ],
)
def test_damage_to_a_build_from_0_1_0_is_noticed(old_folder, name, damage):
    path = old_folder / BUILD / name
    content = path.read_bytes()
    path.unlink()
    path.write_bytes(damage(content))
    with pytest.raises(DamagedModel):
        open_build(DEFAULT_MODEL, path.parent, Runtime())


async def test_a_read_only_folder_with_only_its_models_serves(old_folder):
    for name in ("token.json", "settings.json"):
        (old_folder / name).unlink()
    folders = [old_folder, *(path for path in old_folder.rglob("*") if path.is_dir())]
    for folder in folders:
        folder.chmod(0o555)
    with serving_offline(old_folder, *LIKE_ANY_USER) as server:
        await assert_both_halves_serve(server, "hey eve", "hey_eve")
    for folder in folders:
        folder.chmod(0o755)
    assert "There is no token" in server.log
    assert not (old_folder / "token.json").exists()


@pytest.mark.parametrize("cap", ["--as=900000000", "--data=600000000"])
async def test_too_little_memory_is_named_and_wake_phrases_still_work(old_folder, cap):
    with serving_offline(old_folder, "prlimit", cap) as server:
        async with server.connect() as client:
            assert await client.detect(wake_phrase("computer")) == ["porch"]
    assert "Too little memory for speech to text" in server.log
    assert "damaged" not in server.log
    assert (old_folder / BUILD / "encoder.data").exists()
