"""The list of what was heard lately."""

import asyncio
from collections.abc import Iterable

from ..net.connection import Connection
from ..status import control_event
from .items import Item

MOST_ITEMS = 100


class Recent:
    """Takes items only while a control connection watches, so a server on its own keeps none."""

    def __init__(self, lifetime_seconds: float) -> None:
        self._lifetime_seconds = lifetime_seconds
        #: By id, the oldest first.
        self.items: dict[str, Item] = {}
        self._expiries: dict[str, asyncio.TimerHandle] = {}
        self._watchers: set[Connection] = set()
        self._keeps_list = self._keeps_audio = False

    @property
    def keeps_list(self) -> bool:
        return self._keeps_list and bool(self._watchers)

    @property
    def keeps_audio(self) -> bool:
        return self._keeps_audio and self.keeps_list

    def watch(self, connection: Connection, keep_list: bool, keep_audio: bool) -> None:
        """What is no longer to be kept is dropped at once."""
        self._watchers.add(connection)
        self._keeps_list, self._keeps_audio = keep_list, keep_audio
        if not keep_list:
            self.clear()
        if not keep_audio:
            for item in self.items.values():
                item.recording = None
        self._publish(changed=self.items.values())

    def leave(self, connection: Connection) -> None:
        self._watchers.discard(connection)

    def add(self, item: Item) -> None:
        if not self.keeps_list:
            return
        if not self.keeps_audio:
            item.recording = None
        self.items[item.id] = item
        loop = asyncio.get_running_loop()
        self._expiries[item.id] = loop.call_later(self._lifetime_seconds, self._remove, [item.id])
        if len(self.items) > MOST_ITEMS:
            # A television's near misses must not push out every command.
            near = [key for key, other in self.items.items() if other.kind == "near_miss"]
            self._remove([near[0] if 2 * len(near) > MOST_ITEMS else next(iter(self.items))])
        self._publish(changed=[item])

    def clear(self) -> None:
        self._remove([*self.items])

    def _remove(self, ids: list[str]) -> None:
        for key in ids:
            del self.items[key]
            self._expiries.pop(key).cancel()
        self._publish(removed=ids)

    def _publish(self, changed: Iterable[Item] = (), removed: Iterable[str] = ()) -> None:
        data = {"changed": [item.to_json() for item in changed], "removed": [*removed]}
        if any(data.values()):
            for connection in self._watchers:
                connection.send(control_event("history", data))
