"""The server's list of what was heard, as it stands. It is never stored."""

import time
from collections.abc import Callable
from typing import Final

from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers.dispatcher import async_dispatcher_send
from homeassistant.util.signal_type import SignalType

from ..client import Client, ClientError
from ..const import DOMAIN, LOGGER
from ..protocol import Json
from ..store import Settings

#: Something that the page shows may have changed.
PAGE_CHANGED: Final = SignalType[()](f"{DOMAIN}_page_changed")


class History:
    """One server's items and lesson."""

    def __init__(self, hass: HomeAssistant) -> None:
        self._hass = hass
        self.items: dict[str, Json] = {}
        #: Who is told of each lesson's progress, by its id.
        self.lessons: dict[str, Callable[[Json], None]] = {}
        self._asked: Json | None = None

    async def async_watch(self, client: Client, settings: Settings) -> bool:
        """Have the server send its list, and tell it what it may keep. False if that failed."""
        wanted = {"list": settings.keep_history, "audio": settings.keep_audio}
        if wanted != self._asked:
            self._asked = wanted
            try:
                await client.request("watch", wanted)
            except ClientError as error:
                LOGGER.debug("Will ask for the list again: %s", error)
                self._asked = None
        return self._asked is not None

    @callback
    def async_receive(self, name: str, data: Json) -> None:
        if name == "history":
            for key in data["removed"]:
                self.items.pop(key, None)
            for item in data["changed"]:
                known = self.items.get(item["id"], {"time": time.time() - item["age"]})
                self.items[item["id"]] = known | item
        elif tell := self.lessons.get(data["lesson"]):
            tell(data)
            if data["ended"]:
                del self.lessons[data["lesson"]]
        self.async_changed()

    @callback
    def async_disconnected(self) -> None:
        """The server ends a lesson with the connection, and sends its list again on the next."""
        self.items.clear()
        self._asked = None
        for lesson in [*self.lessons]:
            self.async_receive("lesson", {"lesson": lesson, "tries": [], "ended": "disconnected"})
        self.async_changed()

    @callback
    def async_changed(self) -> None:
        async_dispatcher_send(self._hass, PAGE_CHANGED)
