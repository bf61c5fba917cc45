import base64
import io
import logging

import numpy as np
import pytest
import soundfile
from wyoming.user_event import UserEvent

from harness.mixing import at_level, pad
from harness.serving import wake_phrase
from harness.synthesis import speak
from wyoming_eveflow.server.history.items import HeardCommand, HeardPhrase
from wyoming_eveflow.server.net.limits import Limits

TEXT = "Turn on the kitchen light."


@pytest.fixture(scope="module")
def command():
    return pad(speak(TEXT), 0.3, 0.5)


def a_command(text):
    return HeardCommand(text=text, free_text=text, plain_text=text, language="en")


async def test_a_command_is_listed_with_advice_and_stays_private(
    asr_server, watch, command, caplog, data_dir
):
    caplog.set_level(logging.INFO, "wyoming_eveflow")
    client = await asr_server.connect()
    await client.transcribe(command)
    watcher = await watch(asr_server)
    assert await watcher.listed() == []  # nobody was watching

    for audio in (command, command * 30, at_level(command, -60)):
        await client.transcribe(audio)
    items = await watcher.listed()
    assert [(item["text"], item["audio_problem"], item["has_audio"]) for item in items] == [
        (TEXT, problem, False) for problem in (None, "clipped", "faint")
    ]
    assert all(item.recording is None for item in asr_server.services.recent.items.values())
    proposed = await watcher.ask("correct", item=items[0]["id"], name="Kitchen light")
    assert proposed["fix"]["name"] == "Kitchen light"
    stored = "".join(path.read_text() for path in data_dir.glob("*.json"))
    assert "kitchen" not in caplog.text + stored


async def test_audio_is_kept_only_while_that_is_switched_on(asr_server, watch, command):
    watcher, client = await watch(asr_server, audio=True), await asr_server.connect()
    await client.transcribe(command)
    [item] = await watcher.listed()
    wav = base64.b64decode((await watcher.ask("audio", item=item["id"]))["wav"])
    np.testing.assert_allclose(soundfile.read(io.BytesIO(wav))[0], command, atol=1e-4)

    await watcher.ask("watch", list=True, audio=False)
    assert (await watcher.ask("audio", item=item["id"]))["refusal"]["code"] == "item-gone"
    await watcher.ask("watch", list=False, audio=True)
    await client.transcribe(command)
    assert await watcher.listed() == []
    assert not asr_server.services.recent.items


async def test_a_wake_is_listed_with_its_own_audio(wake_server, watch, recognizer):
    watcher, client = await watch(wake_server, audio=True), await wake_server.connect()
    talk = pad(speak("The weather was fine all week."), 0, 3)
    assert await client.detect(np.concatenate([talk, wake_phrase("computer")])) == ["computer"]
    [item] = (item for item in await watcher.listed() if item["kind"] == "wake")
    assert item["score"] >= item["threshold"]
    wav = base64.b64decode((await watcher.ask("audio", item=item["id"]))["wav"])
    samples, _ = soundfile.read(io.BytesIO(wav), dtype="float32")
    assert recognizer.transcribe(samples, None, "en").lower().strip(".") == "computer"


async def test_it_holds_the_last_hundred_and_near_misses_leave_room(start, watch):
    server = await start(only="wake")
    watcher, recent = await watch(server), server.services.recent
    for number in range(120):
        recent.add(a_command(str(number)))
    assert [item["text"] for item in await watcher.listed()] == [*map(str, range(20, 120))]
    for _ in range(200):
        recent.add(HeardPhrase(name="a", phrase="a", score=-1, threshold=0, heard=()))
    assert [item["kind"] for item in await watcher.listed()] == ["command"] * 50 + [
        "near_miss"
    ] * 50
    await watcher.ask("clear")
    assert await watcher.listed() == []


async def test_items_expire(start, watch):
    server = await start(Limits(history_seconds=0.05), only="wake")
    watcher = await watch(server)
    server.services.recent.add(a_command("soon gone"))
    await watcher.until(lambda: watcher.items)
    await watcher.until(lambda: not watcher.items)
    assert not server.services.recent.items


@pytest.mark.parametrize("name", ["watch", "audio", "correct", "teach"])
async def test_it_needs_the_token(start, name):
    client = await (await start(only="wake")).connect()
    await client.send(UserEvent(f"eveflow.{name}", {"id": 1, "list": True, "audio": True}))
    assert (await client.error()).code == "unauthorized"


@pytest.mark.parametrize(
    ("name", "fields"),
    [
        ("watch", {"list": "yes"}),
        ("teach", {}),
        ("correct", {"item": 5}),
        ("lesson-audio", {"lesson": "x", "audio": "not base64!"}),
    ],
)
async def test_a_malformed_request_is_refused(start, watch, name, fields):
    watcher = await watch(await start(only="wake"))
    assert (await watcher.ask(name, **fields))["error"]["code"] == "invalid-request"
