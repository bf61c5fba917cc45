from dataclasses import replace

from homeassistant.components import assist_pipeline
from homeassistant.components.repairs import repairs_flow_manager
from homeassistant.helpers.issue_registry import IssueSeverity

from tests_ha.support import Server, until

from .common import (
    HOTWORDS,
    PHRASE,
    add_phrase,
    call,
    issues,
    our_pipeline,
    restart,
    set_up,
    state,
    subentry_id,
    until_state,
)


async def test_a_pipeline_that_names_a_missing_phrase_can_be_fixed(hass, entry):
    await assist_pipeline.async_update_pipeline(hass, our_pipeline(hass), wake_word_id="hey_eve")
    await call(hass, "set_value", PHRASE, value="Hello computer")
    await call(hass, "turn_off", "switch.hey_eve_listen")
    assert "phrase_missing" not in issues(hass)

    hass.config_entries.async_remove_subentry(entry, subentry_id(entry, "hey_eve"))
    await hass.async_block_till_done()
    await hass.config_entries.async_reload(entry.entry_id)
    await hass.async_block_till_done()
    issue = issues(hass)["phrase_missing"]
    assert issue.translation_placeholders["phrase"] == "Hello computer"

    flows = repairs_flow_manager(hass)
    flow = await flows.async_init("eveflow", data={"issue_id": issue.issue_id})
    assert flow["description_placeholders"]["pipeline"] == "Eveflow"
    await flows.async_configure(flow["flow_id"], {})
    assert our_pipeline(hass).wake_word_id is None
    assert "phrase_missing" not in issues(hass)


async def test_a_phrase_that_no_pipeline_accepts(hass, entry):
    await assist_pipeline.async_update_pipeline(hass, our_pipeline(hass), wake_word_id="hey_eve")
    await add_phrase(hass, entry, "hey jarvis")
    assert issues(hass)["phrases_unused"].translation_placeholders["phrases"] == "- **hey jarvis**"

    await assist_pipeline.async_update_pipeline(
        hass,
        assist_pipeline.async_get_pipeline(hass),
        wake_word_entity="wake_word.eveflow",
        wake_word_id="hey_jarvis",
    )
    assert "phrases_unused" not in issues(hass)


async def test_only_pipelines_on_our_engine_count(hass, entry):
    await assist_pipeline.async_update_pipeline(hass, our_pipeline(hass), wake_word_id="ok_nabu")
    assert "phrase_missing" in issues(hass)

    await assist_pipeline.async_update_pipeline(
        hass, our_pipeline(hass), wake_word_entity="wake_word.openwakeword"
    )
    assert "phrase_missing" not in issues(hass)


async def test_a_phrase_that_stops_being_usable(hass, wake_model, wake_entry):
    await add_phrase(hass, wake_entry, "Hallo Jürgen")
    await hass.config.async_update(language="de")

    await until_state(hass, "sensor.hallo_jurgen_status", "refused")
    texts = issues(hass)["phrase_refused"].translation_placeholders
    assert texts["phrase"] == "Hallo Jürgen"
    assert "Spracherkennungsmodell" in texts["reason"]

    await call(hass, "turn_off", "switch.hallo_jurgen_listen")
    assert issues(hass) == {}


async def test_unusable_hotwords_are_named_as_text_and_the_rest_work(hass, entry):
    await call(hass, "add_item", HOTWORDS, item="Zigbee")
    await call(hass, "add_item", HOTWORDS, item="🔥")
    await call(hass, "add_item", HOTWORDS, item="<b>{{ a }}\n# @b/c", description="weight: much")

    listed = issues(hass)["hotwords_refused"].translation_placeholders["hotwords"].splitlines()
    assert len(listed) == 2
    assert listed[0].startswith(r"- **\<b\>\{\{ a \}\} \# \@b\/c**: Its description")
    assert listed[1].startswith("- **🔥**: It has no letters")
    assert state(hass, "sensor.eveflow_active_hotwords") == "1"

    await call(hass, "remove_item", HOTWORDS, item="<b>{{ a }} # @b/c")
    await call(hass, "update_item", HOTWORDS, item="🔥", description="sounds like: fireplace")
    assert "hotwords_refused" not in issues(hass)


async def test_an_unusable_exposed_name_can_be_left_out(hass, entry):
    hass.states.async_set("light.fire", "on", {"friendly_name": "🔥"})
    await until(lambda: "hotwords_refused" in issues(hass))

    await call(hass, "add_item", HOTWORDS, item="🔥", description="weight: 0")
    assert "hotwords_refused" not in issues(hass)


async def test_skipped_wake_checks_show_while_the_server_reports_them(hass, entry):
    sensor, coordinator = "binary_sensor.eveflow_wake_checks_skipped", entry.runtime_data
    healthy = coordinator.data
    coordinator.async_set_updated_data(
        replace(healthy, wake=replace(healthy.wake, overloaded=True))
    )
    assert (state(hass, sensor), "wake_overloaded" in issues(hass)) == ("on", True)

    coordinator.async_set_updated_data(healthy)
    assert (state(hass, sensor), "wake_overloaded" in issues(hass)) == ("off", False)


async def test_a_missing_keyword_model(hass, tmp_path, wake_model):
    with Server(tmp_path, "--only", "wake", has_models=False) as server:
        await set_up(hass, server)
        ((kind, issue),) = issues(hass).items()
        assert (kind, issue.severity) == ("wake_model_missing", IssueSeverity.ERROR)

        server.arguments += wake_model
        await restart(server)
        await until(lambda: not issues(hass))


async def test_parakeet_stands_in_for_a_missing_keyword_model(hass, tmp_path):
    with Server(tmp_path, "--wake-model", tmp_path / "missing") as server:
        await set_up(hass, server)

        assert issues(hass)["wake_model_missing"].severity == IssueSeverity.WARNING
        assert state(hass, "sensor.hey_eve_heard_by") == "parakeet"


async def test_a_missing_speech_model(hass, tmp_path, wake_model):
    with Server(tmp_path, *wake_model, "--asr-model", tmp_path) as server:
        entry = await set_up(hass, server)
        assert list(issues(hass)) == ["asr_problem"]

        await hass.config_entries.async_remove(entry.entry_id)
        assert issues(hass) == {}


async def test_settings_that_the_server_cannot_store(hass, wake_server, wake_entry):
    stored = wake_server.data_dir / "settings.json"
    stored.unlink()
    stored.mkdir()
    await call(hass, "set_value", "number.hey_eve_sensitivity", value=0.6)
    assert list(issues(hass)) == ["settings_rejected"]

    stored.rmdir()
    await call(hass, "set_value", "number.hey_eve_sensitivity", value=0.7)
    assert issues(hass) == {}
