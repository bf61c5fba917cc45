"""Runs what the manual tells users to run."""

import re
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import psutil

from harness.mixing import pad
from harness.serving import ServerProcess
from harness.synthesis import VOICES, speak

ROOT = Path(__file__).parent.parent


def example(containing, page="docs/guide/install.md"):
    """The first block of code on the page that holds the text."""
    blocks = re.findall(r"^```\w*\n(.*?)^```", (ROOT / page).read_text("utf-8"), re.M | re.S)
    return next(block for block in blocks if containing in block).replace("\\\n", " ")


def said_by_each_voice(phrase):
    """Piper swallows some short phrases, and these tests aren't about how well one is heard."""
    return np.concatenate([pad(speak(f"{phrase.capitalize()}.", voice), 1, 2) for voice in VOICES])


def run(*command, **options):
    """The output of a command that has to succeed."""
    done = subprocess.run(command, capture_output=True, text=True, timeout=3600, **options)
    assert done.returncode == 0, f"{command}\n{done.stdout[-20000:]}\n{done.stderr[-20000:]}"
    return done.stdout


@contextmanager
def running(command, folder, **options):
    """Starts a program with its log in the folder. At the end, kills it and its children."""
    log_path = folder / "log"
    with log_path.open("w") as log:
        process = subprocess.Popen(command, stdout=log, stderr=log, **options)
    try:
        yield ServerProcess(process, folder, log_path)
    finally:
        if process.poll() is None:
            children = psutil.Process(process.pid).children(recursive=True)
            for member in (process, *children):
                with suppress(psutil.NoSuchProcess):
                    member.kill()
        process.wait()
        print(log_path.read_text()[-20000:])
