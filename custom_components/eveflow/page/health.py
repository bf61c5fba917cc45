"""The answer to "Is it working?": a few findings, each the key of a sentence in the page."""

from typing import Any, Final

from awesomeversion import AwesomeVersion
from homeassistant.components import assist_pipeline
from homeassistant.const import STATE_UNAVAILABLE, Platform
from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers import issue_registry as ir
from homeassistant.loader import async_get_loaded_integration

from ..const import CONF_ASR, CONF_WAKE, DOMAIN
from ..coordinator import EveflowConfigEntry
from ..phrase import async_phrases_in_force
from ..protocol import Json, Status, WakeStatus
from ..wyoming_entry import async_engine

_INTEGRATION: Final = f"/config/integrations/integration/{DOMAIN}"
_ASSISTANTS: Final = "/config/voice-assistants/assistants"
_REPAIRS: Final = "/config/repairs"
# Where each finding's next step is taken.
_LINKS: Final = {
    "cannot_connect": _INTEGRATION,
    "not_eveflow": _INTEGRATION,
    "invalid_auth": _REPAIRS,
    "no_phrase": _INTEGRATION,
    "no_satellites": _ASSISTANTS,
    "no_assistant": _ASSISTANTS,
    "assistant_wake_only": _ASSISTANTS,
    "repairs": _REPAIRS,
    "no_server": _INTEGRATION,
}


def finding(level: str, key: str, **values: Any) -> Json:
    """`level` is "ok", "info", "warning" or "error"."""
    return {"level": level, "key": key, "values": values, "link": _LINKS.get(key)}


async def async_findings(hass: HomeAssistant, entry: EveflowConfigEntry) -> list[Json]:
    coordinator = entry.runtime_data
    if coordinator.outage:
        return [finding("error", coordinator.outage.key)]
    status = coordinator.data
    findings = [_server(status), *_versions(hass, status)]
    if status.wake and status.wake.available:
        findings += _satellites(hass, entry, status.wake)
    findings.append(await _async_assistants(hass, entry))
    return findings


@callback
def async_repairs(hass: HomeAssistant) -> list[Json]:
    count = sum(
        issue.domain == DOMAIN and issue.active and not issue.dismissed_version
        for issue in ir.async_get(hass).issues.values()
    )
    return [finding("warning", "repairs", count=count)] if count else []


def _server(status: Status) -> Json:
    if status.loading:
        return finding("info", "loading")
    for key, half in (("asr_problem", status.asr), ("wake_problem", status.wake)):
        if half and (half.problem or not half.available):
            return finding("warning" if half.available else "error", key, problem=half.problem)
    halves = "_wake" * (status.wake is not None) + "_asr" * (status.asr is not None)
    return finding("ok", f"ready{halves}")


def _versions(hass: HomeAssistant, status: Status) -> list[Json]:
    ours, theirs = async_get_loaded_integration(hass, DOMAIN).version, status.server_version
    if not status.history:
        return [finding("warning", "older_server", server=theirs)]
    if ours and theirs and AwesomeVersion(theirs).valid and AwesomeVersion(theirs) > ours:
        return [finding("warning", "older_integration", server=theirs, integration=str(ours))]
    return []


def _satellites(hass: HomeAssistant, entry: EveflowConfigEntry, wake: WakeStatus) -> list[Json]:
    usable = {name for name, report in wake.phrases.items() if report.state != "refused"}
    if not usable:
        return [finding("warning", "no_phrase")]
    if wake.streams:
        texts = {p.name: p.text for p in async_phrases_in_force(hass, entry)}
        phrases = [texts.get(name, name.replace("_", " ")) for name in sorted(usable)]
        listening = finding("ok", "listening", count=wake.streams, phrases=phrases)
        return [listening, *([finding("warning", "overloaded")] if wake.overloaded else [])]
    satellites = hass.states.async_all(Platform.ASSIST_SATELLITE)
    if count := sum(satellite.state != STATE_UNAVAILABLE for satellite in satellites):
        return [finding("info", "not_streaming", count=count)]
    return [finding("warning", "no_satellites")]


async def _async_assistants(hass: HomeAssistant, entry: EveflowConfigEntry) -> Json:
    pipelines = assist_pipeline.async_get_pipelines(hass)
    stt, wake = [await async_engine(hass, entry.data, half) for half in (CONF_ASR, CONF_WAKE)]
    if names := [p.name for p in pipelines if stt and p.stt_engine == stt]:
        return finding("ok", "assistant", count=len(names), names=names)
    if names := [p.name for p in pipelines if wake and p.wake_word_entity == wake]:
        level, key = ("info", "assistant_wake_only") if stt else ("ok", "assistant")
        return finding(level, key, count=len(names), names=names)
    return finding("error", "no_assistant")
