"""The real wyoming-satellite, streaming whatever is said into its microphone."""

import shlex
import socket
import subprocess
import sys
from contextlib import contextmanager

from tests_ha.support import ROOT

PROGRAM = ROOT / ".venv-satellite/bin/python"
# At a real pace, it plays the file if there is one, and otherwise a faint hiss.
_MICROPHONE = """
import pathlib, random, struct, sys, time
said, audio, due = pathlib.Path(sys.argv[1]), b"", time.monotonic()
while True:
    if said.exists():
        audio = said.read_bytes()
        said.unlink()
    hiss = struct.pack("<1600h", *random.choices(range(-8, 9), k=1600))
    sys.stdout.buffer.write((audio[:3200] + hiss)[:3200])
    sys.stdout.flush()
    audio, due = audio[3200:], due + 0.1
    time.sleep(max(0, due - time.monotonic()))
"""


class SatelliteProcess:
    def __init__(self, folder):
        self._folder = folder
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.address = {"host": "127.0.0.1", "port": probe.getsockname()[1]}

    def say(self, audio):
        (self._folder / "next").write_bytes(audio)
        (self._folder / "next").rename(self._folder / "said")

    def is_up(self):
        return "Connected to services" in self._read("satellite.log")

    def has_given_up(self):
        return "No wake-word-detection provider" in self._read("errors")

    @property
    def starts(self):
        """How often Home Assistant has connected and told it to stream."""
        return self._read("satellite.log").count("Streaming audio") - len(self.transcripts)

    @property
    def transcripts(self):
        """What Home Assistant has told it that it heard."""
        return self._read("transcripts").splitlines()

    def _read(self, name):
        path = self._folder / name
        return path.read_text() if path.exists() else ""


@contextmanager
def running_satellite(folder):
    """A satellite with no wake word of its own."""
    satellite = SatelliteProcess(folder)
    options = {
        "--name": "Kitchen",
        "--uri": "tcp://{host}:{port}".format(**satellite.address),
        "--mic-command": shlex.join([sys.executable, "-c", _MICROPHONE, str(folder / "said")]),
        "--transcript-command": "sh -c '(cat; echo) >> transcripts'",
        "--error-command": "tee -a errors",
    }
    command = [PROGRAM, "-m", "wyoming_satellite", "--no-zeroconf"]
    command += [word for option in options.items() for word in option]
    with (
        (folder / "satellite.log").open("w") as log,
        subprocess.Popen(command, cwd=folder, stderr=log) as process,
    ):
        try:
            yield satellite
        finally:
            process.kill()
