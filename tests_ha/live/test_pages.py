"""What the owner sees and does in the browser. Set-up itself is in conftest.py."""

import asyncio

from playwright.async_api import expect

from tests_ha.support import until

from .browser import fill, press, screenshot, see, visit

INTEGRATION = "/config/integrations/integration/eveflow"
HOTWORDS = "todo.eveflow_hotwords"
ODD = "<b>{{ a }}</b> @x /y #z *w* [l](/m) www.n.org"


async def open_device(home, page, name):
    devices = await home.command("config/device_registry/list")
    await visit(
        page, "/config/devices/device/" + next(d["id"] for d in devices if d["name"] == name)
    )


async def open_row(page, text):
    await page.get_by_role("listitem").filter(has_text=text).first.click()


async def test_set_up_leaves_a_pipeline_with_the_homes_voice_and_nothing_to_confirm(home):
    pipeline = await home.pipeline("Eveflow")

    assert (pipeline["stt_engine"], pipeline["tts_engine"]) == ("stt.eveflow", "tts.piper")
    assert (pipeline["wake_word_entity"], pipeline["wake_word_id"]) == ("wake_word.eveflow", None)
    assert await home.command("config_entries/flow/progress") == []
    assert await home.repairs() == []


async def test_a_phrase_is_changed_on_its_device_page(home, page, server):
    async with home.added_phrase("hello computer"):
        await open_device(home, page, "hello computer")
        phrase = page.get_by_role("textbox", name="Phrase")
        await phrase.fill("okay marmalade")
        await phrase.press("Enter")
        await until(lambda: server.phrases["hello_computer"]["text"] == "okay marmalade")
        await page.get_by_role("slider", name="Sensitivity").press("ArrowRight")
        await until(lambda: server.phrases["hello_computer"]["sensitivity"] == 0.55)
        await see(page, "Good")
        await screenshot(page, "phrase-device")

        await phrase.fill("!!!")
        await phrase.press("Enter")
        await see(page, "It has no letters or digits")

        await page.locator("ha-switch").click()
        await until(lambda: not server.phrases["hello_computer"]["enabled"])


async def test_the_form_explains_and_keeps_odd_characters_as_text(home, page, server):
    await visit(page, INTEGRATION)
    await press(page, "Add wake phrase")
    await see(page, "can't use it with its stock firmware")
    await fill(page, "text", "!!!")
    await press(page, "Submit")
    await see(page, "This phrase can't be used. It has no letters")
    await screenshot(page, "phrase-refused")

    await fill(page, "text", "<b>{{}}")
    await press(page, "Submit")
    await expect(page.locator("step-flow-menu strong")).to_have_text("<b>{{}}")
    await screenshot(page, "phrase-weak")
    await open_row(page, "Change the phrase")

    await fill(page, "text", "Hallo Jürgen")
    await press(page, "Language")
    await page.get_by_role("option", name="German").click()
    await press(page, "Add Other spelling")
    await page.get_by_role("textbox", name="Other spelling").fill("Hallo Jörgen")
    await press(page, "Submit")
    await press(page, "Finish")
    await screenshot(page, "integration")

    phrase = await until(lambda: server.phrases.get("hallo_jurgen"))
    assert (phrase["language"], phrase["spellings"]) == ("de", ["Hallo Jörgen"])
    await open_device(home, page, "Hallo Jürgen")
    await see(page, "Speech-to-text model")
    await home.remove_phrase("hallo_jurgen")


async def test_a_server_is_entered_by_hand(home, page, server):
    await visit(page, INTEGRATION)
    await press(page, "Add server")
    await fill(page, "host", "127.0.0.1")
    await fill(page, "token", server.token)
    await press(page, "Submit")
    await see(page, "The server doesn't answer")
    await screenshot(page, "set-up-by-hand")

    await page.get_by_role("spinbutton", name="Port").fill(str(server.port))
    await fill(page, "token", server.token)
    await press(page, "Submit")
    await see(page, "already set up")
    await press(page, "Close")


async def test_hotwords_are_added_and_ticked_off_in_the_list(home, page, server):
    await visit(page, "/todo")
    await page.get_by_placeholder("Add item").fill("Siobhan")
    await page.keyboard.press("Enter")
    await until(lambda: "Siobhan" in server.hotwords)

    await open_device(home, page, "Eveflow")
    await see(page, "Active hotwords")
    await screenshot(page, "server-device")

    await visit(page, "/todo")
    await page.locator("ha-checkbox").click()
    await until(lambda: "Siobhan" not in server.hotwords)


async def test_a_repair_shows_odd_characters_as_text(home, page):
    await home.call("add_item", HOTWORDS, item=ODD, description="weight: much")

    await visit(page, "/config/repairs")
    await open_row(page, "Eveflow can't use some names")

    name = page.locator("ha-markdown li strong")
    await expect(name).to_have_text(ODD)
    assert await name.locator("*").count() == 0
    await screenshot(page, "repair-names")
    await press(page, "Close")
    await home.call("remove_item", HOTWORDS, item=ODD)


async def test_saving_the_assistant_shuts_phrases_out_until_the_repair_is_taken(home, page):
    async with home.added_phrase("hello computer"):
        await visit(page, "/config/voice-assistants/assistants")
        await open_row(page.locator("ha-panel-config"), "Eveflow")  # not the sidebar's
        # The dialog picks the first phrase by itself, from a list that may be 30 s old.
        await expect(page.get_by_role("button", name="Wake word * hey")).to_be_visible()
        await press(page, "Update")
        await until(home.repairs)

        await visit(page, "/config/repairs")
        await open_row(page, "start no voice assistant")
        await expect(page.locator("ha-markdown li")).to_have_text("hello computer")
        await screenshot(page, "repair-phrases")
        await press(page, "Submit")
        await press(page, "Finish")

        assert (await home.pipeline("Eveflow"))["wake_word_id"] is None
        assert await home.repairs() == []


async def add_in_dialog(page, word):
    await page.wait_for_function("() => !history.state?.dialog")
    await press(page, "Add item")
    await fill(page, "summary", word)
    await press(page, "Add item")


async def test_an_outage_shows_and_a_word_added_meanwhile_is_sent_later(home, page, server):
    await asyncio.to_thread(server.stop)
    try:
        await visit(page, INTEGRATION)
        await see(page, "The server doesn't answer")
        await screenshot(page, "outage-integration")
        await visit(page, "/config/repairs")
        await see(page, "Eveflow has no connection to its server")

        await visit(page, "/todo")
        await add_in_dialog(page, "Niamh")
        await expect(page.locator("hui-todo-list-card").get_by_text("Niamh")).to_be_visible()
        await screenshot(page, "outage-hotwords")
        await add_in_dialog(page, "niamh")
        await see(page, '"Niamh" is already on the list')
        await screenshot(page, "hotword-duplicate")
        await page.goto("about:blank")
    finally:
        await asyncio.to_thread(server.start)

    await until(lambda: "Niamh" in server.hotwords)
    assert await home.repairs() == []
    await home.call("remove_item", HOTWORDS, item="Niamh")


async def test_a_wiped_server_gets_everything_back_for_its_new_token(home, page, server):
    await until(lambda: list(server.phrases) == ["hey_eve"])  # An earlier test's may be on its way.
    layer = server.layer
    await asyncio.to_thread(server.stop)
    server.wipe()
    await asyncio.to_thread(server.start)

    await visit(page, INTEGRATION)
    await see(page, "The server has a new token")
    await press(page, "Add wake phrase")
    await fill(page, "text", "hello computer")
    await press(page, "Submit")
    await expect(page.locator("step-flow-menu")).to_contain_text("The server has a new token")
    await screenshot(page, "phrase-unchecked")
    await press(page, "Close")

    await visit(page, "/config/integrations/dashboard")
    await press(page, "Reconfigure")
    await see(page, "Your wake phrases and hotwords are safe")
    await fill(page, "token", server.token)
    await screenshot(page, "reauthenticate")
    await press(page, "Submit")
    await see(page, "Connected again")
    await press(page, "Close")

    await until(lambda: server.layer == layer)
    assert await home.command("config_entries/flow/progress") == []


async def test_the_form_speaks_german(home, page):
    await page.goto("about:blank")  # An open page would reload for the new language.
    await home.command("frontend/set_user_data", key="language", value={"language": "de"})
    try:
        await page.goto(INTEGRATION)
        await press(page, "Aktivierungswort hinzufügen")
        await see(page, "Am besten mit mindestens drei Silben")
        await screenshot(page, "phrase-german")
    finally:
        await page.evaluate("localStorage.removeItem('selectedLanguage')")
        await page.goto("about:blank")
        await home.command("frontend/set_user_data", key="language", value={"language": "en"})
