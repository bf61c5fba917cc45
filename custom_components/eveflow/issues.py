"""Raises and withdraws repairs."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Final

from homeassistant.components import assist_pipeline
from homeassistant.const import CONF_HOST, CONF_PORT
from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers import issue_registry as ir
from homeassistant.helpers.collection import CollectionChange

from .client import InvalidTokenError
from .const import CONF_WAKE, DOMAIN, NAME
from .coordinator import EveflowConfigEntry
from .hotwords import overridden
from .messages import async_connection_text, async_explain, escape_markdown
from .phrase import async_phrases_in_force
from .pipeline import async_pipeline_store
from .protocol import MAX_HOTWORDS, AsrStatus, WakeStatus
from .wyoming_entry import async_engine

MAX_LISTED: Final = 10


@dataclass(frozen=True)
class Issue:
    """`subject` tells apart issues of one kind. `texts` are shown as typed."""

    kind: str
    texts: dict[str, str]
    subject: str = ""
    severity: ir.IssueSeverity = ir.IssueSeverity.ERROR
    markdown: dict[str, str] = field(default_factory=dict)
    pipeline_id: str | None = None


class IssueReporter:
    """Keeps one entry's repairs in step with its server and with the pipelines."""

    def __init__(self, hass: HomeAssistant, entry: EveflowConfigEntry) -> None:
        self._hass = hass
        self._entry = entry
        self._coordinator = entry.runtime_data
        self._wake_entity: str | None = None
        self._raised: dict[str, Issue] = {}
        self._stopped = False

    @callback
    def async_start(self) -> None:
        entry, store = self._entry, async_pipeline_store(self._hass)
        entry.async_on_unload(self._coordinator.async_add_listener(self._update))
        entry.async_on_unload(store.async_add_change_set_listener(self._async_pipelines_changed))
        entry.async_on_unload(self._stop)
        entry.async_create_task(self._hass, self._async_pipelines_changed(()))

    @callback
    def _stop(self) -> None:
        self._stopped = True
        self._show(())

    async def _async_pipelines_changed(self, _: Iterable[CollectionChange]) -> None:
        self._wake_entity = await async_engine(self._hass, self._entry.data, CONF_WAKE)
        self._update()

    @callback
    def _update(self) -> None:
        if not self._stopped:
            self._show(self._issues())

    def _show(self, issues: Iterable[Issue]) -> None:
        wanted = {f"{self._entry.entry_id}_{i.kind}_{i.subject}".rstrip("_"): i for i in issues}
        for issue_id in self._raised.keys() - wanted.keys():
            ir.async_delete_issue(self._hass, DOMAIN, issue_id)
        for issue_id, issue in wanted.items():
            if issue == self._raised.get(issue_id):
                continue
            texts = {"server": self._entry.title} | issue.texts
            ir.async_create_issue(
                self._hass,
                DOMAIN,
                issue_id,
                is_fixable=issue.pipeline_id is not None,
                data={"pipeline_id": issue.pipeline_id},
                severity=issue.severity,
                translation_key=issue.kind,
                translation_placeholders=issue.markdown
                | {key: escape_markdown(text) for key, text in texts.items()},
            )
        self._raised = wanted

    def _issues(self) -> Iterator[Issue]:
        status = self._coordinator.data
        outage = self._coordinator.outage
        # For a wrong token, Home Assistant has a repair of its own that asks for the new one.
        if outage and not isinstance(outage, InvalidTokenError):
            address = f"{self._entry.data[CONF_HOST]}:{self._entry.data[CONF_PORT]}"
            cause = async_connection_text(self._hass, outage.key)
            yield Issue("not_connected", {"address": address, "cause": cause})
        if rejection := self._coordinator.rejection:
            yield Issue("settings_rejected", {"problem": rejection})
        if status.wake:
            yield from self._wake_issues(status.wake)
            yield from self._pipeline_issues(status.wake)
        if status.asr:
            yield from self._asr_issues(status.asr)

    def _wake_issues(self, wake: WakeStatus) -> Iterator[Issue]:
        if wake.problem:
            yield Issue("wake_model_missing", {"problem": wake.problem}, severity=_severity(wake))
        if wake.overloaded:
            yield Issue("wake_overloaded", {}, severity=ir.IssueSeverity.WARNING)
        for phrase in async_phrases_in_force(self._hass, self._entry):
            report = wake.phrases.get(phrase.name)
            # With no model at all every phrase is refused, and one repair says it.
            if wake.available and phrase.enabled and report and report.state == "refused":
                reason = async_explain(self._hass, report.code, report.reason)
                yield Issue(
                    "phrase_refused", {"phrase": phrase.text, "reason": reason}, phrase.name
                )

    def _pipeline_issues(self, wake: WakeStatus) -> Iterator[Issue]:
        pipelines = [
            pipeline
            for pipeline in assist_pipeline.async_get_pipelines(self._hass)
            if self._wake_entity and pipeline.wake_word_entity == self._wake_entity
        ]
        phrases = async_phrases_in_force(self._hass, self._entry)
        # A phrase that is switched off isn't missing: automations do that on purpose.
        known = {None, *wake.phrases, *(phrase.name for phrase in phrases)}
        broken = [pipeline for pipeline in pipelines if pipeline.wake_word_id not in known]
        for pipeline in broken:
            name = str(pipeline.wake_word_id)
            words = self._coordinator.settings.phrase_texts.get(name, name.replace("_", " "))
            texts = {"pipeline": pipeline.name, "phrase": words}
            yield Issue("phrase_missing", texts, pipeline.id, pipeline_id=pipeline.id)

        # Home Assistant's editor can't save "any phrase": it puts in the first one unasked.
        accepted = {pipeline.wake_word_id for pipeline in pipelines}
        unused = [p.text for p in phrases if p.enabled and p.name not in accepted]
        if pipelines and unused and None not in accepted and not broken:
            pipeline = min(pipelines, key=lambda pipeline: pipeline.name != NAME)
            yield Issue(
                "phrases_unused",
                {"pipeline": pipeline.name},
                severity=ir.IssueSeverity.WARNING,
                markdown={"phrases": _bullets([f"**{escape_markdown(text)}**" for text in unused])},
                pipeline_id=pipeline.id,
            )

    def _asr_issues(self, asr: AsrStatus) -> Iterator[Issue]:
        warning = ir.IssueSeverity.WARNING
        if asr.problem:
            yield Issue("asr_problem", {"problem": asr.problem}, severity=_severity(asr))
        if count := self._coordinator.layer.names_left_out:
            texts = {"count": str(count), "limit": str(MAX_HOTWORDS)}
            yield Issue("too_many_hotwords", texts, severity=warning)
        words = [
            self._line(word.text, "listed-twice", None)
            for word in overridden(self._coordinator.settings.words)
        ]
        words += [self._line(word.text, word.code, word.reason) for word in asr.refused]
        if words:
            markdown = {"hotwords": _bullets(words)}
            yield Issue("hotwords_refused", {}, severity=warning, markdown=markdown)
        sets = self._coordinator.layer.refused_sets + (
            asr.sentences.refused if asr.sentences else []
        )
        if sets:
            markdown = {"sets": _bullets([self._line(s.name, s.code, s.reason) for s in sets])}
            yield Issue("sentences_refused", {}, severity=warning, markdown=markdown)

    def _line(self, name: str, code: str | None, reason: str | None) -> str:
        explanation = async_explain(self._hass, code, reason)
        return f"**{escape_markdown(name)}**: {escape_markdown(explanation)}"


def _bullets(lines: list[str]) -> str:
    shown = lines if len(lines) <= MAX_LISTED else [*lines[:MAX_LISTED], "…"]
    return "\n".join(f"- {line}" for line in shown)


def _severity(half: WakeStatus | AsrStatus) -> ir.IssueSeverity:
    return ir.IssueSeverity.WARNING if half.available else ir.IssueSeverity.ERROR
