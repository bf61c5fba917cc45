"""From a room's sound, through Assist, to a light and the reply."""

import asyncio
from contextlib import asynccontextmanager

import pytest

from tests_ha.support import until

from .satellite import Room, Satellite, words

PHRASE = "text.hey_eve_phrase"
# The detection is due by then. Satellites stop there until it comes, however busy the machine is.
DETECTION_SECONDS = 1.0


@pytest.fixture(autouse=True)
async def _phrase(home):
    await home.call("set_value", PHRASE, value="hey jarvis")


@asynccontextmanager
async def waking(home, count=1):
    """Leaves the block once the event entity has reported that many wakes."""
    trigger = {"trigger": "state", "entity_id": "event.eveflow_wake_phrase_heard"}
    wakes = await home.subscribe("subscribe_trigger", trigger=trigger)
    yield
    await until(lambda: wakes.qsize() >= count)


async def room(phrase, command, voice=0):
    return await asyncio.to_thread(Room, phrase, command, pause=DETECTION_SECONDS, voice=voice)


async def listening(home, phrase, command, end_stage="intent"):
    """A satellite with an open stream, in whose room the two texts are about to be said."""
    return await Satellite(home, await room(phrase, command)).start(end_stage=end_stage)


async def hear(home, satellite):
    async with waking(home):
        await satellite.play(satellite.room.ends[0] + DETECTION_SECONDS, live=True)
    return await satellite.finish()


async def test_a_new_phrase_and_a_hard_name_turn_on_the_light(home):
    await home.call("turn_off", "light.govee_lamp")
    run = await listening(home, "Okay marmalade.", "Turn on the Govee lamp.", end_stage="tts")
    await home.until_state("sensor.eveflow_satellites_listening", "1")
    await home.call("set_value", PHRASE, value="okay marmalade")

    text = await hear(home, run)

    assert words(text) == words("Turn on the Govee lamp.")
    assert "Govee lamp" in text
    assert await home.state("light.govee_lamp") == "on"
    assert run.events["tts-start"]["tts_input"].startswith("Turned on")
    assert len(await home.request("GET", run.events["tts-end"]["tts_output"]["url"])) > 1000

    old = await Satellite(home, await asyncio.to_thread(Room, "Hey Jarvis.")).start()
    await old.play(live=True)
    assert await old.finish() is None
    assert "stt-start" not in old.events


async def test_a_number_is_written_as_the_name_has_it(home):
    text = await hear(home, await listening(home, "Hey Jarvis.", "Turn on lamp two."))

    assert "Lamp 2" in text
    assert await home.state("light.lamp_2") == "on"
    assert await home.state("light.lamp_1") != "on"


async def test_a_renamed_light_answers_to_its_new_name(home, server):
    await home.command(
        "config/entity_registry/update", entity_id="light.desk_light", name="Tolomeo"
    )
    await until(lambda: "Tolomeo" in server.hotwords)

    text = await hear(home, await listening(home, "Hey Jarvis.", "Turn on the Tolomeo."))

    assert "Tolomeo" in text
    assert await home.state("light.desk_light") == "on"
    assert "Desk light" not in server.hotwords


async def woken_together(home, *rooms):
    """Satellites whose detections have come. Each moves on to its command with its next chunk."""
    satellites = [await Satellite(home, room).start() for room in rooms]
    async with waking(home, len(rooms)):
        for satellite in satellites:
            await satellite.play(satellite.room.ends[0] + DETECTION_SECONDS)
    return satellites


KITCHEN = "Turn on the Govee lamp."
STUDY = "Read every letter again when it gets dark."


@pytest.mark.parametrize("second_phrase", ["Hey Jarvis.", "Hello computer."])
async def test_two_satellites_waking_at_once_keep_their_words_apart(home, second_phrase):
    rooms = await room("Hey Jarvis.", KITCHEN), await room(second_phrase, STUDY, voice=1)
    async with home.added_phrase("hello computer"):
        satellites = await woken_together(home, *rooms)
        texts = await asyncio.gather(*(satellite.finish() for satellite in satellites))

    # On one phrase, Home Assistant lets only the first go on.
    assert texts.count(None) == (second_phrase == "Hey Jarvis.")
    for said, text in zip((KITCHEN, STUDY), texts, strict=True):
        assert text is None or words(text) == words(said)


async def test_a_transcription_that_starts_as_another_room_wakes_keeps_its_own_words(home):
    study = await asyncio.to_thread(Room, STUDY, voice=1, lead=0.1)

    async def unrelated():
        return await (await Satellite(home, study).start("stt")).finish()

    (woken,) = await woken_together(home, await room("Hey Jarvis.", KITCHEN))
    texts = await asyncio.gather(unrelated(), woken.finish())

    assert list(map(words, texts)) == [words(STUDY), words(KITCHEN)]
