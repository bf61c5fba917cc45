"""Satellites that gave up on a missing engine."""

import asyncio

import pytest
from homeassistant.components import assist_pipeline, stt
from homeassistant.components.assist_pipeline import PipelineStage
from homeassistant.config_entries import ConfigEntryState
from homeassistant.core import Context
from homeassistant.helpers import entity_registry as er
from pytest_homeassistant_custom_component.common import MockConfigEntry

from tests_ha.support import until

from .common import our_pipeline, stop


def add_esphome_satellite(hass, name):
    entry = MockConfigEntry(domain="esphome", title=name, state=ConfigEntryState.LOADED)
    entry.add_to_hass(hass)
    registry = er.async_get(hass)
    return registry.async_get_or_create("assist_satellite", "esphome", name, config_entry=entry)


async def run(hass, satellite, pipeline, start_stage):
    """Begin a run as a satellite's entity does, and give its errors."""
    events = []

    async def no_audio():
        return
        yield

    await assist_pipeline.async_pipeline_from_audio_stream(
        hass,
        context=Context(),
        event_callback=events.append,
        stt_metadata=stt.SpeechMetadata("", "wav", "pcm", 16, 16_000, 1),
        stt_stream=no_audio(),
        pipeline_id=pipeline.id,
        satellite_id=satellite.entity_id,
        start_stage=start_stage,
        end_stage=PipelineStage.STT,
    )
    return [event.data["code"] for event in events if event.type == "error"]


@pytest.fixture
def reloaded(hass, monkeypatch):
    """The titles of the entries that are to be reloaded, which for ESPHome needs a device."""
    titles, entries = [], hass.config_entries
    monkeypatch.setattr(
        entries,
        "async_schedule_reload",
        lambda key: titles.append(entries.async_get_entry(key).title),
    )
    yield titles
    for entry in entries.async_entries("esphome"):
        entry.mock_state(hass, ConfigEntryState.NOT_LOADED)


async def test_only_those_that_gave_up_on_us_are_reconnected(
    hass, wake_server, wake_entry, reloaded
):
    (wyoming,) = hass.config_entries.async_entries("wyoming")
    other = assist_pipeline.async_get_pipeline(hass)
    await assist_pipeline.async_update_pipeline(
        hass, other, wake_word_entity="wake_word.other", stt_engine="stt.other", stt_language="en"
    )
    await assist_pipeline.async_update_pipeline(
        hass, our_pipeline(hass), stt_engine="stt.other", stt_language="en"
    )
    await stop(hass, wake_server, wake_entry)
    await hass.config_entries.async_reload(wyoming.entry_id)
    for name, pipeline, stage, error in [
        ("Atom Echo", our_pipeline(hass), PipelineStage.WAKE_WORD, "wake-provider-missing"),
        ("Wakes by itself", our_pipeline(hass), PipelineStage.STT, "stt-provider-missing"),
        ("On another engine", other, PipelineStage.WAKE_WORD, "wake-provider-missing"),
    ]:
        assert await run(hass, add_esphome_satellite(hass, name), pipeline, stage) == [error]

    await asyncio.to_thread(wake_server.start)

    await until(lambda: wyoming.state is ConfigEntryState.LOADED)
    await hass.async_block_till_done()
    assert set(reloaded) == {"Atom Echo"}
