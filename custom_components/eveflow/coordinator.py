"""Keeps the connection up, the server's status here, and Home Assistant's settings there."""

import asyncio
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Final

from homeassistant.config_entries import ConfigEntry
from homeassistant.const import CONF_HOST, CONF_PORT, CONF_TOKEN, EVENT_CORE_CONFIG_UPDATE
from homeassistant.core import CoreState, Event, HomeAssistant, callback
from homeassistant.exceptions import ConfigEntryAuthFailed, ConfigEntryNotReady
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers.debounce import Debouncer
from homeassistant.helpers.dispatcher import async_dispatcher_send
from homeassistant.helpers.start import async_at_started
from homeassistant.helpers.update_coordinator import DataUpdateCoordinator, UpdateFailed
from homeassistant.util.signal_type import SignalType

from .client import Client, ClientError, InvalidTokenError, RejectedError
from .const import CONF_ASR, CONF_WAKE, DOMAIN, LOGGER, NAME
from .hotwords import HotwordSettings, HotwordStore
from .messages import async_load_reasons
from .names import async_get_names, async_track_names
from .phrase import Phrase, phrases_of
from .protocol import MAX_HOTWORDS, MAX_TEXT_LENGTH, Json, PhraseReport, Status, Wake
from .wyoming_entry import async_refresh_wyoming

type EveflowConfigEntry = ConfigEntry[EveflowCoordinator]

NAMES_COOLDOWN: Final = 2
FIRST_RETRY_DELAY: Final = 1
MAX_RETRY_DELAY: Final = 15


def client_for(data: Mapping[str, Any]) -> Client:
    return Client(data[CONF_HOST], data[CONF_PORT], data[CONF_TOKEN])


def halves_of(status: Status) -> dict[str, bool]:
    return {CONF_WAKE: status.wake is not None, CONF_ASR: status.asr is not None}


class EveflowCoordinator(DataUpdateCoordinator[Status]):
    """The server pushes its status, so nothing is polled."""

    config_entry: EveflowConfigEntry
    hotwords: HotwordSettings
    device_id: str
    # The entry's data that the entities and the connection were made for.
    loaded_with: Mapping[str, Any]

    def __init__(self, hass: HomeAssistant, entry: EveflowConfigEntry) -> None:
        super().__init__(hass, LOGGER, config_entry=entry, name=entry.title)
        self.wake_signal = SignalType[Wake](f"{DOMAIN}_wake_{entry.entry_id}")
        self.rejection: str | None = None
        self.names_left_out = 0
        self._store = HotwordStore(hass, entry.entry_id)
        self._client = client_for(entry.data)
        self._push_lock = asyncio.Lock()
        self._pushed: Json | None = None
        # It only starts the push: a Debouncer drops calls that come due while its function runs.
        self._push_soon = Debouncer(
            hass, LOGGER, cooldown=NAMES_COOLDOWN, immediate=False, function=self._start_push
        )

    async def async_start(self) -> None:
        """Connect, or raise why the entry can't be set up."""
        entry = self.config_entry
        self.hotwords = await self._store.async_load()
        try:
            await self._async_connect()
        except InvalidTokenError as error:
            raise ConfigEntryAuthFailed(
                translation_domain=DOMAIN, translation_key=error.key
            ) from error
        except ClientError as error:
            raise ConfigEntryNotReady(
                translation_domain=DOMAIN,
                translation_key=error.key,
                translation_placeholders={"error": str(error)},
            ) from error
        self.loaded_with = entry.data
        entry.async_create_background_task(self.hass, self._async_stay_connected(), "connection")

        entry.async_on_unload(self._push_soon.async_shutdown)
        entry.async_on_unload(
            self.hass.bus.async_listen(EVENT_CORE_CONFIG_UPDATE, self._async_follow_language)
        )
        if entry.data[CONF_ASR]:
            entry.async_on_unload(async_track_names(self.hass, self._push_soon.async_schedule_call))
        entry.async_on_unload(async_at_started(self.hass, self._start_push))

    async def async_check(self, phrase: Phrase) -> PhraseReport:
        """Ask the server how well a phrase would work."""
        language = phrase.spoken_in(self.hass.config.language)
        return await self._client.check(
            {"text": phrase.text, "spellings": phrase.spellings, "language": language}
        )

    async def async_change_phrase(self, subentry_id: str, **changes: Any) -> None:
        entry = self.config_entry
        phrase = replace(phrases_of(entry)[subentry_id], **changes)
        self.hass.config_entries.async_update_subentry(
            entry, entry.subentries[subentry_id], title=phrase.text, data=phrase.to_json()
        )
        await self.async_push()

    async def async_change_hotwords(self, **changes: Any) -> None:
        self.hotwords = replace(self.hotwords, **changes)
        self.async_update_listeners()
        await self._store.async_save(self.hotwords)
        await self.async_push()

    async def async_push(self) -> None:
        """Bring the server's copy of our settings up to date, now or at the next connection."""
        if self.hass.state is not CoreState.running:
            # Many entities are still missing, and the server has the last full copy.
            return
        async with self._push_lock:
            layer = self._layer()
            if layer == self._pushed or not self.last_update_success:
                return
            self._pushed = None
            try:
                await self._client.configure(layer)
            except RejectedError as error:
                self.rejection = str(error)
            except ClientError as error:
                LOGGER.debug("Will send the settings again: %s", error)
                self._push_soon.async_schedule_call()
            else:
                self._pushed, self.rejection = layer, None
            self.async_update_listeners()

    def _layer(self) -> Json:
        entry = self.config_entry
        phrases = phrases_of(entry).values() if entry.data[CONF_WAKE] else ()
        language = self.hass.config.language
        return {
            "language": language,
            "phrases": [
                phrase.to_json() | {"language": phrase.spoken_in(language)} for phrase in phrases
            ],
            "hotwords": self._hotwords() if entry.data[CONF_ASR] else [],
            "hotword_strength": self.hotwords.strength,
        }

    def _hotwords(self) -> list[Json]:
        """The user's own words come last, since a later duplicate wins."""
        names = async_get_names(self.hass) if self.hotwords.use_exposed_names else []
        hotwords = [{"text": name} for name in names if len(name) <= MAX_TEXT_LENGTH]
        hotwords += [
            {"text": word.text, "notes": word.notes or ""}
            for word in self.hotwords.words
            if word.enabled
        ]
        self.names_left_out = max(0, len(hotwords) - MAX_HOTWORDS)
        return hotwords[self.names_left_out :]

    async def _async_follow_language(self, _: Event) -> None:
        await async_load_reasons(self.hass)
        await self.async_push()

    @callback
    def _start_push(self, _: HomeAssistant | None = None) -> None:
        self.config_entry.async_create_task(self.hass, self.async_push())

    async def _async_connect(self) -> None:
        entry = self.config_entry
        client = client_for(entry.data)
        await client.connect()
        self._client, self._pushed = client, None
        self.async_set_updated_data(client.status)
        self.hass.config_entries.async_update_entry(
            entry, unique_id=client.server_id, data={**entry.data, **halves_of(client.status)}
        )
        device = dr.async_get(self.hass).async_get_or_create(
            config_entry_id=entry.entry_id,
            identifiers={(DOMAIN, entry.entry_id)},
            entry_type=dr.DeviceEntryType.SERVICE,
            name=entry.title,
            manufacturer=NAME,
            model="wyoming-eveflow",
            sw_version=client.status.server_version,
        )
        self.device_id = device.id
        entry.async_create_task(self.hass, async_refresh_wyoming(self.hass, entry.data))

    async def _async_stay_connected(self) -> None:
        while True:
            try:
                await self._client.listen(self.async_set_updated_data, self._on_wake)
            except ClientError as error:
                self.async_set_update_error(UpdateFailed(f"Lost the server: {error}"))
            try:
                await self._async_reconnect()
            except InvalidTokenError:
                self.config_entry.async_start_reauth(self.hass)
                return
            LOGGER.info("%s is back", self.name)
            self._start_push()

    async def _async_reconnect(self) -> None:
        delay = FIRST_RETRY_DELAY
        while True:
            await asyncio.sleep(delay)
            try:
                await self._async_connect()
            except InvalidTokenError:
                raise
            except ClientError as error:
                LOGGER.debug("%s is still away: %s", self.name, error)
                delay = min(2 * delay, MAX_RETRY_DELAY)
            else:
                return

    @callback
    def _on_wake(self, wake: Wake) -> None:
        async_dispatcher_send(self.hass, self.wake_signal, wake)
