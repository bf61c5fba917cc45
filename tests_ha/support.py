"""The real server and Piper's speech. Both run in the server's own Python environment."""

import asyncio
import atexit
import json
import os
import re
import shutil
import subprocess
import threading
import time
import wave
from functools import cache
from pathlib import Path

ROOT = Path(__file__).parents[1]
SERVER_PYTHON = os.environ.get("EVEFLOW_SERVER_PYTHON") or ROOT / ".venv/bin/python"
BYTES_A_SECOND = 32_000
START_SECONDS = 1800  # The first start may download and build Parakeet.
WAIT_SECONDS = 120

# None of the developer's own options, and no way to download the keyword model.
_NO_DOWNLOAD = {"EVEFLOW_WAKE_MODEL_URL": "http://127.0.0.1:1/none"}
_ENVIRONMENT = {k: v for k, v in os.environ.items() if not k.startswith("EVEFLOW_")} | _NO_DOWNLOAD
_HARNESS_LOCK = threading.Lock()


@cache
def _harness():
    """A process that evaluates each line that it is sent, so that it starts only once."""
    code = (
        "import sys; from harness.paths import *; from harness.synthesis import *\n"
        "for line in sys.stdin: print(eval(line), flush=True)"
    )
    process = subprocess.Popen(
        [SERVER_PYTHON, "-c", code],
        cwd=ROOT,
        env=os.environ | _NO_DOWNLOAD,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )
    atexit.register(process.communicate)
    return process


@cache
def _ask_harness(expression):
    with _HARNESS_LOCK:
        print(expression, file=_harness().stdin, flush=True)
        answer = _harness().stdout.readline().strip()
    assert answer, f"the harness failed on {expression}"
    return answer


def models_folder():
    """Where the server's tests keep their models, so that these are built only once."""
    folder = Path(_ask_harness("CACHE")) / "models"
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def keyword_model():
    """The arguments for the keyword model that is given, or that the server's tests fetched."""
    fetched = (file.parent for file in models_folder().glob("*kws*/tokens.txt"))
    folder = os.environ.get("EVEFLOW_WAKE_MODEL") or next(fetched, None)
    return ("--wake-model", folder) if folder else ()


def only_wake():
    """The arguments for a server that only wakes, by whichever model there is."""
    return "--only", "wake", *(keyword_model() or ("--wake-engine", "parakeet"))


def speak(text, voice=0):
    """16 kHz, 16-bit mono speech."""
    with wave.open(_ask_harness(f"speech_file({text!r}, VOICES[{voice}])")) as file:
        return file.readframes(file.getnframes())


def silence(seconds):
    return bytes(2 * round(seconds * BYTES_A_SECOND / 2))


async def until(condition):
    """Wait for a function or coroutine function to give something true, and return that."""
    deadline = time.monotonic() + WAIT_SECONDS
    while True:
        result = condition()
        if asyncio.iscoroutine(result):
            result = await result
        if result:
            return result
        assert time.monotonic() < deadline, "waited in vain"
        await asyncio.sleep(0.05)


class Server:
    """A server process. It comes back on the same port when started again."""

    def __init__(self, folder, *arguments, host="127.0.0.1", has_models=True):
        self.host, self.port, self.arguments = host, 0, arguments
        self.data_dir = folder / "data"
        self._log = folder / "server.log"
        self._has_models = has_models
        self._process = None

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        if not self.data_dir.exists():
            self.data_dir.mkdir(parents=True)
            if self._has_models:
                (self.data_dir / "models").symlink_to(models_folder())
        options = ["--uri", f"tcp://{self.host}:{self.port}", "--data-dir", self.data_dir]
        options += ["--threads", "1"]
        with self._log.open("w") as log:
            self._process = subprocess.Popen(
                [SERVER_PYTHON, "-m", "wyoming_eveflow", *options, *self.arguments],
                env=_ENVIRONMENT,
                stderr=log,
            )
        deadline = time.monotonic() + START_SECONDS
        while not (ready := re.search(r"Ready on .*:(\d+)\n", self.log)):
            assert self._process.poll() is None, self.log
            assert time.monotonic() < deadline, self.log
            time.sleep(0.02)
        self.port = int(ready[1])

    def stop(self):
        self._process.terminate()
        try:
            self._process.wait(WAIT_SECONDS)
        finally:
            self._process.kill()

    def wipe(self):
        shutil.rmtree(self.data_dir)

    def print_token(self):
        """The token, the way a user gets it."""
        command = SERVER_PYTHON, "-m", "wyoming_eveflow", "token", "--data-dir", self.data_dir
        return subprocess.check_output(command, cwd=ROOT, env=_ENVIRONMENT, text=True).strip()

    @property
    def log(self):
        return self._log.read_text()

    @property
    def server_id(self):
        return self._stored("token.json")["server_id"]

    @property
    def token(self):
        return self._stored("token.json")["token"]

    @property
    def login(self):
        return {"host": self.host, "port": self.port, "token": self.token}

    @property
    def layer(self):
        """The server's stored copy of Home Assistant's settings."""
        return self._stored("settings.json").get("layer", {})

    @property
    def phrases(self):
        return {phrase["name"]: phrase for phrase in self.layer.get("phrases", ())}

    @property
    def hotwords(self):
        return [hotword["text"] for hotword in self.layer.get("hotwords", ())]

    def _stored(self, name):
        path = self.data_dir / name
        return json.loads(path.read_text()) if path.exists() else {}
