"""The client against peers that our own server would never be."""

import asyncio
from contextlib import asynccontextmanager, suppress

import pytest
from wyoming.error import Error
from wyoming.event import Event, async_read_event, async_write_event
from wyoming.user_event import UserEvent

from custom_components.eveflow import client as client_module
from custom_components.eveflow.client import Client, ClientError, RejectedError

INFO = Event("info", {"wake": [{"name": "eveflow"}]})
TOKEN = "0123456789abcdef"


def challenge(version=1):
    data = {"version": version, "server_id": "1", "nonce": "ab"}
    return UserEvent("eveflow.challenge", data).event()


@asynccontextmanager
async def peer(*answers):
    """Answers each event with the next of these. Gives its port, and the events that it got."""
    received, done = [], asyncio.Event()

    async def serve(reader, writer):
        remaining = iter(answers)
        with suppress(ConnectionError):
            while event := await async_read_event(reader):
                received.append(event)
                if isinstance(answer := next(remaining, b""), bytes):
                    writer.write(answer)
                else:
                    await async_write_event(answer, writer)
        writer.close()
        done.set()

    async with await asyncio.start_server(serve, "127.0.0.1", 0) as listener:
        yield listener.sockets[0].getsockname()[1], received
        await done.wait()


@pytest.mark.parametrize(
    ("answers", "key"),
    [
        ([Event("info", {"asr": [{"name": "faster-whisper"}]})], "not_eveflow"),
        ([b"[1, 2]\n"], "not_eveflow"),
        ([b"HTTP/1.1 400 Bad Request\r\n\r\n"], "cannot_connect"),
        ([INFO, challenge(version=2)], "unsupported_version"),
        ([INFO, Error("too old", "unsupported-version").event()], "unsupported_version"),
        ([INFO, challenge(), UserEvent("eveflow.ready", {"proof": "00"}).event()], "invalid_auth"),
    ],
)
async def test_a_wrong_peer_is_named_and_learns_nothing(answers, key):
    async with peer(*answers) as (port, received):
        with pytest.raises(ClientError) as raised:
            await Client("127.0.0.1", port, TOKEN).connect()

    assert raised.value.key == key
    assert len(received) == len(answers)
    assert TOKEN not in repr(received)


async def test_a_silent_peer_is_given_up(monkeypatch):
    monkeypatch.setattr(client_module, "HANDSHAKE_TIMEOUT", 1)
    async with peer() as (port, _):
        with pytest.raises(ClientError, match="no answer"):
            await Client("127.0.0.1", port, TOKEN).connect()


async def test_a_server_that_falls_silent_counts_as_lost(server, monkeypatch):
    monkeypatch.setattr(client_module, "SILENCE_TIMEOUT", 0.1)
    client = Client(**server.login)
    await client.connect()

    with pytest.raises(ClientError, match="no answer"):
        await client.listen(print, print)
    with pytest.raises(ClientError, match="not connected"):
        await client.check({"text": "hey eve"})


async def test_settings_over_the_size_limit_are_never_sent(server):
    with pytest.raises(RejectedError, match="larger than"):
        await Client(**server.login).configure({"hotwords": [{"text": "ü" * (8 << 20)}]})


async def test_pings_keep_a_quiet_connection_open(server, monkeypatch):
    monkeypatch.setattr(client_module, "PING_INTERVAL", 0.1)
    monkeypatch.setattr(client_module, "SILENCE_TIMEOUT", 2)
    client = Client(**server.login)
    await client.connect()

    with pytest.raises(TimeoutError):
        await asyncio.wait_for(client.listen(print, print), 2.2)
