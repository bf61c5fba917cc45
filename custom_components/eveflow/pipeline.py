"""The Assist pipeline that set-up offers."""

from typing import Any

from homeassistant.components import assist_pipeline, stt
from homeassistant.components.assist_pipeline import Pipeline
from homeassistant.components.assist_pipeline.pipeline import (
    KEY_ASSIST_PIPELINE,
    PipelineStorageCollection,
)
from homeassistant.core import HomeAssistant, callback
from homeassistant.util import language as language_util

from .const import CONF_ASR, CONF_WAKE, NAME
from .wyoming_entry import Server, async_engine


class PipelineError(Exception):
    """The pipeline can't be made. The argument names the translated message."""


@callback
def async_pipeline_store(hass: HomeAssistant) -> PipelineStorageCollection:
    """Assist's public functions can neither copy a pipeline nor report a change to one."""
    return hass.data[KEY_ASSIST_PIPELINE].pipeline_store


@callback
def async_our_pipeline(hass: HomeAssistant) -> Pipeline | None:
    return next((p for p in assist_pipeline.async_get_pipelines(hass) if p.name == NAME), None)


async def async_set_up_pipeline(hass: HomeAssistant, server: Server) -> Pipeline:
    """Copy the preferred pipeline, with this server's engines.

    If we made one before, it gets the engines instead: so a wake server and a
    speech-to-text server end up in one pipeline.
    """
    existing = async_our_pipeline(hass)
    template = existing or assist_pipeline.async_get_pipeline(hass)
    settings: dict[str, Any] = template.to_json() | {"name": NAME}
    del settings["id"]
    if engine := await async_engine(hass, server, CONF_ASR):
        settings |= {"stt_engine": engine, "stt_language": _stt_language(hass, engine, template)}
    if engine := await async_engine(hass, server, CONF_WAKE):
        # With no id, a pipeline accepts every phrase.
        settings |= {"wake_word_entity": engine, "wake_word_id": None}
    store = async_pipeline_store(hass)
    if existing:
        return await store.async_update_item(existing.id, settings)
    return await store.async_create_item(settings)


def _stt_language(hass: HomeAssistant, engine_id: str, pipeline: Pipeline) -> str:
    engine = stt.async_get_speech_to_text_engine(hass, engine_id)
    if engine is None:
        raise PipelineError("wyoming_unavailable")
    languages = language_util.matches(
        pipeline.language, engine.supported_languages, country=hass.config.country
    )
    if not languages:
        raise PipelineError("unsupported_language")
    return languages[0]
