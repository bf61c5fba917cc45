import asyncio

import pytest
from homeassistant.components.homeassistant.exposed_entities import async_expose_entity
from homeassistant.exceptions import ServiceValidationError
from homeassistant.helpers import area_registry as ar
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers import floor_registry as fr

from custom_components.eveflow import coordinator, layer
from custom_components.eveflow.client import Client
from tests_ha.support import until

from .common import HOTWORDS, call, issues, set_up, state, transcribe

ACTIVE = "sensor.eveflow_active_hotwords"
USE_NAMES = "switch.eveflow_use_names_from_assist"


def add_light(hass, name, **settings):
    registry = er.async_get(hass)
    light = registry.async_get_or_create("light", "test", name, original_name=name)
    registry.async_update_entity(light.entity_id, **settings)
    hass.states.async_set(light.entity_id, "off", {"friendly_name": name})
    return light.entity_id


async def test_a_listed_word_is_written_as_listed_until_ticked_off(hass, server, entry):
    await call(hass, "add_item", HOTWORDS, item="LAMP_2")
    assert state(hass, ACTIVE) == "1"
    assert "LAMP_2" in await transcribe(server, "Turn on lamp two.")

    await call(hass, "update_item", HOTWORDS, item="LAMP_2", status="completed")
    assert state(hass, ACTIVE) == "0"
    assert "LAMP_2" not in await transcribe(server, "Turn on lamp two.")

    await call(hass, "update_item", HOTWORDS, item="LAMP_2", status="needs_action", rename="Lamp 2")
    assert server.hotwords == ["Lamp 2"]

    await call(hass, "remove_item", HOTWORDS, item="Lamp 2")
    assert server.hotwords == []


async def test_the_description_says_how_a_word_sounds(hass, server, entry):
    notes = "Mum's room\nsounds like: reading lamp\nweight: 2"
    await call(hass, "add_item", HOTWORDS, item="Läslampa", description=notes)
    assert "Läslampa" in await transcribe(server, "Turn on the reading lamp.")


async def test_a_note_needs_no_colon(hass, server, entry):
    await call(hass, "add_item", HOTWORDS, item="Läslampa", description="sounds like reading lamp")
    assert "Läslampa" in await transcribe(server, "Turn on the reading lamp.")


async def test_a_weight_of_zero_drops_an_exposed_name(hass, server):
    add_light(hass, "Desk lamp")
    await set_up(hass, server)
    assert state(hass, ACTIVE) == "1"

    await call(hass, "add_item", HOTWORDS, item="Desk lamp", description="weight: 0")
    assert state(hass, ACTIVE) == "0"


@pytest.mark.parametrize("item", [{"item": "a" * 256}, {"item": "a", "description": "b" * 1001}])
async def test_an_overlong_word_is_refused(hass, entry, item):
    with pytest.raises(ServiceValidationError, match="1 to 255 characters"):
        await call(hass, "add_item", HOTWORDS, **item)
    assert state(hass, HOTWORDS) == "0"


async def test_a_name_is_listed_once_in_whatever_case(hass, server, entry):
    await call(hass, "add_item", HOTWORDS, item="Niamh", description="sounds like: neev")
    await call(hass, "add_item", HOTWORDS, item="Zigbee")

    with pytest.raises(ServiceValidationError, match='"Niamh" is already on the list'):
        await call(hass, "add_item", HOTWORDS, item=" niamh")
    with pytest.raises(ServiceValidationError, match='"Niamh" is already on the list'):
        await call(hass, "update_item", HOTWORDS, item="Zigbee", rename="NIAMH")
    await call(hass, "update_item", HOTWORDS, item="Zigbee", rename="ZigBee")

    assert server.layer["hotwords"] == [
        {"text": "Niamh", "notes": "sounds like: neev"},
        {"text": "ZigBee", "notes": ""},
    ]


async def test_an_overlong_exposed_name_is_reported(hass, server):
    add_light(hass, "lamp " * 80)
    await set_up(hass, server)
    assert "too long" in issues(hass)["hotwords_refused"].translation_placeholders["hotwords"]


async def test_settings_outlast_a_reload(hass, server, entry):
    await call(hass, "add_item", HOTWORDS, item="Zigbee", description="weight: 2")
    await call(hass, "set_value", "number.eveflow_hotword_strength", value=1.5)
    await call(hass, "turn_off", USE_NAMES)

    await hass.config_entries.async_reload(entry.entry_id)
    await hass.async_block_till_done()

    assert server.layer["hotwords"] == [{"text": "Zigbee", "notes": "weight: 2"}]
    assert server.layer["hotword_strength"] == 1.5
    assert state(hass, "number.eveflow_hotword_strength") == "1.5"
    assert state(hass, USE_NAMES) == "off"


async def test_only_what_assist_knows_is_sent(hass, server):
    add_light(hass, "Govee lamp", aliases=[er.COMPUTED_NAME, "Big light"])
    secret = add_light(hass, "Secret lamp", aliases=[er.COMPUTED_NAME, "Secret alias"])
    async_expose_entity(hass, "conversation", secret, False)
    hass.states.async_set("lock.unexposed_by_default", "locked")
    ar.async_get(hass).async_create("Snug", aliases={"Den"})
    fr.async_get(hass).async_create("Attic", aliases={"Loft"})

    await set_up(hass, server)
    assert server.hotwords == ["Attic", "Big light", "Den", "Govee lamp", "Loft", "Snug"]

    await call(hass, "turn_off", USE_NAMES)
    assert server.hotwords == []
    await call(hass, "turn_on", USE_NAMES)
    assert state(hass, ACTIVE) == "6"


async def test_names_follow_changes(hass, server, entry):
    async def sent(*names):
        await until(lambda: server.hotwords == list(names))

    light = add_light(hass, "Desk lamp")
    await sent("Desk lamp")
    er.async_get(hass).async_update_entity(light, name="Tolomeo")
    await sent("Tolomeo")
    async_expose_entity(hass, "conversation", light, False)
    await sent()
    area = ar.async_get(hass).async_create("Snug")
    await sent("Snug")
    ar.async_get(hass).async_delete(area.id)
    fr.async_get(hass).async_create("Attic")
    await sent("Attic")
    hass.states.async_set("light.from_yaml", "on", {"friendly_name": "Old"})
    await sent("Attic", "Old")
    hass.states.async_set("light.from_yaml", "on", {"friendly_name": "New"})
    await sent("Attic", "New")
    hass.states.async_remove("light.from_yaml")
    await sent("Attic")


async def test_a_burst_of_changes_is_sent_once(hass, server, entry, monkeypatch):
    sizes, configure = [], Client.configure

    async def counting(client, layer):
        sizes.append(len(layer["hotwords"]))
        await configure(client, layer)

    monkeypatch.setattr(Client, "configure", counting)
    for number in range(50):
        add_light(hass, f"Lamp {number}")

    await until(lambda: len(server.hotwords) == 50)
    assert sizes == [50]


async def test_a_change_during_a_slow_push_is_not_lost(hass, server, entry, monkeypatch):
    configure = Client.configure

    async def slow(client, layer):
        if len(layer["hotwords"]) == 1:
            add_light(hass, "Floor lamp")
            await asyncio.sleep(5 * coordinator.PUSH_COOLDOWN)
        await configure(client, layer)

    monkeypatch.setattr(Client, "configure", slow)
    add_light(hass, "Desk lamp")

    await until(lambda: server.hotwords == ["Desk lamp", "Floor lamp"])


async def test_past_the_limit_the_users_own_words_are_kept(hass, server, monkeypatch):
    monkeypatch.setattr(layer, "MAX_HOTWORDS", 2)
    add_light(hass, "Desk lamp")
    add_light(hass, "Floor lamp")
    await set_up(hass, server)

    await call(hass, "add_item", HOTWORDS, item="Zigbee")

    assert server.hotwords == ["Floor lamp", "Zigbee"]
    assert issues(hass)["too_many_hotwords"].translation_placeholders["count"] == "1"
