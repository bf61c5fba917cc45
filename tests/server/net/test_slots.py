"""No client keeps a scarce place without working, or keeps the others out."""

import time
from collections import Counter
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from wyoming.asr import Transcribe
from wyoming.audio import AudioStop
from wyoming.wake import Detect

from harness.mixing import silence
from harness.scoring import words
from harness.serving import wake_phrase
from harness.synthesis import speak
from wyoming_eveflow.errors import EveflowError
from wyoming_eveflow.server.net import slots
from wyoming_eveflow.server.net.limits import Limits
from wyoming_eveflow.server.net.slots import Activity, Slots


@pytest.fixture
def lasting_credit(monkeypatch):
    """Audio counts as work for longer than any stall of the machine."""
    monkeypatch.setattr(slots, "_CREDIT_PER_AUDIO_SECOND", 10_000)
    monkeypatch.setattr(slots, "_MOST_CREDIT_SECONDS", 1000)


async def hold(server, request, count):
    clients = [await server.connect() for _ in range(count)]
    for client in clients:
        await client.send(request)
        await client.sync()
    return clients


async def test_requests_with_no_audio_make_room_for_a_command(asr_server):
    holders = await hold(asr_server, Transcribe(), Limits.transcriptions)
    text = await (await asr_server.connect()).transcribe(speak("Stop the music."))
    assert words(text) == "stop the music"
    assert (await holders[0].error()).code == "busy"
    assert await holders[0].receive() is None
    assert await holders[1].sync() == []


async def test_idle_clients_keep_out_neither_control_nor_a_satellite(wake_server):
    first_control = await wake_server.control()
    for _ in range(Limits.clients + 10):
        await (await wake_server.connect()).send(Detect())
    for _ in range(Limits.clients + 10):
        await wake_server.connect()
    assert await (await wake_server.control()).configure(["computer"]) is None
    assert await (await wake_server.connect()).detect(wake_phrase("computer")) == ["computer"]
    await first_control.sync()


async def test_a_working_client_yields_only_to_an_address_with_less(start, lasting_credit):
    server = await start(Limits(transcriptions=2), only="asr")
    first, second = await hold(server, Transcribe(), 2)
    for client in (first, second):
        await client.send_in_step(silence(0.1))
    third = await server.connect()
    await third.send(Transcribe(), AudioStop())
    error = await third.error()
    assert (error.code, "limit of 2 transcriptions" in error.text) == ("busy", True)

    elsewhere = await server.connect(local_addr=("127.0.0.2", 0))
    assert await elsewhere.transcribe(silence(0.1)) == await first.transcript() == ""
    assert (await second.error()).code == "busy"


async def test_a_client_is_refused_when_nobody_can_make_room(start):
    server = await start(Limits(clients=1), only="wake")
    await server.control()
    error = await (await server.connect()).error()
    assert (error.code, "limit of 1 clients" in error.text) == ("too-many-clients", True)


@pytest.mark.parametrize(("seconds", "working"), [(0.01, True), (0.001, False)])
def test_a_microphone_is_work_and_a_trickle_is_not(monkeypatch, seconds, working):
    now = 0.0
    monkeypatch.setattr(time, "monotonic", lambda: now)
    activity = Activity()
    for _ in range(300):
        activity.add_audio(seconds)
        now += 0.01
    assert (activity.working_until > now) == working


class Holder:
    def __init__(self, peer, working, trusted):
        self.peer, self.working, self.lost = peer, working, False
        self.activity = Activity()
        self.activity.trusted = trusted
        self.activity.working_until += 1000 if working else -1

    def disconnect(self, _):
        self.lost = True


@given(st.lists(st.tuples(st.sampled_from("abc"), st.booleans(), st.booleans()), max_size=30))
def test_the_limit_holds_and_nobody_is_refused_while_another_idles_or_hogs(arrivals):
    places, holders = Slots(4, "places"), []
    for arrival in arrivals:
        newcomer = Holder(*arrival)
        with suppress(EveflowError):
            places.take(newcomer)
            holders.append(newcomer)
        assert not any(holder.lost and holder.activity.trusted for holder in holders)
        holders = [holder for holder in holders if not holder.lost]
        assert len(places) == len(holders) <= 4
        if newcomer not in holders:
            shares = Counter(holder.peer for holder in holders)
            for holder in holders:
                fair = shares[holder.peer] <= shares[newcomer.peer] + 1
                assert holder.activity.trusted or (holder.working and fair)
