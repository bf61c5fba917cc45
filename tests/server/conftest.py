"""Real servers in the tests' own process, so that Parakeet is loaded only once."""

import asyncio
import logging
import threading
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, field

import pytest

from harness.serving import NO_DOWNLOAD, connect, control, until
from wyoming_eveflow.asr.recognizer import Recognizer
from wyoming_eveflow.options import Options
from wyoming_eveflow.runtime import Cancelled
from wyoming_eveflow.server import engines
from wyoming_eveflow.server.app import Server
from wyoming_eveflow.server.net.limits import Limits
from wyoming_eveflow.server.net.server_socket import Listener
from wyoming_eveflow.server.parakeet_queue import Priority
from wyoming_eveflow.server.services import Services


class WatchedRecognizer(Recognizer):
    """The real one. It notes each segment's length and fate, and can be held at the start."""

    def __init__(self, recognizer):
        vars(self).update(vars(recognizer))
        self.begun, self.done, self.cancelled = [], [], []
        self.held = False

    def transcribe_segment(self, segment, hotwords, language, cancellation):
        samples = segment.samples
        self.begun.append(len(samples))
        try:
            while self.held:
                cancellation.check()
                threading.Event().wait(0.002)
            text = super().transcribe_segment(segment, hotwords, language, cancellation)
        except Cancelled:
            self.cancelled.append(len(samples))
            raise
        self.done.append(len(samples))
        return text


@dataclass
class RunningServer:
    uri: str
    services: Services
    task: asyncio.Task
    listener: Listener
    _clients: AsyncExitStack = field(default_factory=AsyncExitStack)

    @property
    def recognizer(self):
        return self.services.engines.recognizer

    async def connect(self, **socket_options):
        return await self._clients.enter_async_context(connect(self.uri, **socket_options))

    async def control(self):
        token = self.services.identity.token
        return await self._clients.enter_async_context(control(self.uri, token))

    def occupy_parakeet(self):
        """Keeps its thread busy until the returned event is set."""
        release = threading.Event()
        self._clients.callback(release.set)
        self.services.asr_queue.submit(lambda _: release.wait(), Priority.FINISHED)
        return release

    async def stop(self):
        await self._clients.aclose()
        self.task.cancel()
        with suppress(asyncio.CancelledError):
            await self.task
        self.listener.close()


@pytest.fixture
async def start(request, data_dir, monkeypatch, caplog):
    """Starts a server with the given options. No test may leave a traceback in its log."""
    caplog.set_level(logging.DEBUG, "wyoming_eveflow")
    for name, value in NO_DOWNLOAD.items():
        monkeypatch.setenv(name, value)
    servers = []

    async def start(limits=None, logged="Ready on", **fields):
        options = Options(**{"uri": "tcp://127.0.0.1:0", "data_dir": data_dir, **fields})
        if options.uses_parakeet and "asr_model" not in fields:
            recognizer = WatchedRecognizer(request.getfixturevalue("recognizer"))
            monkeypatch.setattr(engines, "load_recognizer", lambda *_: recognizer)
        listener = Listener(options.uri)
        server = Server(options, limits or Limits(), listener)
        task = asyncio.create_task(server.run())
        servers.append(RunningServer(listener.uri, server.services, task, listener))
        ready = f"{logged} {listener.uri}"
        before = caplog.text.count(ready)
        await until(lambda: caplog.text.count(ready) > before or task.done())
        assert not task.done(), task.exception()
        return servers[-1]

    yield start
    for server in servers:
        await server.stop()
    assert not [record for record in caplog.get_records("call") if record.exc_info]


@pytest.fixture
async def asr_server(start):
    return await start(only="asr")


@pytest.fixture
async def wake_server(start, wake_model):
    return await start(only="wake", wake_model=wake_model, wake=("computer", "alexa", "jarvis"))
