"""The Eveflow page in Chromium, with speech through the real server."""

import asyncio
import re
import time
import wave

import pytest
from playwright.async_api import expect

from tests_ha.component.common import transcribe, wake_stream
from tests_ha.support import until

from .browser import press, screenshot, see, signed_in_page, visit
from .satellite import RATE, Room, Satellite, words

PHRASE = "text.hey_eve_phrase"
SENSITIVITY = "number.hey_eve_sensitivity"
HOTWORDS = "todo.eveflow_hotwords"
# Nobody could tell from its spelling that it is said as "Shivawn".
HARD_NAME = "Siobhan"
MISHEARD = "Turn on the Shivawn."
NEARLY = "Hey Jervis."
MARKUP = '<img src=x onerror="window.injected=1"> Zebra'


@pytest.fixture
async def eveflow(home, page):
    """The page, with an empty list. Afterwards it takes back the test's changes."""
    await home.call("set_value", PHRASE, value="hey jarvis")
    await home.command("eveflow/clear")
    await visit(page, "/eveflow")
    await see(page, "The server is running, with its models")
    yield page
    await home.command("eveflow/privacy", list=True, audio=False)
    state = await home.subscribe("eveflow/subscribe")
    for change in (await state.get())["event"]["changes"]:
        await home.command("eveflow/undo", change=change["id"])
    await home.call("set_value", SENSITIVITY, value=0.5)
    await home.call("set_value", PHRASE, value="hey eve")


@pytest.fixture
async def hard_light(home, server):
    """A light that is off, and whose name is misheard."""

    async def rename(name):
        await home.command("config/entity_registry/update", entity_id="light.lamp_1", name=name)
        await until(lambda: (name or "Lamp 1") in server.hotwords)

    await home.call("turn_off", "light.lamp_1")
    await rename(HARD_NAME)
    yield "light.lamp_1"
    await rename(None)


def rows(page):
    return page.locator(".heard li")


def dialog(page):
    return page.locator("eveflow-page dialog")


async def command(home, text, end_stage="stt", gain=1):
    room = await asyncio.to_thread(Room, text, gain=gain)
    return await (await Satellite(home, room).start("stt", end_stage)).finish()


async def wakes(server, text):
    """Directly, since Home Assistant drops a stream that ends without waiting for its answer."""
    async with wake_stream(server) as say:
        return bool(await say(text))


async def hotword_notes(home):
    items = (await home.command("todo/item/list", entity_id=HOTWORDS))["items"]
    return {item["summary"]: item["description"] for item in items}


async def test_a_misheard_name_is_fixed_and_the_fix_undone(home, eveflow, hard_light):
    page = eveflow
    assert HARD_NAME not in await command(home, MISHEARD)
    await expect(rows(page).first).to_contain_text("matches none of Home Assistant's sentences")

    await press(page, "It should have been …")
    await expect(dialog(page).locator(".choice").first).to_contain_text(HARD_NAME)
    await screenshot(page, "page-choose-name")
    await page.keyboard.type("siob")
    await page.keyboard.press("Enter")
    await see(page, f"The command would have read “Turn on the {HARD_NAME}.”")
    await screenshot(page, "page-preview")
    assert await hotword_notes(home) == {}
    await page.keyboard.press("Enter")
    await expect(rows(page).first).to_contain_text("Fixed")
    assert re.match("sounds like: sh", (await hotword_notes(home))[HARD_NAME])

    assert words(await command(home, MISHEARD, "intent")) == words(f"Turn on the {HARD_NAME}")
    await home.until_state(hard_light, "on")
    await expect(rows(page).first).to_contain_text("Home Assistant understands this")
    await expect(rows(page).first).to_contain_text("Without your names")

    await press(page, "Undo")
    await expect(page.get_by_text("Your changes")).to_be_hidden()
    assert await hotword_notes(home) == {}


async def test_a_command_is_judged_but_not_run_and_a_capturing_fix_is_refused(home, eveflow):
    page = eveflow
    await home.call("turn_off", "light.lamp_2")
    await command(home, "Turn on lamp two.")
    await expect(rows(page).first).to_contain_text("Home Assistant understands this")
    assert await home.state("light.lamp_2") == "off"

    await press(page, "It should have been …")
    await dialog(page).get_by_role("button", name="Lamp 1").click()
    await see(page, "is how “Lamp 2” is said")
    await screenshot(page, "page-refusal")
    await page.keyboard.press("Escape")
    assert await hotword_notes(home) == {}


async def test_a_wake_is_disowned_and_a_near_miss_claimed(home, eveflow, server):
    page = eveflow
    await home.call("set_value", SENSITIVITY, value=0.2)
    assert not await wakes(server, NEARLY)
    await expect(rows(page).first).to_contain_text("Near miss")
    await press(page, "That was me")
    await see(page, "It would then have woken.")
    await screenshot(page, "page-that-was-me")
    await press(page, "Make this change")
    await expect(rows(page).first).to_contain_text("Fixed")
    raised = float(await home.state(SENSITIVITY))
    assert await wakes(server, NEARLY)

    await expect(rows(page).first).to_contain_text("Woke up")
    await press(page, "That wasn't me")
    await press(page, "Make this change")
    await expect(rows(page).first).to_contain_text("Fixed")
    assert float(await home.state(SENSITIVITY)) == pytest.approx(raised - 0.05)
    assert not await wakes(server, NEARLY)


async def test_a_name_is_taught_at_a_satellite_and_nothing_is_acted_on(home, eveflow, hard_light):
    page = eveflow
    await press(page, "The name of a device or area")
    await dialog(page).get_by_role("button", name=HARD_NAME).click()
    await dialog(page).get_by_role("button", name="At a satellite").click()
    await see(page, "Listening for try 1 of 3")
    await home.call("turn_off", "light.lamp_2")
    assert await command(home, "Turn on lamp two.", "intent") is None
    await dialog(page).get_by_role("button", name="Say this one again").click()
    await see(page, "Listening for try 1 of 3")
    for text in (MISHEARD, "Turn off the Shivawn.", "Is the Shivawn on?"):
        assert await command(home, text, "intent") is None
    await expect(dialog(page).locator("li")).to_have_count(3)
    await screenshot(page, "page-teach-name")
    assert await home.state("light.lamp_2") == "off"
    await press(page, "Continue")
    await see(page, "3 of your 3 tries are right")
    await press(page, "Make this change")
    await see(page, "Your changes")

    await expect(rows(page)).to_have_count(0)
    await command(home, MISHEARD, "intent")
    await home.until_state(hard_light, "on")


async def test_a_phrase_is_taught_in_the_browser(home, eveflow, server, tmp_path):
    await home.call("set_value", SENSITIVITY, value=0.2)
    with wave.open(str(microphone := tmp_path / "microphone.wav"), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes((await asyncio.to_thread(Room, NEARLY, lead=1.5)).audio)
    async with signed_in_page(home, microphone) as page:
        await page.goto("/eveflow")
        await press(page, "The wake phrase “hey jarvis”")
        await expect(dialog(page).get_by_role("button", name="At a satellite")).to_be_disabled()
        await screenshot(page, "page-teach-source")
        await dialog(page).get_by_role("button", name="Into this device").click()
        await expect(dialog(page).get_by_role("button", name="Play")).to_have_count(3)
        await screenshot(page, "page-teach-phrase")
        await press(page, "Continue")
        await see(page, "3 of your 3 tries are right")
        await screenshot(page, "page-teach-proposal")
        await press(page, "Make this change")
        await see(page, "Your changes")
    assert await wakes(server, NEARLY)


async def test_teaching_ends_when_the_page_goes_away(home, eveflow):
    page = eveflow
    await press(page, "The name of a device or area")
    await dialog(page).get_by_role("button", name="Lamp 2").click()
    await dialog(page).get_by_role("button", name="At a satellite").click()
    await see(page, "Listening for try 1 of 3")
    state = await home.subscribe("eveflow/subscribe")
    assert (await state.get())["event"]["teaching"]

    await page.goto("about:blank")
    while (await state.get())["event"].get("teaching", True):
        pass
    assert words(await command(home, "Turn on the Govee lamp.")) == words("Turn on the Govee lamp")


async def test_audio_is_kept_only_when_asked_and_the_list_can_be_switched_off(home, eveflow):
    page, play = eveflow, eveflow.get_by_role("button", name="Play the recording")
    await command(home, "Turn on the Govee lamp.")
    await page.get_by_role("switch", name="Keep recordings too").click()
    await see(page, "Recordings of what is heard are being kept")
    await command(home, "Turn off the Govee lamp.", gain=20)
    await expect(rows(page).first).to_contain_text("too loud")
    await expect(rows(page)).to_have_count(2)
    await expect(play).to_have_count(1)
    await page.evaluate(
        """() => {
            const { play } = Audio.prototype;
            Audio.prototype.play = function () { return play.call((window.played = this)); };
        }"""
    )
    await play.click()
    await page.wait_for_function("() => window.played?.duration > 1")

    await press(page, "Switch off")
    await expect(play).to_have_count(0)
    await page.get_by_role("switch", name="Keep this list").click()
    await see(page, "The list is switched off")
    await command(home, "Turn on the Govee lamp.")
    await page.get_by_role("switch", name="Keep this list").click()
    await see(page, "Nothing yet")


async def test_names_stay_text(home, eveflow):
    page = eveflow
    await home.call("add_item", HOTWORDS, item=MARKUP)
    try:
        await press(page, "The name of a device or area")
        await dialog(page).get_by_role("button", name=MARKUP).click()
        await see(page, f"Where will you say “{MARKUP}”?")
        await press(page, "Close")
    finally:
        await home.call("remove_item", HOTWORDS, item=MARKUP)
    assert await page.evaluate("window.injected") is None


async def test_the_page_recovers_when_either_side_goes_away(home, eveflow, server):
    page = eveflow
    await asyncio.to_thread(server.stop)
    try:
        await see(page, "The server isn't answering")
        await screenshot(page, "page-outage")
    finally:
        await asyncio.to_thread(server.start)
    await see(page, "The server is running, with its models")
    await see(page, "Nothing yet")
    # Directly, since the server's announcement may have Home Assistant reload its Wyoming entry.
    await transcribe(server, "Turn on the Govee lamp.")
    await expect(rows(page)).to_have_count(1)

    await home.stop()
    try:
        await see(page, "Waiting for Home Assistant")
    finally:
        await home.start()
    await expect(rows(page)).to_have_count(1)  # The server kept it meanwhile.
    await transcribe(server, "Turn off the Govee lamp.")
    await expect(rows(page)).to_have_count(2)


async def test_it_fits_a_phone_in_the_dark_and_in_german(home, eveflow, server, hard_light):
    page = eveflow
    await home.call("set_value", SENSITIVITY, value=0.2)
    await wakes(server, NEARLY)
    await home.call("set_value", SENSITIVITY, value=0.5)
    await command(home, MISHEARD)
    await wakes(server, "Hey Jarvis.")
    await command(home, "Turn on the Govee lamp.")
    answered = time.monotonic()
    await expect(rows(page).first).to_contain_text("Govee lamp")
    print(f"The item showed {time.monotonic() - answered:.2f} s after its transcript")
    listening = await Satellite(home, Room()).start()
    await listening.play(until=1)
    await see(page, "One satellite is listening for “hey jarvis”")
    await see(page, "The assistant “Eveflow” uses Eveflow")
    await page.set_viewport_size({"width": 1280, "height": 940})
    await screenshot(page, "page")
    language = {"key": "language", "value": {"language": "de", "number_format": "language"}}
    try:
        await page.emulate_media(color_scheme="dark")
        await screenshot(page, "page-dark")
        await page.set_viewport_size({"width": 360, "height": 1500})
        await home.command("frontend/set_user_data", **language)
        await see(page, "Home Assistant versteht das")
        await screenshot(page, "page-phone")
        main = page.locator("eveflow-page main")
        assert await main.evaluate("main => main.scrollWidth") <= 360
        await page.set_viewport_size({"width": 360, "height": 740})
        await press(page, "Gemeint war …")
        await see(page, "Eveflow schrieb")
        await screenshot(page, "page-phone-dialog")
    finally:
        await page.goto("about:blank")
        await home.command("frontend/set_user_data", key="language", value={"language": "en"})
        await page.emulate_media(color_scheme="light")
        await page.set_viewport_size({"width": 1280, "height": 800})
        await listening.finish()
