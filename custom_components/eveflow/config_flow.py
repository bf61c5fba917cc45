"""Set-up by Supervisor discovery, by zeroconf or by hand; reconfiguration and reauthentication."""

from collections.abc import Mapping
from typing import Any, Final, override

import probatio
from homeassistant.config_entries import (
    ConfigEntry,
    ConfigEntryState,
    ConfigFlow,
    ConfigFlowResult,
    ConfigSubentryData,
    ConfigSubentryFlow,
)
from homeassistant.const import CONF_HOST, CONF_PORT, CONF_TOKEN
from homeassistant.core import callback
from homeassistant.helpers import config_validation as cv
from homeassistant.helpers.selector import TextSelector, TextSelectorConfig, TextSelectorType
from homeassistant.helpers.service_info.hassio import HassioServiceInfo
from homeassistant.helpers.service_info.zeroconf import ZeroconfServiceInfo

from .client import ClientError
from .const import CONF_ASR, CONF_WAKE, DEFAULT_PORT, DOMAIN, LOGGER, NAME
from .coordinator import client_for, halves_of
from .messages import escape_markdown
from .phrase import DEFAULT_PHRASE, SUBENTRY_TYPE
from .phrase_flow import PhraseFlow
from .pipeline import PipelineError, async_our_pipeline, async_set_up_pipeline
from .wyoming_entry import (
    address_of,
    async_ensure_wyoming,
    async_entry_at,
    async_move_wyoming,
    discovered_address,
)
from .wyoming_sync import async_sync_wyoming

CONF_CREATE_PIPELINE: Final = "create_pipeline"

_PASSWORD: Final = TextSelector(TextSelectorConfig(type=TextSelectorType.PASSWORD))
_ADDRESS: Final = probatio.Schema(
    {
        probatio.Required(CONF_HOST): str,
        probatio.Required(CONF_PORT, default=DEFAULT_PORT): cv.port,
    }
)
TOKEN_SCHEMA: Final = probatio.Schema({probatio.Required(CONF_TOKEN): _PASSWORD})
USER_SCHEMA: Final = _ADDRESS.extend({probatio.Required(CONF_TOKEN): _PASSWORD})
RECONFIGURE_SCHEMA: Final = _ADDRESS.extend({probatio.Optional(CONF_TOKEN): _PASSWORD})


class EveflowConfigFlow(ConfigFlow, domain=DOMAIN):
    """An entry's unique id is the server's id, which is new after its data folder is wiped.

    It is never the Supervisor's discovery id: Home Assistant would then delete the entry,
    and the user's phrases and hotwords with it, when the add-on is reinstalled.
    """

    VERSION = 1

    _data: dict[str, Any]
    _server_id: str
    _addon_name: str

    @classmethod
    @callback
    @override
    def async_get_supported_subentry_types(
        cls, config_entry: ConfigEntry
    ) -> dict[str, type[ConfigSubentryFlow]]:
        return {SUBENTRY_TYPE: PhraseFlow} if config_entry.data.get(CONF_WAKE) else {}

    @override
    async def async_step_user(self, user_input: dict[str, Any] | None = None) -> ConfigFlowResult:
        errors = {}
        if user_input is not None and not (errors := await self._async_try(user_input)):
            return await self._async_step_connected()
        schema = self.add_suggested_values_to_schema(
            USER_SCHEMA, user_input and address_of(user_input)
        )
        return self.async_show_form(step_id="user", data_schema=schema, errors=errors)

    @override
    async def async_step_hassio(self, discovery_info: HassioServiceInfo) -> ConfigFlowResult:
        self._data = discovered_address(discovery_info)
        self._data[CONF_TOKEN] = discovery_info.config[CONF_TOKEN]
        if entry := await async_entry_at(self.hass, DOMAIN, self._data):
            return await self._async_update(entry, "already_configured")
        # An earlier discovery that is still waiting may hold an outdated token.
        for flow in self._async_in_progress(match_context={"unique_id": discovery_info.uuid}):
            self.hass.config_entries.flow.async_abort(flow["flow_id"])
        await self.async_set_unique_id(discovery_info.uuid)
        self._abort_if_unique_id_configured()
        self._addon_name = discovery_info.name
        self.context["title_placeholders"] = {"name": discovery_info.name}
        return await self.async_step_hassio_confirm()

    async def async_step_hassio_confirm(
        self, user_input: dict[str, Any] | None = None
    ) -> ConfigFlowResult:
        errors = {}
        if user_input is not None and not (errors := await self._async_try(self._data)):
            return await self._async_step_connected()
        return self.async_show_form(
            step_id="hassio_confirm",
            description_placeholders={"addon": escape_markdown(self._addon_name)},
            errors=errors,
            last_step=False,
        )

    @override
    async def async_step_zeroconf(self, discovery_info: ZeroconfServiceInfo) -> ConfigFlowResult:
        properties = discovery_info.properties
        if properties.get("eveflow") != "1" or not properties.get("id") or not discovery_info.port:
            return self.async_abort(reason="not_eveflow")
        self._data = discovered_address(discovery_info)
        entry = await self.async_set_unique_id(properties["id"])
        if await async_entry_at(self.hass, DOMAIN, self._data):
            return self.async_abort(reason="already_configured")
        # Anyone can announce an id, so a new address counts only once it has proved the token.
        if entry and _is_lost(entry) and not await self._async_try({**entry.data, **self._data}):
            return await self._async_update(entry, "already_configured")
        self._abort_if_unique_id_configured()
        self.context["title_placeholders"] = {"name": f"{NAME} ({discovery_info.host})"}
        return await self.async_step_zeroconf_confirm()

    async def async_step_zeroconf_confirm(
        self, user_input: dict[str, Any] | None = None
    ) -> ConfigFlowResult:
        errors = {}
        if user_input and not (errors := await self._async_try(self._data | user_input)):
            return await self._async_step_connected()
        return self._async_ask_for_token("zeroconf_confirm", self._data, errors)

    async def async_step_reauth(self, entry_data: Mapping[str, Any]) -> ConfigFlowResult:
        return await self.async_step_reauth_confirm()

    async def async_step_reauth_confirm(
        self, user_input: dict[str, Any] | None = None
    ) -> ConfigFlowResult:
        entry, errors = self._get_reauth_entry(), {}
        if user_input and not (errors := await self._async_try({**entry.data, **user_input})):
            return await self._async_adopt(entry, "reauth_successful")
        return self._async_ask_for_token("reauth_confirm", entry.data, errors)

    async def async_step_reconfigure(
        self, user_input: dict[str, Any] | None = None
    ) -> ConfigFlowResult:
        entry, errors = self._get_reconfigure_entry(), {}
        if user_input:
            token = user_input.get(CONF_TOKEN) or entry.data[CONF_TOKEN]
            if not (errors := await self._async_try(user_input | {CONF_TOKEN: token})):
                return await self._async_adopt(entry, "reconfigure_successful")
        schema = self.add_suggested_values_to_schema(
            RECONFIGURE_SCHEMA, address_of(user_input or entry.data)
        )
        return self.async_show_form(step_id="reconfigure", data_schema=schema, errors=errors)

    async def async_step_pipeline(
        self, user_input: dict[str, Any] | None = None
    ) -> ConfigFlowResult:
        errors = {}
        if user_input is not None:
            self._abort_if_unique_id_configured()
            try:
                outcome = await self._async_set_up_assist(user_input[CONF_CREATE_PIPELINE])
            except PipelineError as error:
                errors["base"] = str(error)
            else:
                return self._async_create(outcome)
        # Don't suggest taking a whole pipeline away from another server.
        suggested = not (self._data[CONF_WAKE] and self._data[CONF_ASR]) or (
            async_our_pipeline(self.hass) is None
        )
        schema = probatio.Schema({probatio.Required(CONF_CREATE_PIPELINE, default=suggested): bool})
        return self.async_show_form(step_id="pipeline", data_schema=schema, errors=errors)

    async def _async_try(self, data: Mapping[str, Any]) -> dict[str, str]:
        """Connect and remember the server, or return the form's errors."""
        # Pasted values often bring a space or a line break along.
        data = {
            CONF_HOST: data[CONF_HOST].strip(),
            CONF_PORT: data[CONF_PORT],
            CONF_TOKEN: data[CONF_TOKEN].strip(),
        }
        client = client_for(data)
        try:
            await client.connect()
        except ClientError as error:
            LOGGER.debug("Can't use %r: %s", address_of(data), error)
            return {"base": error.key}
        await client.close()
        self._data, self._server_id = data | halves_of(client.status), client.server_id
        return {}

    @callback
    def _async_ask_for_token(
        self, step_id: str, address: Mapping[str, Any], errors: dict[str, str]
    ) -> ConfigFlowResult:
        return self.async_show_form(
            step_id=step_id,
            data_schema=TOKEN_SCHEMA,
            description_placeholders={"host": escape_markdown(address[CONF_HOST])},
            errors=errors,
        )

    async def _async_step_connected(self) -> ConfigFlowResult:
        entry = await self.async_set_unique_id(self._server_id, raise_on_progress=False)
        if entry is None or not entry.data:  # An ignored discovery has no data.
            entry = await async_entry_at(self.hass, DOMAIN, self._data)
        if entry is None:
            return await self.async_step_pipeline()
        if _is_lost(entry):
            return await self._async_adopt(entry, "reconfigure_successful")
        return self.async_abort(reason="already_configured")

    async def _async_adopt(self, entry: ConfigEntry, reason: str) -> ConfigFlowResult:
        """Give an entry the server that was just tried, which may be a new one."""
        owner = await self.async_set_unique_id(self._server_id, raise_on_progress=False)
        if owner is not None and owner is not entry:
            if owner.data:
                return self.async_abort(reason="already_configured")
            await self.hass.config_entries.async_remove(owner.entry_id)
        for flow in self._async_in_progress(match_context={"unique_id": self._server_id}):
            self.hass.config_entries.flow.async_abort(flow["flow_id"])
        return await self._async_update(entry, reason)

    async def _async_update(self, entry: ConfigEntry, reason: str) -> ConfigFlowResult:
        data = {**entry.data, **self._data}
        if not entry.disabled_by:
            await async_move_wyoming(self.hass, entry.data, data)
        # A loaded entry reloads by itself when its data changes.
        loaded = entry.state is ConfigEntryState.LOADED
        reload = _is_lost(entry) if entry.data == data else not loaded
        self.hass.config_entries.async_update_entry(entry, data=data)
        if reload:
            self.hass.config_entries.async_schedule_reload(entry.entry_id)
        return self.async_abort(reason=reason)

    async def _async_set_up_assist(self, create_pipeline: bool) -> str:
        """Return the name of the closing message."""
        wyoming = await async_ensure_wyoming(self.hass, self._data)
        await async_sync_wyoming(self.hass, self._data)
        if not create_pipeline and wyoming is not None:
            return "no_pipeline"
        if wyoming is None or wyoming.state is not ConfigEntryState.LOADED:
            raise PipelineError("wyoming_unavailable")
        pipeline = await async_set_up_pipeline(self.hass, self._data)
        wakes = self._data[CONF_WAKE]
        if pipeline.tts_engine is None:
            return "pipeline_without_voice" if wakes else "pipeline_without_voice_or_wake"
        return "pipeline" if wakes else "pipeline_without_wake"

    @callback
    def _async_create(self, outcome: str) -> ConfigFlowResult:
        title, subentries = NAME, []
        if not self._data[CONF_ASR]:
            title = f"{NAME} wake word"
        if self._data[CONF_WAKE]:
            subentries.append(
                ConfigSubentryData(
                    subentry_type=SUBENTRY_TYPE,
                    unique_id=DEFAULT_PHRASE.name,
                    title=DEFAULT_PHRASE.text,
                    data=DEFAULT_PHRASE.to_json(),
                )
            )
        else:
            title = f"{NAME} speech to text"
        return self.async_create_entry(
            title=title, data=self._data, subentries=subentries, description=outcome
        )


def _is_lost(entry: ConfigEntry) -> bool:
    """Whether the entry should be connected, but isn't."""
    if entry.state is ConfigEntryState.LOADED:
        return entry.runtime_data.outage is not None
    return entry.state is ConfigEntryState.SETUP_ERROR
