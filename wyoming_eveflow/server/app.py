"""Starting, serving and stopping."""

import asyncio
import ctypes
import logging
import os
import platform
import signal
import sys
from collections.abc import Coroutine
from contextlib import closing, suppress
from typing import Any

from ..errors import EveflowError
from ..options import Options
from ..runtime import Runtime
from ..storage import sole_use_of
from .client import Client
from .net.connection import Connection
from .net.limits import Limits
from .net.server_socket import Listener
from .services import Services

_LOGGER = logging.getLogger(__name__)

# A wake thread lets go of Python's lock at every numpy call, and waits this long to get it back
# from a thread that is compiling names. Python's default is 5 ms.
_SWITCH_SECONDS = 0.0005
_M_ARENA_MAX = -8


class Server:
    def __init__(self, options: Options, limits: Limits, listener: Listener) -> None:
        self.services = Services(options, limits)
        self._listener = listener
        self._clients: set[asyncio.Task[Any]] = set()

    async def run(self) -> None:
        """Serves until cancelled."""
        services = self.services
        with closing(services):
            await services.engines.load()
            services.engines.require_something_to_serve()
            server = await self._open_port()
            chores = [asyncio.create_task(chore) for chore in self._chores()]
            try:
                await asyncio.gather(asyncio.Event().wait(), *chores)
            finally:
                server.close()
                tasks = [*chores, *self._clients]
                for task in tasks:
                    task.cancel()
                await asyncio.gather(*tasks, return_exceptions=True)

    async def _open_port(self) -> asyncio.Server:
        limits = self.services.limits
        server = await asyncio.get_running_loop().create_server(
            lambda: Connection(self._serve_client, limits),
            sock=self._listener.listen(),
            backlog=limits.clients,
        )
        _LOGGER.info("Ready on %s", self._listener.uri)
        return server

    def _chores(self) -> list[Coroutine[Any, Any, None]]:
        chores = [self.services.engines.retry_missing_models()]
        address = self._listener.public_address
        if address and not self.services.options.no_zeroconf:
            from .net.discovery import announce

            chores.append(announce(*address, self.services.identity.server_id))
        return chores

    async def _serve_client(self, connection: Connection) -> None:
        with closing(connection):
            if len(self._clients) >= (limit := self.services.limits.clients):
                reason = f"The limit of {limit} clients at once is reached"
                connection.send_error(EveflowError(reason, "too-many-clients"))
                return
            self._clients.add(connection.task)
            connection.task.add_done_callback(self._clients.discard)
            await Client(connection, self.services).serve()


def _tune_process() -> None:
    sys.setswitchinterval(_SWITCH_SECONDS)
    if platform.libc_ver()[0] == "glibc":
        # With a heap for each thread, every thread keeps the most memory that it ever used.
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def serve(options: Options) -> None:
    Runtime(options.threads, options.provider)  # a missing provider won't come by retrying
    _tune_process()
    with sole_use_of(options.data_dir), closing(Listener(options.uri)) as listener:
        asyncio.run(_serve_until_signalled(options, listener))


async def _serve_until_signalled(options: Options, listener: Listener) -> None:
    server = Server(options, Limits(), listener)
    running = asyncio.create_task(server.run())
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, running.cancel)
    with suppress(asyncio.CancelledError):
        await running
    _LOGGER.info("Stopped")
    if server.services.engines.loading:
        # A download or build can't be interrupted, and the next start recovers from a cut one.
        listener.close()
        os._exit(0)
