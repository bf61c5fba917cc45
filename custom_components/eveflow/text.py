"""A phrase's text."""

from typing import Final, override

from homeassistant.components.text import TextEntity, TextEntityDescription
from homeassistant.const import EntityCategory
from homeassistant.core import HomeAssistant
from homeassistant.exceptions import HomeAssistantError, ServiceValidationError
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .client import ClientError, RejectedError
from .const import DOMAIN
from .coordinator import EveflowConfigEntry
from .entity import PhraseEntity, async_add_phrase_entities
from .messages import async_explain, one_line
from .phrase import Phrase, is_duplicate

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
        phrase = self.phrase.reworded(one_line(value), self.phrase.spellings)
        if is_duplicate(self.coordinator.config_entry, phrase):
            raise ServiceValidationError(translation_domain=DOMAIN, translation_key="duplicate")
        await self._async_check(phrase)
        await self.coordinator.async_change_phrase(
            self.subentry_id, text=phrase.text, spellings=phrase.spellings
        )

    async def _async_check(self, phrase: Phrase) -> None:
        try:
            report = await self.coordinator.async_check(phrase)
        except RejectedError as error:
            raise HomeAssistantError(
                translation_domain=DOMAIN,
                translation_key=error.key,
                translation_placeholders={"error": str(error)},
            ) from error
        except ClientError:
            return  # The server judges it when it is back, and a repair reports a refusal.
        if report.state == "refused":
            raise ServiceValidationError(
                translation_domain=DOMAIN,
                translation_key="refused",
                translation_placeholders={
                    "reason": async_explain(self.hass, report.code, report.reason)
                },
            )
