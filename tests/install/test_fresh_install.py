"""A stranger's install of the last commit: elsewhere, with an empty home and no test data.

Only downloads are shared with this machine: packages, the hub's cache, and the built speech model
where a test isn't about building it.
"""

import hashlib
import os
import re
import shlex
import shutil
import sys
import tarfile
import tempfile
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import platformdirs
import pytest
from huggingface_hub.constants import HF_HUB_CACHE

from harness.paths import CACHE
from harness.scoring import words
from harness.serving import connect, control
from harness.synthesis import speak
from tests.manual import ROOT, example, run, running, said_by_each_voice
from wyoming_eveflow.wake.direct.download import NAME

pytestmark = pytest.mark.install

DATA_DIR = ".local/share/wyoming-eveflow"
TEST_CACHE = ".cache/wyoming-eveflow-tests"


def readme_commands():
    """The one that serves, and the one that tests."""
    readme = (ROOT / "README.md").read_text("utf-8")
    lines = (re.search(rf"^script/{name}\b.*", readme, re.M)[0] for name in ("run", "test"))
    return [shlex.split(line, comments=True) for line in lines]


class Stranger:
    def __init__(self, folder, version):
        self.folder = folder
        self.home = folder / "home"
        self.home.mkdir()
        self.clone = folder / "clone"
        run("git", "clone", "--quiet", ROOT, self.clone)

        python314 = run(ROOT / "script/python3.14").strip()
        (folder / "bin").mkdir()
        (folder / "bin/python3.14").symlink_to(Path(python314).resolve())
        self.python = python314 if version == "3.14" else shutil.which(f"python{version}")
        assert self.python, f"this test needs python{version} on PATH"
        ours = ("EVEFLOW_", "HF_HOME", "ORT_", "PYTEST", "PYTHON", "VIRTUAL_ENV", "XDG_")
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
        self.env |= {
            "HOME": str(self.home),
            "PATH": f"{folder / 'bin'}{os.pathsep}{os.environ['PATH']}",
            "PYTHON": self.python,
            "HF_HUB_CACHE": HF_HUB_CACHE,
            "PIP_CACHE_DIR": platformdirs.user_cache_dir("pip"),
            "UV_CACHE_DIR": platformdirs.user_cache_dir("uv"),
        }

    def reuse_speech_model(self, folder):
        shutil.copytree(CACHE / "models/parakeet", self.home / folder / "models/parakeet")

    def pip_install(self, source):
        """Gives the command. The clone is gone afterwards, so that nothing can lean on it."""
        venv = self.folder / "opt"
        run(self.python, "-m", "venv", venv, env=self.env)
        pip = (venv / "bin/pip", "install", "--no-compile", "--constraint", "constraints.txt")
        run(*pip, source, env=self.env, cwd=self.clone)
        shutil.rmtree(self.clone)
        return venv / "bin/wyoming-eveflow"


@pytest.fixture
def stranger(request, model):
    with tempfile.TemporaryDirectory() as folder:
        yield Stranger(Path(folder), request.param)


@pytest.fixture(scope="module")
def downloads(wake_model):
    """A loopback server's addresses for the keyword model: one that works, one that is refused."""
    with tempfile.TemporaryDirectory() as folder:
        archive = Path(folder, f"{NAME}.tar.bz2")
        with tarfile.open(archive, "w:bz2") as bundle:
            bundle.add(wake_model, NAME)
        digest = hashlib.sha256(archive.read_bytes()).hexdigest()
        handler = partial(SimpleHTTPRequestHandler, directory=folder)
        with HTTPServer(("127.0.0.1", 0), handler) as server:
            threading.Thread(target=server.serve_forever).start()
            site = f"http://127.0.0.1:{server.server_port}"
            yield {"working": f"{site}/{archive.name}#sha256={digest}", "refusing": f"{site}/gone"}
            server.shutdown()


async def check_serves(stranger, command, cwd, downloads):
    """It wakes and transcribes with the keyword model's download refused, and with it working."""
    for download in ("refusing", "working"):
        env = stranger.env | {
            "EVEFLOW_URI": "tcp://127.0.0.1:0",
            "EVEFLOW_WAKE_MODEL_URL": downloads[download],
        }
        with running(command, stranger.folder, cwd=cwd, env=env) as server:
            uri = server.wait_for_log(r"Ready on (.+)\n")[1]
            async with connect(uri) as client:
                text = await client.transcribe(speak("Turn on the kitchen light."))
                assert words(text) == "turn on the kitchen light"
                phrase = (await client.describe()).wake[0].models[0]
                assert set(await client.detect(said_by_each_voice(phrase.phrase))) == {phrase.name}

            async with control(uri, run(command[0], "token", cwd=cwd, env=env).strip()) as client:
                assert client.status["asr"]["available"]
            server.process.terminate()
            assert server.process.wait(60) == 0
            assert ("--wake-model" in server.log) == (download == "refusing")
            assert "Traceback" not in server.log
    # onnxruntime's telemetry would keep a device id there.
    assert not list(stranger.home.rglob("Microsoft"))


def check_tests_pass(stranger, command, downloads):
    """All of them with the download refused, then those that skipped with it working."""

    def run_tests(download, *chosen):
        env = stranger.env | {
            "EVEFLOW_WAKE_MODEL_URL": downloads[download],
            "PYTEST_ADDOPTS": "--color=no --no-fold-skipped --tb=short --show-capture=stdout",
        }
        output = run(*command, *chosen, cwd=stranger.clone, env=env)
        passes = re.findall(r"^=.* \d+ passed", output, re.M)
        return len(passes), re.findall(r"^SKIPPED ([^\s\[]+)(.*)", output, re.M)

    suites_passed, skipped = run_tests("refusing")
    assert suites_passed == 2
    assert all("keyword model" in reason for _, reason in skipped), skipped
    for suite in ("tests/", "tests_ha/"):
        if tests := dict.fromkeys(test for test, _ in skipped if test.startswith(suite)):
            assert run_tests("working", *tests) == (1, [])


@pytest.mark.parametrize("stranger", ["3.11"], indirect=True)
async def test_the_readmes_first_command_builds_the_model_and_serves(stranger, downloads):
    await check_serves(stranger, readme_commands()[0], stranger.clone, downloads)
    data = stranger.home / DATA_DIR
    assert sum(path.stat().st_size for path in data.rglob("*")) < 0.8e9


@pytest.mark.parametrize("stranger", ["3.14"], indirect=True)
async def test_both_of_the_readmes_commands_work(stranger, downloads):
    serve, test = readme_commands()
    stranger.reuse_speech_model(DATA_DIR)
    await check_serves(stranger, serve, stranger.clone, downloads)
    stranger.reuse_speech_model(TEST_CACHE)
    check_tests_pass(stranger, test, downloads)
    assert run(".venv/bin/python", "--version", cwd=stranger.clone).startswith("Python 3.14")
    assert run("git", "status", "--porcelain", cwd=stranger.clone) == ""


@pytest.mark.parametrize("stranger", ["3.14"], indirect=True)
async def test_a_wheel_serves(stranger, downloads):
    stranger.reuse_speech_model(DATA_DIR)
    run(sys.executable, "-m", "hatchling", "build", "--target", "wheel", cwd=stranger.clone)
    command = stranger.pip_install(*stranger.clone.glob("dist/*.whl"))
    await check_serves(stranger, [command], stranger.home, downloads)


@pytest.mark.parametrize("stranger", ["3.11"], indirect=True)
async def test_a_git_address_serves_and_suits_the_manuals_systemd_unit(stranger, downloads):
    stranger.reuse_speech_model(DATA_DIR)
    command = stranger.pip_install(f"git+{stranger.clone.as_uri()}")
    unit = stranger.folder / "eveflow.service"
    unit.write_text(example("[Service]").replace("/opt/eveflow", str(command.parents[1])))
    run("systemd-analyze", "verify", "--recursive-errors=no", unit)
    await check_serves(stranger, [command], stranger.home, downloads)
