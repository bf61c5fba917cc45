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
from ..memory import reporting_shortage
from ..options import Options
from ..runtime import Runtime
from ..storage import require_writable, sole_use_of
from .client import Client
from .net.connection import Connection
from .net.limits import Limits
from .net.server_socket import Listener
from .services import Services

_LOGGER = logging.getLogger(__name__)

# A wake thread lets go of Python's lock at every numpy call, and waits this long to get it back
# from a thread that is compiling names. Python's default is 5 ms.
_SWITCH_SECONDS = 0.0005
_M_ARENA_MAX = -8  # from glibc's malloc.h
# Built models load within this. A longer start is a download, which clients needn't wait for.
_USUAL_START_SECONDS = 10


class Server:
    """Loads the models, and serves each client that connects."""

    def __init__(self, options: Options, limits: Limits, listener: Listener) -> None:
        self.services = Services(options, limits)
        self._listener = listener
        self._clients: set[asyncio.Task[Any]] = set()

    async def run(self) -> None:
        """Serves until cancelled."""
        services, limits = self.services, self.services.limits
        # Early clients wait in the kernel's queue, since one that is refused may not try again.
        listening = self._listener.listen()
        loading = asyncio.create_task(self._load_models())
        tasks = [loading]
        server = None
        try:
            if not (await asyncio.wait([loading], timeout=_USUAL_START_SECONDS))[0]:
                _LOGGER.info("Listening on %s while the models are prepared", self._listener.uri)
            server = await asyncio.get_running_loop().create_server(
                lambda: Connection(self._serve_client, limits, services.log),
                sock=listening,
                backlog=limits.clients,
            )
            await loading
            # Its imports take memory, so it comes before the promise of "Ready".
            tasks += map(asyncio.create_task, self._background_work())
            _LOGGER.info("Ready on %s", self._listener.uri)
            await asyncio.gather(asyncio.Event().wait(), *tasks)
        finally:
            if server:
                server.close()
            tasks += self._clients
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
            services.close()

    async def _load_models(self) -> None:
        engines = self.services.engines
        await engines.load()
        engines.require_something_to_serve()
        if engines.recognizer is None and not engines.wake_available:
            require_writable(self.services.options.data_dir)  # or no model can ever arrive

    def _background_work(self) -> list[Coroutine[Any, Any, None]]:
        background = [self.services.engines.retry_missing_models()]
        address = self._listener.public_address
        if address and not self.services.options.no_zeroconf:
            from .net.discovery import announce

            background.append(announce(*address, self.services.identity.server_id))
        return background

    async def _serve_client(self, connection: Connection) -> None:
        self._clients.add(connection.task)
        connection.task.add_done_callback(self._clients.discard)
        try:
            self.services.clients.take(connection)
            await Client(connection, self.services).serve()
        except EveflowError as error:
            connection.send_error(error)
        except Exception:
            self.services.log.exception("traceback", f"Lost the connection to {connection.peer}")
        finally:
            self.services.clients.release(connection)
            connection.close()


def _tune_process() -> None:
    sys.setswitchinterval(_SWITCH_SECONDS)
    if platform.libc_ver()[0] == "glibc":
        # With a heap for each thread, every thread keeps the most memory that it ever used.
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def serve(options: Options) -> None:
    Runtime(options.threads, options.provider)  # a missing provider won't come by retrying
    _tune_process()
    with (
        reporting_shortage("the server"),
        sole_use_of(options.data_dir),
        closing(Listener(options.uri)) as listener,
    ):
        asyncio.run(_serve_until_signalled(options, listener))


async def _serve_until_signalled(options: Options, listener: Listener) -> None:
    server = Server(options, Limits(), listener)
    running = asyncio.create_task(server.run())
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, running.cancel)
    with suppress(asyncio.CancelledError):
        await running
    _LOGGER.info("Stopped")
    # Python would wait for every thread, and a download or a long list of names can't be
    # interrupted. Files are replaced whole, and the next start recovers from a cut download.
    listener.close()
    logging.shutdown()
    os._exit(0)
