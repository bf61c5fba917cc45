"""Announces the server by zeroconf, so that Home Assistant finds it."""

import asyncio
import ipaddress
import logging
import socket

from zeroconf import Error as ZeroconfError
from zeroconf.asyncio import AsyncServiceInfo, AsyncZeroconf

_LOGGER = logging.getLogger(__name__)

_SERVICE = "_wyoming._tcp.local."
_MDNS = ("224.0.0.251", 5353)
_RECHECK_SECONDS = 60


async def announce(host: str, port: int, server_id: str) -> None:
    """Runs until cancelled. The network may come up late, and its address may change."""
    warned = False
    while True:
        try:
            await _announce_until_moved(host, port, server_id)
        except (OSError, RuntimeError, ZeroconfError) as error:
            if not warned:
                _LOGGER.warning("Can't announce the server by zeroconf yet: %r", error)
            warned = True
            await asyncio.sleep(_RECHECK_SECONDS)


async def _announce_until_moved(host: str, port: int, server_id: str) -> None:
    address = _reachable_address(host)
    # Unique on the network, and the same after the data folder is wiped.
    name = f"eveflow-{address.replace('.', '-').replace(':', '-')}-{port}"
    service = AsyncServiceInfo(
        _SERVICE,
        f"{name}.{_SERVICE}",
        port=port,
        properties={"eveflow": "1", "id": server_id},
        server=f"{name}.local.",
        parsed_addresses=[address],
    )
    async with AsyncZeroconf(interfaces=[address]) as zeroconf:
        # The name is ours alone, and a cached record of our last run must not block it.
        await (await zeroconf.async_register_service(service, cooperating_responders=True))
        _LOGGER.info("Announced by zeroconf at %s", address)
        while True:
            await asyncio.sleep(_RECHECK_SECONDS)
            if _reachable_address(host) != address:
                return


def _reachable_address(host: str) -> str:
    if not ipaddress.ip_address(host).is_unspecified:
        return host
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        probe.connect(_MDNS)  # sends nothing: it only picks a route
        address: str = probe.getsockname()[0]
    return address
