"""Past a limit a client is told which, and the others carry on."""

import asyncio
import socket

import pytest
from wyoming.audio import AudioStop
from wyoming.event import Event
from wyoming.ping import Ping

from harness.mixing import pad, silence
from harness.scoring import words
from harness.serving import until
from harness.synthesis import speak
from wyoming_eveflow.server.net.connection import Connection
from wyoming_eveflow.server.net.limits import Limits

DEEP = b"[" * 900 + b"]" * 900
CHUNK = b'{"type": "audio-chunk", "data": {"rate": %s, "width": 2, "channels": 1}}\n'


@pytest.mark.parametrize(
    ("sent", "code", "named"),
    [
        (b'{"type": "a", "payload_length": 1000000000000}\n', "event-too-large", "33554432 bytes"),
        (b'{"type": "a", "data_length": 1048577}\n', "event-too-large", "1048576 bytes"),
        (b"x" * 3_000_000, "event-too-large", "header"),
        (b"GET / HTTP/1.1\r\n\r\n", "malformed-event", "Wyoming client"),
        (b"\xff\xfe\n", "malformed-event", "JSON object"),
        (b"[" * 500_000 + b"\n", "malformed-event", "JSON object"),
        (b'{"type": 5}\n', "malformed-event", "type"),
        (b'{"type": "a", "data_length": -1}\n', "malformed-event", "data_length"),
        (b'{"type": "a", "data_length": 2}\n[]', "malformed-event", "data"),
        (b'{"type": "detect", "data": {"names": "alexa"}}\n', "malformed-event", "names"),
        (b'{"type": "detect", "data": {"context": %s}}\n' % DEEP, "malformed-event", "32 levels"),
        (CHUNK % b"0", "bad-audio", "rate"),
        (CHUNK % b'"16000"', "bad-audio", "rate"),
    ],
    ids=lambda value: repr(value)[:30],
)
async def test_a_bad_event_gets_one_error_and_one_log_line(start, caplog, sent, code, named):
    server = await start(only="wake")
    client, other = await server.connect(), await server.connect()
    await client.start_detecting()
    await client.sync()
    caplog.clear()
    client.writer.write(sent)
    error = await client.error()
    assert error.code == code
    assert named in error.text
    assert await client.receive() is None
    assert caplog.messages == [f"127.0.0.1: {error.text}"]
    assert await other.sync() == []


async def test_unknown_events_are_ignored(start):
    client = await (await start(only="wake")).connect()
    await client.send(Event("synthesize", {"text": "hello"}, bytes(300_000)), Ping("still here"))
    assert (await client.receive()).data == {"text": "still here"}


async def test_too_long_an_utterance_is_refused_before_it_ends(start):
    client = await (await start(Limits(utterance_seconds=2), only="asr")).connect()
    await client.start_transcribing()
    await client.send_audio(silence(5))
    error = await client.error()
    assert (error.code, "limit of 2 s" in error.text) == ("utterance-too-long", True)
    await client.send(AudioStop())
    assert await client.transcribe(silence(1)) == ""


async def test_a_full_queue_holds_a_fast_client_back_and_drops_nothing(start):
    server = await start(Limits(queued_audio_seconds=0.1), only="asr")
    client, queue = await server.connect(), server.services.asr_queue
    speech = speak("Stop the music.")
    sentence = pad(speech, 0, 15)  # too long for a command, so each is queued on its own
    release = server.occupy_parakeet()
    await client.start_transcribing()
    for _ in range(3):
        await client.send_audio(sentence)
    await until(lambda: queue.samples)
    await asyncio.sleep(0.3)
    assert queue.samples < 2 * len(speech)
    release.set()
    assert words(await client.transcript()) == " ".join(["stop the music"] * 3)


@pytest.mark.parametrize(
    ("limit", "sent", "named"),
    [
        ("idle_seconds", b"", "idle"),
        ("idle_transcription_seconds", b'{"type": "transcribe"}\n', "idle"),
        ("half_sent_seconds", b'{"type": "pi', "middle of an event"),
        ("half_sent_seconds", b'{"type": "ping", "payload_length": 9}\nabc', "middle of an event"),
    ],
)
async def test_a_silent_client_is_told_and_disconnected(start, limit, sent, named):
    client = await (await start(Limits(**{limit: 0.05}), only="asr")).connect()
    client.writer.write(sent)
    error = await client.error()
    assert error.code == "timeout"
    assert "0.05 s" in error.text
    assert named in error.text
    assert await client.receive() is None


async def test_pings_do_not_keep_a_transcription_open(start):
    client = await (await start(Limits(idle_transcription_seconds=0.1), only="asr")).connect()
    await client.start_transcribing()
    async with asyncio.timeout(60):
        while True:
            await client.send(Ping())
            if (answer := await client.receive()).type != "pong":
                break
    assert answer.data["code"] == "timeout"


async def test_a_client_that_never_reads_is_disconnected(start, caplog):
    server = await start(Limits(unread_reply_bytes=1000), only="wake")
    deaf = await server.connect()
    deaf.writer.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    deaf.writer.transport.pause_reading()
    with pytest.raises(ConnectionError):
        await deaf.send(*[Ping("x" * 500_000)] * 200)
    assert "doesn't read its replies" in caplog.text
    assert await (await server.connect()).sync() == []


async def test_a_flood_of_events_is_held_back_rather_than_stored(start, monkeypatch):
    buffered, receive = [], Connection.buffer_updated

    def watched(connection, count):
        receive(connection, count)
        buffered.append(connection.buffered_bytes)

    monkeypatch.setattr(Connection, "buffer_updated", watched)
    server = await start(only="wake")
    flooder, other = await server.connect(), await server.connect()
    flooder.writer.write(b'{"type": "ping"}\n' * 500_000)
    for _ in range(20):
        assert await other.sync() == []
    flooder.writer.transport.abort()
    assert 100_000 < max(buffered) < 400_000
