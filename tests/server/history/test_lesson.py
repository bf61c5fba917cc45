import base64

import numpy as np
import pytest
import soxr
from wyoming.audio import AudioStop

from harness.mixing import pad
from harness.serving import detected, pcm, until, wake_phrase
from harness.synthesis import speak
from wyoming_eveflow.server.net.limits import Limits

TEXT = "Turn on the kitchen light."
PATIENT = Limits(teaching_lease_seconds=600, teaching_seconds=600)


@pytest.fixture(scope="module")
def command():
    return pad(speak(TEXT), 0.3, 0.5)


@pytest.fixture
async def server(start, wake_model):
    return await start(PATIENT, wake_model=wake_model, wake=("computer", "alexa"))


async def test_while_a_phrase_is_taught_nothing_wakes_and_nothing_is_written(
    server, watch, command
):
    watcher, satellite = await watch(server), await server.connect()
    await watcher.ask("teach", phrase="computer")
    texts = ("computer", "the weather was fine all week", "computer", "computer", "alexa")
    assert await satellite.detect(np.concatenate([*map(wake_phrase, texts)])) == []
    assert await satellite.transcribe(command) == ""
    await watcher.until(lambda: len(watcher.lesson["tries"]) == 3)
    assert [(t["kind"], t["has_audio"]) for t in watcher.lesson["tries"]] == [("wake", True)] * 3
    assert watcher.lesson["ignored"] == 1
    assert (await watcher.ask_lesson("propose"))["refusal"]["code"] == "already-right"
    assert await watcher.listed() == watcher.client.wakes == []

    taught = watcher.lesson["tries"][0]["id"]
    await watcher.ask_lesson("stop")
    assert (await watcher.ask("audio", item=taught))["refusal"]["code"] == "item-gone"
    assert await satellite.detect(wake_phrase("computer")) == ["computer"]


async def test_a_try_that_two_satellites_hear_counts_once(server, watch):
    watcher = await watch(server)
    await watcher.ask("teach", phrase="computer")
    lesson = server.services.teaching.lesson
    near, far = (lesson.coach.judge(wake_phrase("computer")) for _ in range(2))
    far.score -= 1
    lesson.add(far, "hall", 10)
    lesson.add(near, "kitchen", 10.1)
    assert lesson.tries == [near]


async def test_speech_that_began_in_a_lesson_is_not_acted_on_after_it(server, watch, command):
    watcher, waking, talking = await watch(server), await server.connect(), await server.connect()
    phrase = wake_phrase("computer")
    await watcher.ask("teach", phrase="computer")
    await waking.start_detecting()
    await talking.start_transcribing()
    await waking.send_in_step(phrase[:16000])
    await talking.send_in_step(command[:8000])
    await watcher.ask_lesson("stop")

    await waking.send_audio(phrase[16000:])
    await waking.send(AudioStop())
    assert detected(await waking.sync()) == []
    await talking.send_audio(command[8000:])
    assert await talking.transcript() == ""


async def test_a_name_is_taught_from_a_browsers_audio(server, watch):
    watcher = await watch(server)
    await watcher.ask("configure", layer={"hotwords": [{"text": "Siobhan"}]})
    await watcher.ask("teach", name="Siobhan", rate=48000)
    speech = np.concatenate([wake_phrase(f"turn {way} the Shivawn") for way in ("on", "off", "on")])
    audio = pcm(soxr.resample(speech, 16000, 48000))
    for at in range(0, len(audio), 1 << 16):
        await watcher.ask_lesson(
            "audio", audio=base64.b64encode(audio[at : at + (1 << 16)]).decode()
        )
    await watcher.until(lambda: len(watcher.lesson["tries"]) == 3)
    assert [item["has_name"] for item in watcher.lesson["tries"]] == [False] * 3
    assert (await watcher.ask_lesson("propose"))["fix"]["right"] == [True] * 3


@pytest.mark.parametrize(
    "limits",
    [Limits(teaching_lease_seconds=0.1), Limits(teaching_seconds=0.3)],
    ids=["left", "kept"],
)
async def test_a_lesson_ends_by_itself(start, watch, command, limits):
    server = await start(limits, only="asr")
    watcher = await watch(server)
    await watcher.ask("teach", name="Siobhan")
    if limits.teaching_seconds < 1:
        while "refusal" not in await watcher.ask_lesson("renew"):
            pass
    await watcher.until(lambda: watcher.lesson["ended"] == "timeout")
    assert await (await server.connect()).transcribe(command) == TEXT


async def test_a_lesson_ends_with_its_connection(server, watch):
    watcher = await watch(server)
    await watcher.ask("teach", phrase="computer")
    assert server.services.teaching.lesson
    watcher.client.writer.close()
    await until(lambda: server.services.teaching.lesson is None)
