"""What is announced, and when. Nothing is sent: tests must stay off the network."""

import asyncio
from contextlib import closing

import pytest

from harness.serving import until
from wyoming_eveflow.server.net import discovery
from wyoming_eveflow.server.net.server_socket import Listener


@pytest.mark.parametrize(("host", "public"), [("127.0.0.1", 0), ("localhost", 0), ("0.0.0.0", 1)])
def test_only_an_address_beyond_loopback_is_announced(host, public):
    with closing(Listener(f"tcp://{host}:0")) as listener:
        assert bool(listener.public_address) == public


async def test_the_announcement_waits_for_the_network_and_follows_its_address(monkeypatch, caplog):
    announced = {}
    address = None

    class Responder:
        def __init__(self, interfaces):
            self.interfaces = interfaces

        async def __aenter__(self):
            return self

        async def __aexit__(self, *_):
            announced.clear()

        async def async_register_service(self, service, **_):
            announced[service.parsed_addresses()[0]] = service
            return asyncio.sleep(0)

    def route(_):
        if address is None:
            raise OSError("Network is unreachable")
        return address

    monkeypatch.setattr(discovery, "AsyncZeroconf", Responder)
    monkeypatch.setattr(discovery, "_reachable_address", route)
    monkeypatch.setattr(discovery, "_RECHECK_SECONDS", 0.001)
    announcing = asyncio.create_task(discovery.announce("0.0.0.0", 10300, "abc"))
    await asyncio.sleep(0.02)
    for address in ("192.0.2.1", "192.0.2.2"):
        await until(lambda address=address: list(announced) == [address])
    service = announced[address]
    assert (service.type, service.port) == ("_wyoming._tcp.local.", 10300)
    assert service.decoded_properties == {"eveflow": "1", "id": "abc"}
    assert caplog.text.count("Can't announce") == 1
    announcing.cancel()
    await until(lambda: not announced)
