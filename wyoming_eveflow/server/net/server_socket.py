"""The listening socket."""

import ipaddress
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from ...errors import EveflowError

# Notices within about two minutes that a satellite has lost power. Accepted sockets inherit it.
_KEEPALIVE = {"TCP_KEEPIDLE": 60, "TCP_KEEPINTVL": 15, "TCP_KEEPCNT": 4}


class Listener:
    """A bound TCP or unix socket. Connections are refused until `listen`."""

    def __init__(self, uri: str) -> None:
        self.uri = uri
        self._path = Path(uri.removeprefix("unix://")) if uri.startswith("unix://") else None
        with self._explaining_failure():
            self._socket = _bind_unix(self._path) if self._path else _bind_tcp(uri)
        if not self._path:
            host, port = self._socket.getsockname()[:2]
            self.uri = f"tcp://[{host}]:{port}" if ":" in host else f"tcp://{host}:{port}"

    @property
    def public_address(self) -> tuple[str, int] | None:
        """None when no other machine can connect."""
        if self._path:
            return None
        host, port = self._socket.getsockname()[:2]
        return None if ipaddress.ip_address(host).is_loopback else (host, port)

    def listen(self) -> socket.socket:
        with self._explaining_failure():
            self._socket.listen()
        return self._socket

    def close(self) -> None:
        self._socket.close()
        if self._path:
            self._path.unlink(missing_ok=True)

    @contextmanager
    def _explaining_failure(self) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", None) or error
            raise EveflowError(
                f"Can't listen on {self.uri}: {reason}. Choose another address with --uri."
            ) from error


def _bind_tcp(uri: str) -> socket.socket:
    parts = urlsplit(uri)
    if parts.scheme != "tcp" or not parts.hostname or parts.port is None:
        raise ValueError("it must look like tcp://HOST:PORT or unix://PATH")
    # IPv4 first, for names like "localhost" that have both.
    family, kind, protocol, _, address = min(
        socket.getaddrinfo(parts.hostname, parts.port, type=socket.SOCK_STREAM)
    )
    listening = socket.socket(family, kind, protocol)
    listening.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    listening.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    for name, value in _KEEPALIVE.items():
        if hasattr(socket, name):  # macOS lacks one
            listening.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)
    if family == socket.AF_INET6:
        listening.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, 0)
    listening.bind(address)
    return listening


def _bind_unix(path: Path) -> socket.socket:
    if path.is_socket():
        with socket.socket(socket.AF_UNIX) as probe:
            if probe.connect_ex(str(path)):  # left behind by a server that was killed
                path.unlink()
    listening = socket.socket(socket.AF_UNIX)
    listening.bind(str(path))
    return listening
