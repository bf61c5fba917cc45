"""Keeps the connection up, the server's status here, and Home Assistant's settings there."""

import asyncio
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Final

from homeassistant.components import assist_pipeline
from homeassistant.config_entries import ConfigEntry
from homeassistant.const import CONF_HOST, CONF_PORT, CONF_TOKEN, EVENT_CORE_CONFIG_UPDATE
from homeassistant.core import CoreState, Event, HomeAssistant, callback
from homeassistant.helpers.debounce import Debouncer
from homeassistant.helpers.dispatcher import async_dispatcher_send
from homeassistant.helpers.start import async_at_started
from homeassistant.helpers.update_coordinator import DataUpdateCoordinator, UpdateFailed
from homeassistant.util.signal_type import SignalType

from .client import Client, ClientError, InvalidTokenError, LoadingError, RejectedError
from .const import CONF_ASR, CONF_WAKE, DOMAIN, LOGGER
from .devices import async_update_phrase_devices, async_update_server_device
from .end_of_command import CLIENT
from .layer import Layer, async_build_layer
from .messages import async_connection_text, async_load_texts
from .names import async_track_names
from .page.history import History
from .phrase import Phrase, async_track_disabling, phrases_of
from .protocol import Json, PhraseReport, Status, Wake
from .sentences.collector import SentenceCollector
from .store import Settings, SettingsStore
from .wyoming_sync import async_sync_wyoming

type EveflowConfigEntry = ConfigEntry[EveflowCoordinator]

PUSH_COOLDOWN: Final = 2
FIRST_RETRY_DELAY: Final = 1
# Also the longest that the Wyoming entry can be behind a server that came back changed.
MAX_RETRY_DELAY: Final = 5
CONNECTED: Final = "connected"


def client_for(data: Mapping[str, Any]) -> Client:
    return Client(data[CONF_HOST], data[CONF_PORT], data[CONF_TOKEN])


def halves_of(status: Status) -> dict[str, bool]:
    return {CONF_WAKE: status.wake is not None, CONF_ASR: status.asr is not None}


class EveflowCoordinator(DataUpdateCoordinator[Status]):
    """The server pushes its status, so nothing is polled."""

    config_entry: EveflowConfigEntry
    settings: Settings
    # The entry's data that the entities and the connection were made for.
    loaded_with: Mapping[str, Any]

    def __init__(self, hass: HomeAssistant, entry: EveflowConfigEntry) -> None:
        super().__init__(hass, LOGGER, config_entry=entry, name=entry.title)
        self.data = Status(server_version=None, wake=None, asr=None)
        self.wake_signal = SignalType[Wake](f"{DOMAIN}_wake_{entry.entry_id}")
        self.outage: ClientError | None = None
        self.rejection: str | None = None
        self.layer = Layer()
        self.history = History(hass)
        self._store = SettingsStore(hass, entry.entry_id)
        self._sentences = SentenceCollector(hass)
        self._client = client_for(entry.data)
        self._push_lock = asyncio.Lock()
        self._pushed: Json | None = None
        # It only starts the push: a Debouncer drops calls that come due while its function runs.
        self._push_soon = Debouncer(
            hass, LOGGER, cooldown=PUSH_COOLDOWN, immediate=False, function=self._start_push
        )

    @property
    def connection(self) -> str:
        """`CONNECTED`, or the key of what stands in the way."""
        if self.outage:
            return self.outage.key
        return LoadingError.key if self.data.loading else CONNECTED

    @property
    def has_history(self) -> bool:
        return self.data.history and not self.outage

    async def async_start(self) -> None:
        """Try to connect once, and keep at it in the background."""
        hass, entry = self.hass, self.config_entry
        self.settings = await self._store.async_load()
        await async_load_texts(hass)
        await self._async_connect()
        self.loaded_with = entry.data
        await self._async_adopt_phrases()
        entry.async_create_background_task(hass, self._async_stay_connected(), "connection")

        push_soon = self._push_soon.async_schedule_call
        subscriptions = [
            self._push_soon.async_shutdown,
            self.history.async_disconnected,
            self.async_add_listener(self.history.async_changed),
            hass.bus.async_listen(EVENT_CORE_CONFIG_UPDATE, self._async_follow_language),
            async_track_disabling(hass, self._start_push),
            async_at_started(hass, self._start_push),
        ]
        if entry.data[CONF_ASR]:
            subscriptions += async_track_names(hass, push_soon)
            subscriptions += self._sentences.async_track(push_soon)
        for cancel in subscriptions:
            entry.async_on_unload(cancel)

    async def async_check(self, phrase: Phrase) -> PhraseReport:
        """Ask the server how well a phrase would work."""
        if self.outage:
            raise type(self.outage)(*self.outage.args)
        if self.data.loading:
            raise LoadingError
        language = phrase.spoken_in(self.hass.config.language)
        return await self._client.check(
            {"text": phrase.text, "spellings": phrase.spellings, "language": language}
        )

    async def async_request(self, name: str, data: Json) -> Json:
        return await self._client.request(name, data)

    async def async_change_phrase(self, subentry_id: str, **changes: Any) -> None:
        entry = self.config_entry
        phrase = replace(phrases_of(entry)[subentry_id], **changes)
        self.hass.config_entries.async_update_subentry(
            entry, entry.subentries[subentry_id], title=phrase.text, data=phrase.to_json()
        )
        await self.async_push()

    async def async_phrases_changed(self) -> None:
        await self._async_adopt_phrases()
        await self.async_push()

    async def async_change_settings(self, **changes: Any) -> None:
        await self._async_save(**changes)
        await self.async_push()

    async def async_push(self) -> None:
        """Bring the server's copy of our settings up to date, now or at the next connection."""
        if self.hass.state is not CoreState.running:
            # Many entities are still missing, and the server has the last full copy.
            return
        async with self._push_lock:
            if self.outage:
                return
            if self.has_history and not await self.history.async_watch(self._client, self.settings):
                self._push_soon.async_schedule_call()
            self.layer = await async_build_layer(
                self.hass, self.config_entry, self.settings, self.data.asr, self._sentences
            )
            if self.layer.data != self._pushed:
                await self._async_send(self.layer.data)
            self.async_update_listeners()

    async def async_leave_end_to_home_assistant(self) -> None:
        """For when nobody will keep the Wyoming entry in step any more: that mode can't hang."""
        self._push_soon.async_shutdown()
        self.settings = replace(self.settings, end_of_command=CLIENT)  # Not stored.
        await self.async_push()
        await async_sync_wyoming(self.hass, self.config_entry.data)

    async def _async_send(self, layer: Json) -> None:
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

    async def _async_save(self, **changes: Any) -> None:
        before, self.settings = self.settings, replace(self.settings, **changes)
        self.async_update_listeners()
        if self.settings != before:
            await self._store.async_save(self.settings)

    async def _async_adopt_phrases(self) -> None:
        """Give each phrase its device, and remember its words while a pipeline names it."""
        async_update_phrase_devices(self.hass, self.config_entry, self._show_on_device())
        named = {p.wake_word_id for p in assist_pipeline.async_get_pipelines(self.hass)}
        texts = {name: text for name, text in self.settings.phrase_texts.items() if name in named}
        texts |= {phrase.name: phrase.text for phrase in phrases_of(self.config_entry).values()}
        await self._async_save(phrase_texts=texts)

    async def _async_follow_language(self, _: Event) -> None:
        await async_load_texts(self.hass)
        self._show_on_device()
        await self.async_push()

    @callback
    def _start_push(self, _: object = None) -> None:
        self.config_entry.async_create_task(self.hass, self.async_push())

    @callback
    def _show_on_device(self) -> str:
        """Bring the server's device up to date, and return its id."""
        state = self.connection
        trouble = None if state == CONNECTED else async_connection_text(self.hass, state)
        version = self.data.server_version
        return async_update_server_device(self.hass, self.config_entry, version, trouble).id

    async def _async_connect(self) -> None:
        entry = self.config_entry
        client = client_for(entry.data)
        try:
            await client.connect()
        except ClientError as error:
            self._on_outage(error)
            return
        self._client, self._pushed = client, None
        self._on_status(client.status)
        self.hass.config_entries.async_update_entry(
            entry, unique_id=client.server_id, data={**entry.data, **halves_of(client.status)}
        )

    async def _async_stay_connected(self) -> None:
        delay = FIRST_RETRY_DELAY
        while not isinstance(self.outage, InvalidTokenError):
            if self.outage is None:
                try:
                    await self._client.listen(
                        self._on_status, self._on_wake, self.history.async_receive
                    )
                except ClientError as error:
                    self._on_outage(error)
                delay = FIRST_RETRY_DELAY
            await asyncio.sleep(delay)
            delay = min(2 * delay, MAX_RETRY_DELAY)
            await self._async_connect()
            self._start_push()
        self.config_entry.async_start_reauth(self.hass)
        # A wiped server goes on serving with its defaults, but tells us nothing without its token.
        while True:
            await asyncio.shield(self._start_sync())
            await asyncio.sleep(MAX_RETRY_DELAY)

    @callback
    def _start_sync(self) -> asyncio.Task[None]:
        entry = self.config_entry
        return entry.async_create_task(self.hass, async_sync_wyoming(self.hass, entry.data))

    @callback
    def _on_outage(self, error: ClientError) -> None:
        self.outage = error
        self.history.async_disconnected()
        self._show_on_device()
        self.async_set_update_error(UpdateFailed(f"No connection to the server: {error}"))
        self.async_update_listeners()  # The call above tells them only of the first error.

    @callback
    def _on_status(self, status: Status) -> None:
        before, was_away = self.data, self.outage is not None
        self.outage = None
        self.async_set_updated_data(status)
        if was_away or status.set_up != before.set_up:
            self._show_on_device()
            self._start_sync()
            self._push_soon.async_schedule_call()

    @callback
    def _on_wake(self, wake: Wake) -> None:
        if not self.settings.keep_history:
            wake = replace(wake, heard="")
        async_dispatcher_send(self.hass, self.wake_signal, wake)
