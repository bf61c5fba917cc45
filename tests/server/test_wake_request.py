import asyncio
import time

import numpy as np
import pytest
import soxr
from wyoming.asr import Transcribe
from wyoming.audio import AudioChunk, AudioStop
from wyoming.info import Describe
from wyoming.wake import Detect

from harness.mixing import hiss, pad, silence
from harness.serving import detected, pcm, wake_phrase
from harness.synthesis import speak
from wyoming_eveflow.audio import SAMPLE_RATE
from wyoming_eveflow.server.net.limits import Limits
from wyoming_eveflow.wake.stream import WakeStream


@pytest.fixture
async def client(wake_server):
    return await wake_server.connect()


async def test_a_stream_keeps_listening_and_each_utterance_fires_once(client):
    audio = np.concatenate([wake_phrase(text) for text in ("computer", "jarvis", "computer")])
    assert await client.detect(audio) == ["computer", "jarvis", "computer"]


async def test_not_detected_comes_only_if_nothing_fired(client):
    for audio, answer in ((silence(1), "not-detected"), (wake_phrase("computer"), "detection")):
        await client.send(Detect(context={"room": 1}))
        await client.send_audio(audio)
        await client.send(AudioStop())
        [event] = await client.sync()
        assert (event.type, event.data["context"]) == (answer, {"room": 1})


async def test_only_the_named_phrases_fire(client):
    audio = np.concatenate([wake_phrase("computer"), wake_phrase("jarvis")])
    assert await client.detect(audio, ["jarvis"]) == ["jarvis"]


async def test_a_phrase_in_the_last_moment_is_detected(client):
    said = speak("Computer.")
    last_sound = np.flatnonzero(np.abs(said) > 0.01)[-1]
    assert await client.detect(pad(said[:last_sound], 0.6, 0)) == ["computer"]


async def test_the_pace_of_sending_changes_nothing(client):
    audio = wake_phrase("computer")
    answers = []
    for send in (client.send_in_step, lambda audio: client.send_audio(audio, chunk=len(audio))):
        await client.start_detecting()
        answers.append((await send(audio) or []) + await client.sync())
    assert answers[0] == answers[1]
    assert 600 < answers[0][0].data["timestamp"] <= 1000 * len(audio) / SAMPLE_RATE


async def test_a_live_stream_is_answered_unasked_on_its_own_clock(client):
    await client.start_detecting()
    await client.send(AudioChunk(SAMPLE_RATE, 2, 1, bytes(320), timestamp=50_000))
    sending = asyncio.create_task(client.send_audio(wake_phrase("computer"), live=True))
    detection = (await client.receive()).data
    sending.cancel()
    assert detection["name"] == "computer"
    assert 50_600 < detection["timestamp"] < 53_000


async def test_48_khz_stereo_wakes_it(client):
    stereo = soxr.resample(wake_phrase("computer"), SAMPLE_RATE, 48_000).repeat(2)
    await client.send(Detect(), AudioChunk(48_000, 2, 2, pcm(stereo)), AudioStop())
    assert detected(await client.sync()) == ["computer"]


async def test_it_hears_as_well_after_a_long_time_on_one_connection(client):
    await client.start_detecting()
    minute = hiss(60)
    for _ in range(2):
        await client.send_audio(minute, chunk=SAMPLE_RATE)
        await client.send_audio(wake_phrase("computer"))
        assert detected(await client.sync()) == ["computer"]


async def test_a_stalled_satellite_holds_nobody_up(wake_server, client):
    stalled, other = await wake_server.connect(), await wake_server.connect()
    stalled.writer.transport.pause_reading()
    await stalled.start_detecting()
    await stalled.send_audio(wake_phrase("alexa"))
    await stalled.send(*[Describe()] * 300)
    stalled.writer.write(b'{"type": "audio-chunk", "payload_length": 320}\n')
    answers = await asyncio.gather(
        client.detect(wake_phrase("computer")), other.detect(wake_phrase("jarvis"))
    )
    assert answers == [["computer"], ["jarvis"]]


async def test_an_unknown_name_is_logged_and_may_yet_arrive(wake_server, client, caplog):
    await client.start_detecting(["porch"])
    assert not await client.send_in_step(wake_phrase("computer"), SAMPLE_RATE)
    [line] = [line for line in caplog.messages if "porch" in line]
    assert "'computer', 'alexa', 'jarvis'" in line

    await (await wake_server.control()).configure([{"name": "porch", "text": "smart mirror"}])
    await client.send_audio(wake_phrase("smart mirror"))
    assert detected(await client.sync()) == ["porch"]


async def test_sherpas_engine_serves_too(start, wake_model):
    options = {"wake_model": wake_model, "wake_engine": "sherpa", "sensitivity": 1}
    server = await start(only="wake", wake=("computer",), **options)
    assert await (await server.connect()).detect(wake_phrase("computer")) == ["computer"]


async def test_a_half_that_is_not_served_says_so(start):
    for only, request in (("wake", Transcribe()), ("asr", Detect())):
        client = await (await start(only=only)).connect()
        await client.send(request, AudioStop())
        error = await client.error()
        assert (error.code, error.text) == ("not-served", f"This server runs with --only {only}")
        info = await client.describe()
        assert (len(info.wake), len(info.asr)) == (only == "wake", only == "asr")


@pytest.mark.parametrize("code", ["not-served", "internal"])
async def test_a_failing_stream_cannot_reconnect_in_a_loop(start, monkeypatch, caplog, code):
    monkeypatch.setattr(WakeStream, "feed", lambda *_: 1 / 0)
    only = "asr" if code == "not-served" else "wake"
    client = await (await start(Limits(wake_error_delay_seconds=0.3), only=only)).connect()
    began = time.monotonic()
    await client.start_detecting()
    await client.send_audio(silence(0.5))
    assert (await client.error()).code == code
    assert time.monotonic() - began >= 0.3
    assert ("ZeroDivisionError" in caplog.text) == (code == "internal")
    caplog.clear()
