"""The fix for a pipeline that names a missing phrase, or shuts the other phrases out."""

from contextlib import suppress
from typing import Any

from homeassistant.components import assist_pipeline
from homeassistant.components.repairs import ConfirmRepairFlow, RepairsFlow, RepairsFlowResult
from homeassistant.core import HomeAssistant


class AcceptEveryPhraseFlow(ConfirmRepairFlow):
    """Takes the wake word id out of the pipeline."""

    def __init__(self, pipeline_id: str) -> None:
        self._pipeline_id = pipeline_id

    async def async_step_confirm(
        self, user_input: dict[str, str] | None = None
    ) -> RepairsFlowResult:
        if user_input is not None:
            with suppress(assist_pipeline.PipelineNotFound):
                pipeline = assist_pipeline.async_get_pipeline(self.hass, self._pipeline_id)
                await assist_pipeline.async_update_pipeline(self.hass, pipeline, wake_word_id=None)
        return await super().async_step_confirm(user_input)


async def async_create_fix_flow(
    hass: HomeAssistant, issue_id: str, data: dict[str, Any]
) -> RepairsFlow:
    return AcceptEveryPhraseFlow(data["pipeline_id"])
