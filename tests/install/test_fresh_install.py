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

from tests.manual import ROOT, example, run, running
from tests.serving import connect, control
from tests.support import CACHE, pad, speak, words
from wyoming_eveflow.models.keyword import NAME

pytestmark = pytest.mark.install

DATA_DIR = ".local/share/wyoming-eveflow"
TEST_CACHE = ".cache/wyoming-eveflow-tests"


def readme_commands():
    """The one that serves, and the one that tests."""
    lines = re.findall(r"^script/.*", (ROOT / "README.md").read_text("utf-8"), re.M)
    return [shlex.split(line, comments=True) for line in lines[:2]]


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
        ours = ("EVEFLOW_", "HF_HOME", "PYTEST", "PYTHON", "VIRTUAL_ENV", "XDG_")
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
    """First with the keyword model's download refused, then with it working."""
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
                if download == "working":
                    phrase = (await client.describe()).wake[0].models[0]
                    said = pad(speak(f"{phrase.phrase}."), 1, 1)
                    assert await client.detect(said) == [phrase.name]

            token = run(command[0], "token", cwd=cwd, env=env).strip()
            async with control(uri, token) as client:
                problem = client.status["wake"]["problem"]
            assert problem is None if download == "working" else "--wake-model" in problem
            server.process.terminate()
            assert server.process.wait(60) == 0
            assert "Traceback" not in server.log


@pytest.mark.parametrize(
    ("stranger", "builds_model"), [("3.11", False), ("3.14", True)], indirect=["stranger"]
)
async def test_the_readmes_first_command_serves(stranger, builds_model, downloads):
    if not builds_model:
        stranger.reuse_speech_model(DATA_DIR)
    await check_serves(stranger, readme_commands()[0], stranger.clone, downloads)
    assert run("git", "status", "--porcelain", cwd=stranger.clone) == ""


@pytest.mark.parametrize(
    ("stranger", "download"), [("3.11", "refusing"), ("3.14", "working")], indirect=["stranger"]
)
def test_the_readmes_test_command_passes(stranger, download, downloads):
    stranger.reuse_speech_model(TEST_CACHE)
    env = stranger.env | {"EVEFLOW_WAKE_MODEL_URL": downloads[download]}
    output = run(*readme_commands()[1], cwd=stranger.clone, env=env)

    assert len(re.findall(r"^=.* \d+ passed", output, re.M)) == 2
    for skipped in re.findall(r"^SKIPPED.*", output, re.M):
        assert download == "refusing"
        assert "keyword model" in skipped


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
