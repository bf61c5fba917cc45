"""Fetches the models while there is still a network."""

from pathlib import Path
from tempfile import TemporaryDirectory

from tests_ha.support import Server, speak

if __name__ == "__main__":
    for voice in (0, 1):
        speak("Hello.", voice)
    with TemporaryDirectory() as folder, Server(Path(folder), "--only", "asr"):
        pass
