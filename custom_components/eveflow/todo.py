"""The user's own hotwords, as a to-do list. Ticking one off disables it."""

from typing import Final, override

from homeassistant.components.todo import (
    TodoItem,
    TodoItemStatus,
    TodoListEntity,
    TodoListEntityFeature,
)
from homeassistant.const import EntityCategory
from homeassistant.core import HomeAssistant
from homeassistant.exceptions import ServiceValidationError
from homeassistant.helpers.entity import EntityDescription
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback
from homeassistant.util.ulid import ulid_now

from .const import CONF_ASR, DOMAIN
from .coordinator import EveflowConfigEntry
from .entity import ServerEntity, async_add_server_entities
from .hotwords import Hotword
from .messages import one_line
from .protocol import MAX_NOTES_LENGTH, MAX_TEXT_LENGTH

PARALLEL_UPDATES = 0

# The category also keeps the list itself from being exposed to Assist.
HOTWORDS: Final = EntityDescription(key="hotwords", entity_category=EntityCategory.CONFIG)


async def async_setup_entry(
    hass: HomeAssistant,
    entry: EveflowConfigEntry,
    async_add_entities: AddConfigEntryEntitiesCallback,
) -> None:
    coordinator = entry.runtime_data
    async_add_server_entities(
        entry, async_add_entities, [HotwordList(coordinator, HOTWORDS, CONF_ASR)]
    )


class HotwordList(ServerEntity, TodoListEntity):
    _attr_supported_features = (
        TodoListEntityFeature.CREATE_TODO_ITEM
        | TodoListEntityFeature.UPDATE_TODO_ITEM
        | TodoListEntityFeature.DELETE_TODO_ITEM
        | TodoListEntityFeature.SET_DESCRIPTION_ON_ITEM
    )

    @property
    def _words(self) -> list[Hotword]:
        return self.coordinator.settings.words

    @property
    @override
    def todo_items(self) -> list[TodoItem]:
        return [
            TodoItem(
                uid=word.uid,
                summary=word.text,
                description=word.notes,
                status=TodoItemStatus.NEEDS_ACTION if word.enabled else TodoItemStatus.COMPLETED,
            )
            for word in self._words
        ]

    @override
    async def async_create_todo_item(self, item: TodoItem) -> None:
        new = _hotword(item)
        self._refuse_duplicate(new)
        await self.coordinator.async_change_settings(words=[*self._words, new])

    @override
    async def async_update_todo_item(self, item: TodoItem) -> None:
        changed = _hotword(item)
        # A duplicate that is already on the list can still be edited and ticked off.
        if not any(word.uid == changed.uid and word.key == changed.key for word in self._words):
            self._refuse_duplicate(changed)
        words = [changed if word.uid == changed.uid else word for word in self._words]
        await self.coordinator.async_change_settings(words=words)

    @override
    async def async_delete_todo_items(self, uids: list[str]) -> None:
        words = [word for word in self._words if word.uid not in uids]
        await self.coordinator.async_change_settings(words=words)

    def _refuse_duplicate(self, new: Hotword) -> None:
        if listed := next((word for word in self._words if word.key == new.key), None):
            raise ServiceValidationError(
                translation_domain=DOMAIN,
                translation_key="duplicate_hotword",
                translation_placeholders={"listed": listed.text},
            )


def _hotword(item: TodoItem) -> Hotword:
    text = one_line(item.summary or "")
    if not 0 < len(text) <= MAX_TEXT_LENGTH or len(item.description or "") > MAX_NOTES_LENGTH:
        raise ServiceValidationError(
            translation_domain=DOMAIN,
            translation_key="hotword_length",
            translation_placeholders={"text": str(MAX_TEXT_LENGTH), "notes": str(MAX_NOTES_LENGTH)},
        )
    return Hotword(
        uid=item.uid or ulid_now(),
        text=text,
        notes=item.description,
        enabled=item.status != TodoItemStatus.COMPLETED,
    )
