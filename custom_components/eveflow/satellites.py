"""Gets satellites listening again after the Wyoming entry was away.

A satellite that streams to a wake word engine gives up for good when its run finds no engine.
It starts again when Home Assistant connects to it anew, which a reload of its entry does.
"""

from collections.abc import Iterable, Iterator
from typing import Final

from homeassistant.components import assist_pipeline
from homeassistant.components.assist_pipeline import Pipeline, PipelineEvent, PipelineEventType
from homeassistant.components.assist_pipeline.pipeline import KEY_ASSIST_PIPELINE
from homeassistant.components.assist_pipeline.select import get_chosen_pipeline
from homeassistant.config_entries import ConfigEntry, ConfigEntryState
from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers import entity_registry as er

from .const import LOGGER, WYOMING

_NO_WAKE_ENGINE: Final = {"wake-provider-missing", "wake-engine-missing"}
# The errors that each kind of satellite doesn't try again after.
_FINAL_ERRORS: Final = {
    "esphome": _NO_WAKE_ENGINE,
    WYOMING: _NO_WAKE_ENGINE | {"stt-provider-missing"},
}


async def async_restart_satellites(
    hass: HomeAssistant, wyoming: ConfigEntry, *, renew_runs: bool
) -> None:
    """Restart the satellites that gave up on this entry's engines.

    A run that waits for the wake word holds on to the speech-to-text entity that it began with,
    and so to its idea of who ends a command. `renew_runs` ends those runs too.
    """
    entities = er.async_entries_for_config_entry(er.async_get(hass), wyoming.entry_id)
    engines = {entity.entity_id for entity in entities}
    pipelines = assist_pipeline.async_get_pipelines(hass)
    ours = {p.id for p in pipelines if engines & {p.wake_word_entity, p.stt_engine}}
    entry_ids = set(_given_up(hass, ours))
    if renew_runs:
        transcribing = [pipeline for pipeline in pipelines if pipeline.stt_engine in engines]
        for pipeline in transcribing:
            # Saving a pipeline aborts its waiting runs. ESPHome starts anew; Wyoming doesn't.
            await assist_pipeline.async_update_pipeline(hass, pipeline)
        entry_ids.update(_wyoming_satellites(hass, transcribing))
    for entry_id in entry_ids:
        entry = hass.config_entries.async_get_entry(entry_id)
        if entry and entry.state is ConfigEntryState.LOADED:
            LOGGER.info("Reconnecting the satellite %s, so that it listens again", entry.title)
            hass.config_entries.async_schedule_reload(entry_id)


@callback
def _given_up(hass: HomeAssistant, pipeline_ids: set[str]) -> Iterator[str]:
    """The entries of satellites whose latest run, on one of these pipelines, found no engine."""
    registry = er.async_get(hass)
    for satellite_id, (pipeline_id, events) in _latest_runs(hass).items():
        satellite = registry.async_get(satellite_id)
        errors = {e.data["code"] for e in events if e.type is PipelineEventType.ERROR and e.data}
        if (
            pipeline_id in pipeline_ids
            and satellite
            and satellite.config_entry_id
            and errors & _FINAL_ERRORS.get(satellite.platform, set())
        ):
            yield satellite.config_entry_id


def _latest_runs(hass: HomeAssistant) -> dict[str, tuple[str, list[PipelineEvent]]]:
    """Each satellite's latest pipeline and events, from the ten runs that Assist keeps of each."""
    runs = [
        (pipeline_id, run.events)
        for pipeline_id, kept in hass.data[KEY_ASSIST_PIPELINE].pipeline_debug.items()
        for run in kept.values()
        if run.events
    ]
    runs.sort(key=lambda run: run[1][0].timestamp)
    return {
        satellite_id: (pipeline_id, events)
        for pipeline_id, events in runs
        if (satellite_id := (events[0].data or {}).get("satellite_id"))
    }


@callback
def _wyoming_satellites(hass: HomeAssistant, pipelines: Iterable[Pipeline]) -> Iterator[str]:
    """The entries of the Wyoming satellites that use one of these pipelines."""
    pipeline_ids = {pipeline.id for pipeline in pipelines}
    for entry in hass.config_entries.async_loaded_entries(WYOMING):
        if device := entry.runtime_data.device:
            chosen = get_chosen_pipeline(hass, WYOMING, device.satellite_id)
            if assist_pipeline.async_get_pipeline(hass, chosen).id in pipeline_ids:
                yield entry.entry_id
