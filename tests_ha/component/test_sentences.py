"""The sentences that reach the server."""

import json
from unittest.mock import patch

import pytest
from hassil import Intents, recognize
from home_assistant_intents import get_intents
from homeassistant.components import assist_pipeline
from homeassistant.components.conversation.agent_manager import get_agent_manager
from homeassistant.helpers import area_registry as ar
from homeassistant.helpers import floor_registry as fr
from homeassistant.setup import async_setup_component
from pytest_homeassistant_custom_component.components.diagnostics import (
    get_diagnostics_for_config_entry,
)

from custom_components.eveflow import layer
from custom_components.eveflow.protocol import size_of
from tests_ha.support import until

from .common import call, issues, our_pipeline, set_up, state

SETS = "sensor.eveflow_sentence_sets"
PARTY = "language: en\nintents:\n  Party:\n    data:\n      - sentences: [start the party]\n"


@pytest.fixture(autouse=True)
def write(hass, tmp_path):
    """Writes a file into this home's `custom_sentences`."""
    hass.config.config_dir = str(tmp_path)

    def write(name, content):
        path = tmp_path / "custom_sentences" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)

    return write


def sets(server):
    return {item["name"]: item for item in server.layer["sentences"]["sets"]}


def sentences(server, name):
    intents = sets(server).get(name, {"content": {"intents": {}}})["content"]["intents"]
    return [s for intent in intents.values() for data in intent["data"] for s in data["sentences"]]


def refusals(hass):
    listed = issues(hass)["sentences_refused"].translation_placeholders["sets"]
    return dict(line[4:].split("**: ") for line in listed.replace("\\", "").splitlines())


async def reload(hass, domain, config):
    with patch("homeassistant.config.load_yaml_config_file", return_value={domain: config}):
        await hass.services.async_call(domain, "reload", blocking=True)


def automation(alias, *commands, actions=()):
    trigger = {"trigger": "conversation", "command": list(commands)}
    return {"id": alias, "alias": alias, "triggers": trigger, "actions": list(actions)}


def question(*answers):
    data = {"answers": [{"id": "a", "sentences": answer} for answer in answers]}
    return {"action": "assist_satellite.ask_question", "data": data}


async def test_the_built_in_ones_are_this_releases_in_the_languages_in_use(hass, server, entry):
    built_in = server.layer["sentences"]["built_in"]
    assert list(built_in) == ["en"]
    assert built_in["en"] == {k: v for k, v in get_intents("en").items() if k != "responses"}

    await assist_pipeline.async_update_pipeline(
        hass, our_pipeline(hass), language="pt", conversation_language="pt-BR"
    )
    await until(lambda: "pt" in server.layer["sentences"]["built_in"])
    assert server.layer["sentences"]["built_in"]["pt"]["intents"] == get_intents("pt-BR")["intents"]


async def test_the_home_has_the_default_agents_context_and_follows_it(hass, server, entry):
    hass.states.async_set("light.desk", "on", {"friendly_name": "Desk {lamp}"})
    hass.states.async_set("cover.left", "open", {"device_class": "blind"})
    hass.states.async_set("lock.unexposed", "locked")
    ar.async_get(hass).async_create("Snug", aliases={"Den"})
    fr.async_get(hass).async_create("Attic")
    home = {
        "name": [
            {"in": "Desk {lamp}", "context": {"domain": "light"}},
            {"in": "left", "context": {"domain": "cover", "device_class": "blind"}},
        ],
        "area": [{"in": "Den"}, {"in": "Snug"}],
        "floor": [{"in": "Attic"}],
    }
    await until(lambda: server.layer["sentences"]["home"] == home)

    hass.states.async_set("cover.left", "open", {"device_class": "garage"})
    home["name"][1]["context"]["device_class"] = "garage"
    await until(lambda: server.layer["sentences"]["home"] == home)

    await call(hass, "turn_off", "switch.eveflow_use_names_from_assist")
    assert server.layer["sentences"]["home"] == {"name": [], "area": [], "floor": []}


async def test_the_switch_takes_them_all_away(hass, server, entry):
    await call(hass, "turn_off", "switch.eveflow_use_sentences_from_assist")
    assert server.layer["sentences"]["enabled"] is False
    assert not server.layer["sentences"].get("built_in")
    assert state(hass, SETS) == "0"


async def test_custom_sentences_are_read_again_on_reload(hass, server, entry, write):
    before = int(state(hass, SETS))
    write("en/fun/party.yaml", "\ufeff" + PARTY.replace("\n", "\r\n"))
    write("en/empty.yaml", "# Nothing yet\n")
    write("de/party.yaml", PARTY)

    await reload(hass, "conversation", {"intents": {"Tea": ["make [some] tea"]}})

    await until(lambda: len(sets(server)) == 2)
    assert sentences(server, "custom_sentences/en/fun/party.yaml") == ["start the party"]
    assert sets(server)["custom_sentences/en/fun/party.yaml"]["language"] == "en"
    assert sentences(server, "configuration.yaml (conversation)") == ["make [some] tea"]
    await until(lambda: state(hass, SETS) == str(before + 2))
    assert "sentences_refused" not in issues(hass)


async def test_bad_files_are_named_and_the_rest_work(hass, hass_client, server, write, monkeypatch):
    monkeypatch.setattr(layer, "MAX_LAYER_BYTES", 200_000)
    levels = [f"  l{n + 1}: &l{n + 1} [{', '.join([f'*l{n}'] * 9)}]" for n in range(12)]
    bad = {
        "indented": ("intents:\n\tSecret: 1\n", "line 2"),
        "latin1": ("skip_words: [café]".encode("latin-1"), "utf-8"),
        "list": ("- start the party\n", 'no "intents"'),
        "circular": ("lists: &a {b: *a}\n", "Circular"),
        "exploding": ("\n".join(["lists:", "  l0: &l0 word", *levels]), "too large"),
    }
    for name, (content, _) in bad.items():
        write(f"en/{name}.yaml", content)
    write("en/party.yaml", PARTY)

    entry = await set_up(hass, server)

    assert list(sets(server)) == ["custom_sentences/en/party.yaml"]
    assert len(refusals(hass)) == len(bad)
    for name, (_, cause) in bad.items():
        assert cause in refusals(hass)[f"custom_sentences/en/{name}.yaml"]
    assert size_of(entry.runtime_data.layer.data) < 200_000
    diagnostics = json.dumps(await get_diagnostics_for_config_entry(hass, hass_client, entry))
    assert "party" not in diagnostics
    assert "custom_sentences" not in diagnostics


async def test_a_set_that_the_server_refuses_is_named(hass, hass_client, server, write):
    write("en/secret.yaml", PARTY.replace("the party", "the <secret>"))
    entry = await set_up(hass, server)

    assert "secret" in refusals(hass)["custom_sentences/en/secret.yaml"]
    diagnostics = await get_diagnostics_for_config_entry(hass, hass_client, entry)
    assert "secret" not in json.dumps(diagnostics)


async def test_triggers_follow_their_automations(hass, server, entry):
    config = automation("Music", "play {name} at {1..9:level}")
    assert await async_setup_component(hass, "automation", {"automation": config})
    await until(lambda: list(sets(server)) == ["automation.music"])
    intents = Intents.from_dict({"language": "en", **sets(server)["automation.music"]["content"]})
    slots = recognize("play any old song at 5", intents).entities
    assert (slots["name"].value.strip(), slots["level"].value) == ("any old song", 5)
    assert not intents.slot_lists, "a wildcard must not replace the home's list of that name"

    await reload(hass, "automation", automation("Music", "play it again"))
    await until(lambda: sentences(server, "automation.music") == ["play it again"])

    await call(hass, "turn_off", "automation.music")
    await until(lambda: sets(server) == {})

    get_agent_manager(hass).register_trigger(["open the pod bay"], print)
    await until(lambda: sentences(server, "conversation (trigger)") == ["open the pod bay"])


async def test_a_blueprints_sentences_are_filled_in(hass, server, entry, tmp_path):
    blueprint = tmp_path / "blueprints/automation/ask.yaml"
    blueprint.parent.mkdir(parents=True)
    blueprint.write_text(
        "blueprint: {name: Ask, domain: automation, input: {words: }}\n"
        "triggers: {trigger: conversation, command: !input words}\n"
        "actions: []\n"
    )
    config = {"alias": "Tea", "use_blueprint": {"path": "ask.yaml", "input": {"words": "tea time"}}}

    assert await async_setup_component(hass, "automation", {"automation": config})

    await until(lambda: sentences(server, "automation.tea") == ["tea time"])


async def test_answers_are_found_wherever_a_question_is_asked(hass, server, entry):
    steps = [
        {"if": "{{ true }}", "then": {"parallel": [question("yes", ["no", "not {reason}"])]}},
        question("never") | {"enabled": False},
        question("{{ computed }}", "(broken"),
        {"action": "assist_satellite.ask_question", "data": {"answers": "{{ computed }}"}},
    ]
    config = automation("Ask", "ask me", actions=[question("sure")])
    assert await async_setup_component(hass, "automation", {"automation": config})
    assert await async_setup_component(hass, "script", {"script": {"ask": {"sequence": steps}}})

    await until(lambda: sentences(server, "script.ask") == ["yes", "no", "not {reason}"])
    await hass.async_block_till_done()
    assert sentences(server, "automation.ask") == ["ask me", "sure"]
    assert '"(broken" isn\'t valid' in refusals(hass)["script.ask"]

    await reload(hass, "script", {"ask": {"sequence": question("maybe")}})
    await until(lambda: sentences(server, "script.ask") == ["maybe"])
