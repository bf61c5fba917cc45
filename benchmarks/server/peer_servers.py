"""Home Assistant's official server and an outside client, each as PyPI has it."""

import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import soundfile

from benchmarks.report import stock_exports
from harness.paths import CACHE
from wyoming_eveflow.audio import SAMPLE_RATE

# In an environment of their own, because the official server needs an older sherpa-onnx.
PACKAGES = ("wyoming-faster-whisper[sherpa]==3.8.1", "wyoming-bench==2026.10.0")
PROGRAMS = CACHE / "peers" / "bin"


def install_peers():
    if not (PROGRAMS / "wyoming-bench").exists():
        subprocess.run([sys.executable, "-m", "venv", PROGRAMS.parent], check=True)
        subprocess.run([PROGRAMS / "pip", "install", "--quiet", *PACKAGES], check=True)


@contextmanager
def official_server(threads):
    """Its process and its address."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = probe.getsockname()
    uri = "tcp://{}:{}".format(*address)
    command = [
        *(PROGRAMS / "python", "-m", "wyoming_faster_whisper", "--uri", uri),
        *("--stt-library", "sherpa", "--data-dir", stock_exports(), "--model", "sherpa"),
        *("--cpu-threads", str(threads), "--language", "en", "--local-files-only"),
    ]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        try:
            while process.poll() is None:
                with suppress(ConnectionRefusedError), socket.create_connection(address):
                    break
                time.sleep(0.02)
            yield process, uri
        finally:
            process.terminate()


def run_outside_client(uris, clips):
    """Prints wyoming-bench's own report."""
    with tempfile.TemporaryDirectory() as corpus:
        for number, clip in enumerate(clips):
            soundfile.write(Path(corpus, f"{number}.wav"), clip.samples, SAMPLE_RATE)
            Path(corpus, f"{number}.txt").write_text(clip.text)
        command = [
            *(PROGRAMS / "wyoming-bench", "stt", "--corpus", corpus, "--rounds", "1"),
            *("--mode", "non_streaming", "--config", '{"language": "en"}'),
            *(uri.removeprefix("tcp://") for uri in uris),
        ]
        subprocess.run(command, check=True)
