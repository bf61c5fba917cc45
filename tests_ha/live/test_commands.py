"""What is said does its action: with Home Assistant's sentences, and with a television on."""

import asyncio

from .satellite import Room, Satellite, words

NEWS = "The committee will publish its report on the harbour early next week, officials said."


async def start(home, text, end_stage="intent", **room):
    sound = await asyncio.to_thread(Room, text, **room)
    return await Satellite(home, sound).start("stt", end_stage)


async def say(home, text, end_stage="intent"):
    return await (await start(home, text, end_stage)).finish()


async def matches(home, text):
    """Whether Home Assistant's strict matcher takes the text, with no help from its fuzzy one."""
    answer = await home.command("conversation/agent/homeassistant/debug", sentences=[text])
    (result,) = answer["results"]
    return bool(result and result["match"] and result.get("sentence_template"))


async def test_a_misheard_built_in_command_does_its_action(home):
    command = "Set the Govee lamp to a hundred percent."
    await home.call("turn_off", "switch.eveflow_use_sentences_from_assist")
    try:
        free_text = await say(home, command, end_stage="stt")
    finally:
        await home.call("turn_on", "switch.eveflow_use_sentences_from_assist")
    assert not await matches(home, free_text), free_text

    assert await matches(home, await say(home, command))
    assert (await home.entity("light.govee_lamp"))["attributes"]["brightness"] == 255


async def test_a_custom_sentence_does_its_action(home):
    assert words(await say(home, "Brew a pot of rooibos.")) == words("brew a pot of rooibos")
    assert await home.state("light.kettle") == "on"


async def test_a_sentence_trigger_does_its_action(home):
    assert words(await say(home, "Time for a matinee.")) == words("time for a matinee")
    assert await home.state("light.projector") == "on"


async def test_an_open_question_arrives_as_said(home):
    question = "Why do moths fly toward a lamp when it is dark?"
    assert words(await say(home, question, end_stage="stt")) == words(question)


async def test_with_a_television_on_the_server_ends_the_command_and_the_light_goes_on(home):
    assert await home.state("select.eveflow_end_of_a_command") == "fast"
    await home.call("turn_off", "light.govee_lamp")
    run = await start(home, "Turn on the Govee lamp.", television=NEWS)

    text = await run.play_until_stopped()

    assert words(text) == words("Turn on the Govee lamp.")
    assert await home.state("light.govee_lamp") == "on"
    assert "stt-vad-start" not in run.events, "Home Assistant's own rule must have had no part"
    # In the audio's time, while the television still talks.
    assert run.events["stt-vad-end"]["timestamp"] / 1000 < run.room.seconds - 1
