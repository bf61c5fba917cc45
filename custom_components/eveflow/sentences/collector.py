"""Gathers the sentences from all their sources, and notices when one changes."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Final

from homeassistant.components import assist_pipeline, conversation
from homeassistant.components.conversation.agent_manager import get_agent_manager
from homeassistant.components.conversation.const import IntentSource
from homeassistant.const import EVENT_CALL_SERVICE, EVENT_STATE_CHANGED, MATCH_ALL, SERVICE_RELOAD
from homeassistant.core import CALLBACK_TYPE, HomeAssistant, callback

from ..names import Home
from ..pipeline import async_pipeline_store
from ..protocol import Json, RefusedSet, size_of
from . import automations
from .files import SentenceFiles, choose_variants, read_files
from .sets import SentenceSet, fit

CONFIGURED: Final = "configuration.yaml (conversation)"


class SentenceCollector:
    """Like Home Assistant, it reads the files once, and again on `conversation.reload`."""

    def __init__(self, hass: HomeAssistant) -> None:
        self._hass = hass
        self._configured: Json = {}
        self._files = SentenceFiles()
        # The language variants that the files were read for; None if they are outdated.
        self._read_for: dict[str, str] | None = None

    @callback
    def async_track(self, action: Callable[[], None]) -> list[CALLBACK_TYPE]:
        """Call `action` whenever the sentences may have changed, until the results are called."""

        @callback
        def changed(_: object = None) -> None:
            action()

        @callback
        def reloaded(_: object) -> None:
            self._read_for = None
            action()

        @callback
        def intents_changed(sources: Mapping[IntentSource, Json]) -> None:
            if IntentSource.CONFIG in sources:
                # Without their metadata, which holds a path.
                self._configured = {
                    name: {"data": [{"sentences": data["sentences"]} for data in intent["data"]]}
                    for name, intent in sources[IntentSource.CONFIG]["intents"].items()
                }
            action()

        async def pipelines_changed(_: object) -> None:
            action()

        bus = self._hass.bus
        return [
            bus.async_listen(EVENT_CALL_SERVICE, reloaded, event_filter=_is_reload),
            bus.async_listen(EVENT_STATE_CHANGED, changed, automations.activity_changed),
            get_agent_manager(self._hass).subscribe_intents(intents_changed),
            async_pipeline_store(self._hass).async_add_change_set_listener(pipelines_changed),
        ]

    async def async_collect(
        self, home: Home, languages: list[str], stt_engine: str | None, room: int
    ) -> tuple[Json, list[RefusedSet]]:
        """The layer's `sentences` in at most `room` bytes, and the sets that had to be left out."""
        hass = self._hass
        variants = choose_variants(self._language_tags(stt_engine), languages)
        if variants != self._read_for:
            # Set first, so that a reload during the reading isn't forgotten.
            self._read_for = variants
            self._files = await hass.async_add_executor_job(
                read_files, Path(hass.config.config_dir), variants
            )
        configs = automations.async_get_configs(hass)
        triggers = get_agent_manager(hass).trigger_sentences
        return await hass.async_add_executor_job(self._assemble, home, configs, triggers, room)

    def _language_tags(self, stt_engine: str | None) -> list[str]:
        """The languages that Assist is asked in, first those of the pipelines on this server."""
        pipelines = assist_pipeline.async_get_pipelines(self._hass)
        tags = [
            pipeline.conversation_language
            if pipeline.conversation_language not in (None, MATCH_ALL)
            else pipeline.language
            for pipeline in sorted(pipelines, key=lambda p: p.stt_engine != stt_engine)
        ]
        return [*tags, self._hass.config.language]

    def _assemble(
        self, home: Home, configs: dict[str, Json], triggers: list[str], room: int
    ) -> tuple[Json, list[RefusedSet]]:
        sets, invalid = automations.sets_of(configs, triggers)
        if self._configured:
            sets.append(SentenceSet(CONFIGURED, None, {"intents": self._configured}))
        layer = {"enabled": True, "built_in": self._files.built_in, "home": home, "sets": []}
        # The files come last, since only they can be large enough to crowd others out.
        kept, unfit = fit([*sets, *self._files.sets], room - size_of(layer))
        return layer | {"sets": kept}, [*self._files.refused, *invalid, *unfit]


@callback
def _is_reload(data: Mapping[str, Any]) -> bool:
    return (data["domain"], data["service"]) == (conversation.DOMAIN, SERVICE_RELOAD)
