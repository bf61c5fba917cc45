"""The image, built by buildah from a copy of addon/ alone, and run in a network of its own."""

import ctypes
import json
import os
import re
import shlex
import shutil
import ssl
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest
import yaml

from harness.paths import CACHE
from harness.scoring import words
from harness.serving import connect, control
from harness.synthesis import speak
from tests.addon.supervisor import ADDON, CONFIG, TOKEN, mock_supervisor
from tests.manual import example, run, running, said_by_each_voice

pytestmark = pytest.mark.image

URI = "tcp://127.0.0.1:10300"
HOSTNAME = "local-eveflow"
CLONE_NEWNET = 0x40000000


class Image:
    def __init__(self, folder):
        store = ("--root", folder / "store", "--runroot", folder / "run", "--storage-driver", "vfs")
        self.buildah = ("buildah", *store)
        context = shutil.copytree(ADDON, folder / "context")
        self._make_base(
            re.search(r"^FROM debian:(\w+)", (context / "Dockerfile").read_text(), re.M)[1]
        )
        run(
            *self.buildah,
            *("bud", "--isolation", "chroot", "--format", "docker", "--pull-never"),
            *("--from", "localhost/base", "--tag", "localhost/eveflow", context),
        )
        self.config = json.loads(run(*self.buildah, "inspect", "localhost/eveflow"))["Docker"][
            "config"
        ]
        self.container = run(*self.buildah, "from", "--pull-never", "localhost/eveflow").strip()

    def _make_base(self, suite):
        """Debian's image is a debootstrap too. Making it here needs no container registry."""
        root = CACHE / f"debian-{suite}"
        if not root.exists():
            partial = root.with_suffix(".partial")
            shutil.rmtree(partial, ignore_errors=True)
            run("unshare", "--mount", "debootstrap", "--variant=minbase", suite, partial)
            shutil.rmtree(partial / "var/cache/apt")
            shutil.rmtree(partial / "dev")
            partial.rename(root)
        base = run(*self.buildah, "from", "scratch").strip()
        run(*self.buildah, "copy", base, root, "/")
        # pip has to trust what this machine trusts, in case it is behind a proxy.
        run(*self.buildah, "copy", base, ssl.get_default_verify_paths().cafile, "/host.crt")
        path = "PATH=/usr/sbin:/usr/bin:/sbin:/bin"
        run(*self.buildah, "config", "--env", "PIP_CERT=/host.crt", "--env", path, base)
        run(*self.buildah, "commit", "--rm", base, "localhost/base")

    def command(self, *arguments, volumes=None, **variables):
        return [
            *(*self.buildah, "run", "--isolation", "chroot", "--no-hosts", "--hostname", HOSTNAME),
            *(f"--volume={outside}:{inside}" for inside, outside in (volumes or {}).items()),
            *(f"--env={name}={value}" for name, value in variables.items()),
            "--env=EVEFLOW_WAKE_MODEL_URL=http://127.0.0.1:1/none",
            *("--", self.container, *arguments),
        ]

    def is_healthy(self):
        _, *check = self.config["Healthcheck"]["Test"]
        return subprocess.run(self.command(*check), capture_output=True).returncode == 0

    @contextmanager
    def serving(self, folder, *arguments, **options):
        command = self.command(*self.config["Entrypoint"], *arguments, **options)
        with running(command, folder) as server:
            server.wait_for_log("Ready on")
            yield server
            children = psutil.Process(server.process.pid).children(recursive=True)
            next(child for child in children if child.name() == "python").terminate()
            assert server.process.wait(60) == 0
            assert "Traceback" not in server.log


@pytest.fixture(scope="module")
def image():
    with tempfile.TemporaryDirectory() as folder:
        yield Image(Path(folder))


@pytest.fixture
def data(model):
    """A data folder with the speech model already built."""
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(CACHE / "models/parakeet", Path(folder, "models/parakeet"))
        yield Path(folder)


@pytest.fixture(scope="module")
def speech():
    return said_by_each_voice("hey eve"), speak("Turn on the kitchen light.")


@pytest.fixture
def private_network(image, data, speech):
    """Moves this thread, and all that it starts, to a network with nothing but loopback."""
    libc = ctypes.CDLL(None)
    outside = os.open("/proc/thread-self/ns/net", os.O_RDONLY)
    assert libc.unshare(CLONE_NEWNET) == 0
    try:
        run("ip", "link", "set", "lo", "up")
        yield
    finally:
        assert libc.setns(outside, CLONE_NEWNET) == 0
        os.close(outside)


def backed_up(folder):
    """The files in a backup: the Supervisor matches each path, and skips a folder whole."""
    for path in folder.iterdir():
        if not any(path.match(pattern) for pattern in CONFIG["backup_exclude"]):
            yield from backed_up(path) if path.is_dir() else [path]


async def test_under_the_supervisor(
    image, data, config_dir, wake_model, speech, tmp_path, private_network
):
    options = CONFIG["options"] | {"wake_model": "/share/model", "debug": True}
    (data / "options.json").write_text(json.dumps(options))
    hosts = tmp_path / "hosts"
    hosts.write_text("127.0.0.1 localhost supervisor\n")
    volumes = {"/data": data, "/homeassistant": config_dir, "/share/model": wake_model}
    volumes["/etc/hosts"] = hosts
    assert not image.is_healthy()

    with mock_supervisor(("127.0.0.1", 80)) as supervisor:
        supervisor.outages += [502]  # Home Assistant is still starting
        with image.serving(tmp_path, volumes=volumes, SUPERVISOR_TOKEN=TOKEN) as server:
            discoveries = dict(supervisor.discoveries.get(timeout=120) for _ in range(2))
            token = discoveries["eveflow"].pop("token")
            address = {"uri": f"tcp://{HOSTNAME}:10300"}
            assert discoveries == {"wyoming": address, "eveflow": address}
            assert image.is_healthy()
            async with control(URI, token) as client:
                assert client.status["server_version"] == CONFIG["version"]
            async with connect(URI) as client:
                info = await client.describe()
                assert [program.name for program in info.asr + info.wake] == ["eveflow"] * 2
                assert set(await client.detect(speech[0])) == {"hey_eve"}
                assert words(await client.transcribe(speech[1])) == "turn on the kitchen light"

    assert token not in server.log
    assert "Restart Home Assistant" in supervisor.notifications[0]["message"]
    manifest = json.loads((config_dir / "custom_components/eveflow/manifest.json").read_bytes())
    assert manifest["domain"] == "eveflow"
    kept = list(backed_up(data))
    assert data / "token.json" in kept
    assert sum(path.stat().st_size for path in kept) < 100_000


async def test_with_the_manuals_compose_file(image, data, speech, tmp_path, private_network):
    service = yaml.safe_load(example("services:"))["services"]["eveflow"]
    settings = {"volumes": {service["volumes"][0].split(":")[1]: data}, **service["environment"]}
    host_port, port = service["ports"][0].split(":")
    assert host_port != "10300"
    read_token = shlex.split(example("compose exec").partition("compose exec eveflow")[2])

    with image.serving(tmp_path, *service["command"], **settings):
        assert image.is_healthy()
        token = run(*image.command(*read_token, **settings)).strip()
        async with control(f"tcp://127.0.0.1:{port}", token) as client:
            assert client.status["asr"]["available"]
        async with connect(f"tcp://127.0.0.1:{port}") as client:
            assert words(await client.transcribe(speech[1])) == "turn on the kitchen light"
