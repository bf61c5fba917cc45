import pytest
from homeassistant.components import assist_pipeline
from homeassistant.exceptions import ServiceValidationError
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers import entity_registry as er

from tests_ha.support import until

from .common import (
    PHRASE,
    add_phrase,
    call,
    issues,
    our_pipeline,
    state,
    subentry_id,
    submit_phrase,
    until_state,
    wake_stream,
)


async def edit_phrase(hass, entry, name, **fields):
    flow = await hass.config_entries.subentries.async_init(
        (entry.entry_id, "phrase"),
        context={"source": "reconfigure", "subentry_id": subentry_id(entry, name)},
    )
    return await submit_phrase(hass, flow, **fields)


async def test_adding_and_removing_works_on_an_open_stream(hass, server, entry):
    async with wake_stream(server) as say:
        assert await say("Hey Jarvis") == []

        await add_phrase(hass, entry, " Hey \n Jarvis ")
        assert state(hass, "text.hey_jarvis_phrase") == "Hey Jarvis"
        assert state(hass, "sensor.hey_jarvis_status") == "ok"
        assert await say("Hey Jarvis") == ["hey_jarvis"]

        hass.config_entries.async_remove_subentry(entry, subentry_id(entry, "hey_jarvis"))
        await hass.async_block_till_done()
        assert state(hass, "text.hey_jarvis_phrase") is None
        assert await say("Hey Jarvis") == []


async def test_renaming_keeps_the_name_that_pipelines_store(hass, server, entry):
    await assist_pipeline.async_update_pipeline(hass, our_pipeline(hass), wake_word_id="hey_eve")
    async with wake_stream(server, ["hey_eve"]) as say:
        await call(hass, "set_value", PHRASE, value="hey jarvis")

        assert await say("Hey Jarvis") == ["hey_eve"]
        assert await say("Hey Eve") == []
    assert "phrase_missing" not in issues(hass)
    devices = dr.async_entries_for_config_entry(dr.async_get(hass), entry.entry_id)
    assert {device.name for device in devices} == {"Eveflow", "hey jarvis"}

    await add_phrase(hass, entry, "hey eve")
    assert list(server.phrases) == ["hey_eve", "hey_eve_2"]


async def test_switching_off_and_on(hass, server, entry):
    await call(hass, "set_value", PHRASE, value="hey jarvis")
    async with wake_stream(server) as say:
        await call(hass, "turn_off", "switch.hey_eve_listen")
        assert state(hass, "sensor.hey_eve_status") == "off"
        assert state(hass, "sensor.hey_eve_heard_by") == "none"
        assert await say("Hey Jarvis") == []

        await call(hass, "turn_on", "switch.hey_eve_listen")
        assert await say("Hey Jarvis") == ["hey_eve"]


async def test_sensitivity_reaches_the_server_and_outlasts_an_edit(hass, server, entry):
    await call(hass, "set_value", "number.hey_eve_sensitivity", value=0.8)
    await edit_phrase(hass, entry, "hey_eve", text="hey jarvis")

    assert state(hass, "number.hey_eve_sensitivity") == "0.8"
    assert server.phrases["hey_eve"].items() >= {"text": "hey jarvis", "sensitivity": 0.8}.items()


async def test_other_spellings_wake_it_until_the_words_change(hass, server, entry):
    await edit_phrase(hass, entry, "hey_eve", text="hey eve", spellings=["hey jarvis", " ", ""])
    async with wake_stream(server) as say:
        await call(hass, "set_value", PHRASE, value="Hey, Eve!")
        assert await say("Hey Jarvis") == ["hey_eve"]

        await call(hass, "set_value", PHRASE, value="hello computer")
        assert await say("Hey Jarvis") == []


async def test_new_words_in_the_form_drop_the_old_words_spellings(hass, server, entry):
    await edit_phrase(hass, entry, "hey_eve", text="hey eve", spellings=["hay eev"])
    await edit_phrase(hass, entry, "hey_eve", text="Hey, Eve", spellings=["hay eev"])
    assert server.phrases["hey_eve"]["spellings"] == ["hay eev"]

    await edit_phrase(
        hass, entry, "hey_eve", text="hey jarvis", spellings=["hay eev", "hay jarvis"]
    )
    assert server.phrases["hey_eve"]["spellings"] == ["hay jarvis"]


async def test_a_disabled_device_is_not_listened_for(hass, server, entry):
    await call(hass, "set_value", PHRASE, value="hey jarvis")
    devices, device_id = dr.async_get(hass), er.async_get(hass).async_get(PHRASE).device_id
    async with wake_stream(server) as say:
        devices.async_update_device(device_id, disabled_by=dr.DeviceEntryDisabler.USER)
        await hass.async_block_till_done()
        assert await say("Hey Jarvis") == []

        devices.async_update_device(device_id, disabled_by=None)
        await hass.async_block_till_done()
        assert await say("Hey Jarvis") == ["hey_eve"]


@pytest.mark.parametrize(
    ("text", "reason"),
    [("", "no letters"), ("!!!", "no letters"), ("🔥", "no letters"), ("a" * 255, "too long")],
)
async def test_a_refused_phrase_gets_its_reason(hass, server, entry, text, reason):
    flow = await add_phrase(hass, entry, text)
    assert flow["errors"] == {"base": "refused"}
    assert reason in flow["description_placeholders"]["reason"]

    with pytest.raises(ServiceValidationError, match=reason):
        await call(hass, "set_value", PHRASE, value=text)
    assert [phrase["text"] for phrase in server.phrases.values()] == ["hey eve"]


async def test_the_same_phrase_twice_is_refused(hass, entry):
    assert (await add_phrase(hass, entry, "Hey, Eve!"))["errors"] == {"text": "duplicate"}

    await add_phrase(hass, entry, "hey jarvis")
    with pytest.raises(ServiceValidationError, match="already have"):
        await call(hass, "set_value", PHRASE, value="Hey Jarvis")


async def test_a_weak_phrase_is_kept_only_after_a_warning(hass, server, entry):
    menu = await add_phrase(hass, entry, "Hal")
    assert "short" in menu["description_placeholders"]["reason"]
    assert "hal" not in server.phrases

    form = await submit_phrase(hass, menu, next_step_id="edit")
    await submit_phrase(hass, await submit_phrase(hass, form, text="Hal"), next_step_id="save")

    assert "hal" in server.phrases
    status = hass.states.get("sensor.hal_status")
    assert status.state == "weak"
    assert "short" in status.attributes["reason"]


async def test_a_phrases_language_chooses_how_it_is_heard(hass, server, entry, wake_model):
    await add_phrase(hass, entry, "привет умный дом", language="ru")

    assert state(hass, "sensor.privet_umnyi_dom_heard_by") == "parakeet"
    assert state(hass, "sensor.hey_eve_heard_by") == "direct"


async def test_phrases_follow_home_assistants_language(hass, server, entry):
    await add_phrase(hass, entry, "Hallo Jürgen")
    await hass.config.async_update(language="de")

    await until(lambda: server.phrases["hallo_jurgen"]["language"] == "de")
    await until_state(hass, "sensor.hallo_jurgen_heard_by", "parakeet")
    assert server.phrases["hey_eve"]["language"] == "en"

    flow = await add_phrase(hass, entry, "!!!")
    assert "weder Buchstaben" in flow["description_placeholders"]["reason"]

    await call(hass, "set_value", PHRASE, value="Guten Morgen Haus")
    assert server.phrases["hey_eve"]["language"] == "de"


async def test_the_limit_on_phrases_is_named(hass, entry, monkeypatch):
    monkeypatch.setattr("custom_components.eveflow.phrase_flow.MAX_PHRASES", 1)
    result = await hass.config_entries.subentries.async_init(
        (entry.entry_id, "phrase"), context={"source": "user"}
    )
    assert result["reason"] == "too_many_phrases"
