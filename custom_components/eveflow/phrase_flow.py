"""The form that adds or edits a wake phrase."""

from dataclasses import replace
from typing import Any, Final

import probatio
from homeassistant.config_entries import (
    SOURCE_USER,
    ConfigEntryState,
    ConfigSubentryFlow,
    SubentryFlowResult,
)
from homeassistant.const import CONF_LANGUAGE
from homeassistant.helpers.selector import (
    LanguageSelector,
    LanguageSelectorConfig,
    TextSelector,
    TextSelectorConfig,
)

from .client import ClientError, RejectedError
from .coordinator import EveflowConfigEntry
from .messages import async_connection_text, async_explain, escape_markdown, one_line
from .phrase import Phrase, is_duplicate, new_name
from .protocol import MAX_PHRASES

CONF_TEXT: Final = "text"
CONF_SPELLINGS: Final = "spellings"
VOICE_PE_FIRMWARE: Final = "https://ohf-voice.github.io/voice-pe-alt-firmware/"


class PhraseFlow(ConfigSubentryFlow):
    """The server judges the phrase before it is kept, if it can be reached."""

    _phrase: Phrase | None = None

    async def async_step_user(self, user_input: dict[str, Any] | None = None) -> SubentryFlowResult:
        if len(self._get_entry().subentries) >= MAX_PHRASES:
            return self.async_abort(
                reason="too_many_phrases", description_placeholders={"limit": str(MAX_PHRASES)}
            )
        return await self.async_step_edit()

    async def async_step_reconfigure(
        self, user_input: dict[str, Any] | None = None
    ) -> SubentryFlowResult:
        self._phrase = Phrase(**self._get_reconfigure_subentry().data)
        return await self.async_step_edit()

    async def async_step_edit(self, user_input: dict[str, Any] | None = None) -> SubentryFlowResult:
        entry: EveflowConfigEntry = self._get_entry()
        if entry.state is not ConfigEntryState.LOADED:
            return self.async_abort(reason="not_connected")
        if user_input is None:
            return self._show_form()

        phrase = self._phrase = self._read(user_input)
        if is_duplicate(entry, phrase):
            return self._show_form({CONF_TEXT: "duplicate"})
        try:
            report = await entry.runtime_data.async_check(phrase)
        except RejectedError as error:
            return self._show_form({"base": error.key}, str(error))
        except ClientError as error:
            return self._show_warning("unchecked", async_connection_text(self.hass, error.key))
        reason = async_explain(self.hass, report.code, report.reason)
        if report.state == "refused":
            return self._show_form({"base": "refused"}, reason)
        if report.state == "weak":
            return self._show_warning("weak", reason)
        return await self.async_step_save()

    async def async_step_weak(self, user_input: None = None) -> SubentryFlowResult:
        """Reached only when the dialog is opened again while the menu is up."""
        return await self.async_step_edit()

    async_step_unchecked = async_step_weak

    async def async_step_save(self, user_input: None = None) -> SubentryFlowResult:
        phrase = self._phrase
        assert phrase is not None
        if self.source == SOURCE_USER:
            return self.async_create_entry(
                title=phrase.text, data=phrase.to_json(), unique_id=phrase.name
            )
        return self.async_update_and_abort(
            self._get_entry(),
            self._get_reconfigure_subentry(),
            title=phrase.text,
            data=phrase.to_json(),
        )

    def _read(self, user_input: dict[str, Any]) -> Phrase:
        text = one_line(user_input[CONF_TEXT])
        if self.source == SOURCE_USER:
            phrase = Phrase(name=new_name(self._get_entry(), text), text=text)
        else:
            phrase = Phrase(**self._get_reconfigure_subentry().data)
        spellings = dict.fromkeys(map(one_line, user_input.get(CONF_SPELLINGS, ())))
        phrase = phrase.reworded(text, [spelling for spelling in spellings if spelling])
        return replace(phrase, language=user_input.get(CONF_LANGUAGE))

    def _show_warning(self, step_id: str, reason: str) -> SubentryFlowResult:
        assert self._phrase is not None
        return self.async_show_menu(
            step_id=step_id,
            menu_options=["edit", "save"],
            description_placeholders={
                "phrase": escape_markdown(self._phrase.text),
                "reason": escape_markdown(reason),
            },
        )

    def _show_form(
        self, errors: dict[str, str] | None = None, reason: str = ""
    ) -> SubentryFlowResult:
        entry: EveflowConfigEntry = self._get_entry()
        # The keyword model knows English; the speech-to-text model hears the other languages.
        asr = entry.runtime_data.data.asr
        languages = {"en", *(asr.languages if asr else ())}
        if self._phrase and self._phrase.language:
            languages.add(self._phrase.language)
        schema = probatio.Schema(
            {
                probatio.Required(CONF_TEXT): TextSelector(),
                probatio.Optional(CONF_LANGUAGE): LanguageSelector(
                    LanguageSelectorConfig(languages=sorted(languages))
                ),
                probatio.Optional(CONF_SPELLINGS): TextSelector(TextSelectorConfig(multiple=True)),
            }
        )
        return self.async_show_form(
            step_id="edit",
            data_schema=self.add_suggested_values_to_schema(
                schema, self._phrase.to_json() if self._phrase else None
            ),
            errors=errors,
            description_placeholders={"reason": reason, "firmware_url": VOICE_PE_FIRMWARE},
        )
