"""A real server in a subprocess, and a small Wyoming client."""

import asyncio
import hmac
import io
import os
import re
import secrets
import subprocess
import sys
import time
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from wyoming.asr import Transcribe
from wyoming.audio import AudioChunk, AudioStart, AudioStop
from wyoming.error import Error
from wyoming.event import async_read_event, async_write_event, write_event
from wyoming.info import Describe, Info
from wyoming.ping import Ping
from wyoming.user_event import UserEvent
from wyoming.wake import Detect

from harness.mixing import pad
from harness.synthesis import speak
from wyoming_eveflow.audio import SAMPLE_RATE
from wyoming_eveflow.identity import load_identity

COMMAND = [sys.executable, "-m", "wyoming_eveflow"]
START_SECONDS = 1800  # the first start may download and build Parakeet
ANSWER_SECONDS = 180
NO_DOWNLOAD = {"EVEFLOW_WAKE_MODEL_URL": "http://127.0.0.1:1/none"}


def environment(**variables):
    """None of the developer's own options, and no way to download the keyword model."""
    clean = {name: value for name, value in os.environ.items() if not name.startswith("EVEFLOW_")}
    return {**clean, **NO_DOWNLOAD, **variables}


def run_command(*arguments, **variables):
    return subprocess.run(
        [*COMMAND, *map(str, arguments)],
        env=environment(**variables),
        capture_output=True,
        text=True,
        timeout=START_SECONDS,
    )


def peak_megabytes(process):
    """The most memory that a running process has held."""
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) * 1024 / 1e6


@dataclass
class ServerProcess:
    """A server that `serve` has started."""

    process: subprocess.Popen
    data_dir: Path
    log_path: Path
    uri: str = ""

    @property
    def log(self):
        return self.log_path.read_text()

    @property
    def token(self):
        return load_identity(self.data_dir).token

    @property
    def peak_megabytes(self):
        return peak_megabytes(self.process)

    def wait_for_log(self, pattern):
        deadline = time.monotonic() + START_SECONDS
        while not (match := re.search(pattern, self.log)):
            assert self.process.poll() is None, self.log
            assert time.monotonic() < deadline, self.log
            time.sleep(0.02)
        return match

    def connect(self):
        return connect(self.uri)

    def control(self):
        return control(self.uri, self.token)


@contextmanager
def serve(data_dir, *arguments, wait=True, **variables):
    """Starts a server on a free loopback port. Pass "--wake-model", folder for the wake half."""
    log_path = data_dir.with_name(f"{data_dir.name}-{secrets.token_hex(4)}.log")
    arguments = ("--uri", "tcp://127.0.0.1:0", "--data-dir", data_dir, *arguments)
    with log_path.open("w") as log:
        process = subprocess.Popen(
            [*COMMAND, *map(str, arguments)], env=environment(**variables), stderr=log
        )
    server = ServerProcess(process, data_dir, log_path)
    try:
        if wait:
            server.uri = server.wait_for_log(r"Ready on (.+)\n")[1]
        yield server
    finally:
        process.terminate()
        try:
            process.wait(60)
        finally:
            process.kill()


async def until(condition):
    deadline = time.monotonic() + ANSWER_SECONDS
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        await asyncio.sleep(0.002)


def pcm(samples):
    return np.clip(np.round(samples * 32768), -32768, 32767).astype("<i2").tobytes()


class Client:
    """One connection to a server."""

    def __init__(self, reader, writer):
        self.reader = reader
        self.writer = writer
        self.status = None  # on a control connection, the latest
        self.wakes = []

    async def send(self, *events):
        for event in events:
            await async_write_event(
                event.event() if hasattr(event, "event") else event, self.writer
            )

    async def send_audio(self, samples, live=False, chunk=None):
        """Live audio goes in 10 ms chunks at its own pace, as Home Assistant sends it."""
        chunk = chunk or (160 if live else 4096)
        started = time.monotonic()
        for start in range(0, len(samples), chunk):
            if live:
                await asyncio.sleep(started + (start + chunk) / SAMPLE_RATE - time.monotonic())
            await self.send(AudioChunk(SAMPLE_RATE, 2, 1, pcm(samples[start : start + chunk])))

    async def send_in_step(self, samples, step=1600):
        """Like live audio, since the server gets to catch up all the time, but with no waiting."""
        events = []
        for start in range(0, len(samples), step):
            self.writer.write(b"".join(audio_events(samples[start : start + step])))
            events += await self.sync()
        return events

    async def receive(self):
        """None when the server has closed the connection."""
        event = await asyncio.wait_for(async_read_event(self.reader), ANSWER_SECONDS)
        if event and event.data.get("name") == "eveflow.status":
            self.status = event.data["data"]
        elif event and event.data.get("name") == "eveflow.wake":
            self.wakes.append(event.data["data"])
        return event

    async def error(self):
        event = await self.receive()
        assert event.type == "error", event
        return Error.from_event(event)

    async def sync(self):
        """Everything that the server has to say about what was sent so far."""
        await self.send(Ping())
        events = []
        while (event := await self.receive()) and event.type != "pong":
            events.append(event)
        assert event, f"the server hung up after {events}"
        return events

    async def describe(self):
        await self.send(Describe())
        return Info.from_event(await self.receive())

    async def transcribe(self, samples, live=False, chunk=None, **request):
        await self.start_transcribing(**request)
        await self.send_audio(samples, live, chunk)
        return await self.transcript()

    async def start_transcribing(self, **request):
        await self.send(Transcribe(**request), AudioStart(SAMPLE_RATE, 2, 1))

    async def transcript(self):
        await self.send(AudioStop())
        return await self.text()

    async def text(self):
        event = await self.receive()
        assert event.type == "transcript", event
        return event.data["text"]

    async def start_detecting(self, names=None):
        await self.send(Detect(names), AudioStart(SAMPLE_RATE, 2, 1))

    async def detect(self, samples, names=None, live=False, chunk=None):
        """The names of the phrases that fire."""
        await self.start_detecting(names)
        await self.send_audio(samples, live, chunk)
        await self.send(AudioStop())
        return detected(await self.sync())

    async def call(self, name, **data):
        """Sends a control event, and gives the data of the reply or of the error."""
        await self.send(UserEvent(f"eveflow.{name}", data))
        while (event := await self.receive()).data.get("name") in (
            "eveflow.status",
            "eveflow.wake",
        ):
            pass
        return event.data.get("data", event.data)

    async def configure(self, phrases=(), hotwords=(), **layer):
        """A phrase or hotword is a text, or its fields."""
        layer["phrases"] = [
            {"name": p.replace(" ", "_"), "text": p} if isinstance(p, str) else p for p in phrases
        ]
        layer["hotwords"] = [{"text": h} if isinstance(h, str) else h for h in hotwords]
        return (await self.call("configure", id=1, layer=layer))["error"]

    async def wait_for_status(self, condition):
        while not condition(self.status):
            assert await self.receive()


def audio_events(samples, chunk=160):
    """Each chunk's bytes on the wire, so that a benchmark's client costs next to nothing."""
    for start in range(0, len(samples), chunk):
        wire = io.BytesIO()
        write_event(
            AudioChunk(SAMPLE_RATE, 2, 1, pcm(samples[start : start + chunk])).event(), wire
        )
        yield wire.getvalue()


def wake_phrase(text):
    """Someone saying it, with quiet around it."""
    return pad(speak(f"{text.capitalize()}."), 0.6, 1)


def detected(events):
    return [event.data["name"] for event in events if event.type == "detection"]


def proof(token, role, server_nonce, client_nonce):
    message = f"{role}:{server_nonce}:{client_nonce}".encode()
    return hmac.new(token.encode(), message, "sha256").hexdigest()


@asynccontextmanager
async def connect(uri, **socket_options):
    if uri.startswith("unix://"):
        reader, writer = await asyncio.open_unix_connection(uri.removeprefix("unix://"))
    else:
        host, port = uri.removeprefix("tcp://").rsplit(":", 1)
        reader, writer = await asyncio.open_connection(host, port, **socket_options)
    try:
        yield Client(reader, writer)
    finally:
        writer.close()
        with suppress(ConnectionError):
            await writer.wait_closed()


@asynccontextmanager
async def control(uri, token):
    """A connection that has proved the token."""
    async with connect(uri) as client:
        nonce = secrets.token_hex(16)
        nonces = (await client.call("hello", version=1, nonce=nonce, history=True))["nonce"], nonce
        ready = await client.call("auth", proof=proof(token, "client", *nonces))
        assert ready == {"proof": proof(token, "server", *nonces)}
        await client.receive()
        yield client
