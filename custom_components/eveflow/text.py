"""A phrase's text."""

from dataclasses import replace
from typing import Final, override

from homeassistant.components.text import TextEntity, TextEntityDescription
from homeassistant.const import EntityCategory
from homeassistant.core import HomeAssistant
from homeassistant.exceptions import HomeAssistantError, ServiceValidationError
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .client import ClientError
from .const import DOMAIN
from .coordinator import EveflowConfigEntry
from .entity import PhraseEntity, async_add_phrase_entities
from .messages import async_explain, one_line
from .phrase import is_duplicate, same_words

PARALLEL_UPDATES = 1

PHRASE: Final = TextEntityDescription(key="phrase", entity_category=EntityCategory.CONFIG)


async def async_setup_entry(
    hass: HomeAssistant,
    entry: EveflowConfigEntry,
    async_add_entities: AddConfigEntryEntitiesCallback,
) -> None:
    coordinator = entry.runtime_data
    async_add_phrase_entities(
        entry, async_add_entities, lambda key: [PhraseText(coordinator, PHRASE, key)]
    )


class PhraseText(PhraseEntity, TextEntity):
    @property
    @override
    def native_value(self) -> str:
        return self.phrase.text

    @override
    async def async_set_value(self, value: str) -> None:
        text = one_line(value)
        # The other spellings are of the old words, which would go on waking it unseen.
        spellings = self.phrase.spellings if same_words(text, self.phrase.text) else []
        phrase = replace(self.phrase, text=text, spellings=spellings)
        if is_duplicate(self.coordinator.config_entry, phrase):
            raise ServiceValidationError(translation_domain=DOMAIN, translation_key="duplicate")
        try:
            report = await self.coordinator.async_check(phrase)
        except ClientError as error:
            raise HomeAssistantError(
                translation_domain=DOMAIN,
                translation_key=error.key,
                translation_placeholders={"error": str(error)},
            ) from error
        if report.state == "refused":
            raise ServiceValidationError(
                translation_domain=DOMAIN,
                translation_key="refused",
                translation_placeholders={
                    "reason": async_explain(self.hass, report.code, report.reason)
                },
            )
        await self.coordinator.async_change_phrase(self.subentry_id, text=text, spellings=spellings)
