"""Sensors that show what the server is doing."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Final, override

from homeassistant.components.sensor import (
    SensorDeviceClass,
    SensorEntity,
    SensorEntityDescription,
    SensorStateClass,
)
from homeassistant.const import MAX_LENGTH_STATE_STATE, EntityCategory, UnitOfTime
from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback
from homeassistant.util import dt as dt_util

from .client import ClientError
from .const import CONF_ASR, CONF_WAKE
from .coordinator import CONNECTED, EveflowConfigEntry
from .entity import (
    PhraseEntity,
    ServerEntity,
    WakeListenerEntity,
    async_add_phrase_entities,
    async_add_server_entities,
)
from .messages import async_explain
from .protocol import PhraseReport, Status, Wake

PARALLEL_UPDATES = 0


@dataclass(frozen=True, kw_only=True)
class StatusSensorDescription(SensorEntityDescription):
    half: str
    value_fn: Callable[[Status], float | None]
    entity_category: EntityCategory | None = EntityCategory.DIAGNOSTIC
    state_class: SensorStateClass | None = SensorStateClass.MEASUREMENT


STATUS_SENSORS: Final = (
    StatusSensorDescription(
        key="streams",
        half=CONF_WAKE,
        value_fn=lambda status: status.wake.streams if status.wake else None,
    ),
    StatusSensorDescription(
        key="active_hotwords",
        half=CONF_ASR,
        value_fn=lambda status: status.asr.hotwords if status.asr else None,
    ),
    StatusSensorDescription(
        key="sentence_sets",
        half=CONF_ASR,
        value_fn=lambda status: (
            status.asr.sentences.sets if status.asr and status.asr.sentences else None
        ),
    ),
    StatusSensorDescription(
        key="transcription_time",
        half=CONF_ASR,
        device_class=SensorDeviceClass.DURATION,
        native_unit_of_measurement=UnitOfTime.MILLISECONDS,
        suggested_display_precision=0,
        value_fn=lambda status: status.asr.transcription_ms if status.asr else None,
    ),
)
CONNECTION: Final = SensorEntityDescription(
    key="connection",
    entity_category=EntityCategory.DIAGNOSTIC,
    device_class=SensorDeviceClass.ENUM,
    options=[CONNECTED, ClientError.key, *(error.key for error in ClientError.__subclasses__())],
)
NEAR_MISS: Final = SensorEntityDescription(
    key="near_miss", entity_category=EntityCategory.DIAGNOSTIC
)
QUALITY: Final = SensorEntityDescription(
    key="quality",
    entity_category=EntityCategory.DIAGNOSTIC,
    device_class=SensorDeviceClass.ENUM,
    options=["ok", "weak", "refused", "off"],
)
ENGINE: Final = SensorEntityDescription(
    key="engine",
    entity_category=EntityCategory.DIAGNOSTIC,
    device_class=SensorDeviceClass.ENUM,
    options=["direct", "sherpa", "parakeet", "none"],
)


async def async_setup_entry(
    hass: HomeAssistant,
    entry: EveflowConfigEntry,
    async_add_entities: AddConfigEntryEntitiesCallback,
) -> None:
    coordinator = entry.runtime_data
    sensors: list[ServerEntity] = [
        *(StatusSensor(coordinator, sensor, sensor.half) for sensor in STATUS_SENSORS),
        ConnectionSensor(coordinator, CONNECTION, None),
        NearMissSensor(coordinator, NEAR_MISS),
    ]
    async_add_server_entities(entry, async_add_entities, sensors)
    async_add_phrase_entities(
        entry,
        async_add_entities,
        lambda key: [
            QualitySensor(coordinator, QUALITY, key),
            EngineSensor(coordinator, ENGINE, key),
        ],
    )


class StatusSensor(ServerEntity, SensorEntity):
    entity_description: StatusSensorDescription

    @property
    @override
    def native_value(self) -> float | None:
        return self.entity_description.value_fn(self.coordinator.data)


class ConnectionSensor(ServerEntity, SensorEntity):
    """Whether the server is there, and why not."""

    @property
    @override
    def available(self) -> bool:
        return True

    @property
    @override
    def native_value(self) -> str:
        return self.coordinator.connection


class NearMissSensor(WakeListenerEntity, SensorEntity):
    """The phrase that last came close without waking."""

    # It is talk in the home, and not meant for Assist.
    _unrecorded_attributes = frozenset({"heard"})

    @callback
    @override
    def _on_wake(self, wake: Wake) -> None:
        if not wake.detected:
            self._attr_native_value = wake.phrase[:MAX_LENGTH_STATE_STATE]
            self._attr_extra_state_attributes = {
                "heard": wake.heard,
                "score": round(wake.score, 2),
                "threshold": round(wake.threshold, 2),
                "time": dt_util.utcnow().isoformat(),
            }
            self.async_write_ha_state()


class ReportSensor(PhraseEntity, SensorEntity):
    """Shows part of the server's report on a phrase."""

    @property
    def _report(self) -> PhraseReport | None:
        wake = self.coordinator.data.wake
        return wake.phrases.get(self.phrase.name) if wake and self.phrase.enabled else None

    def _known(self, value: str | None) -> str | None:
        """A newer server may have values that we have no name for."""
        return value if value in (self.options or ()) else None


class QualitySensor(ReportSensor):
    @property
    @override
    def native_value(self) -> str | None:
        if not self.phrase.enabled:
            return "off"
        return self._known(self._report.state) if self._report else None

    @property
    @override
    def extra_state_attributes(self) -> dict[str, str] | None:
        if (report := self._report) is None or report.state == "ok":
            return None
        return {"reason": async_explain(self.hass, report.code, report.reason)}


class EngineSensor(ReportSensor):
    @property
    @override
    def native_value(self) -> str | None:
        return self._known(self._report.engine if self._report and self._report.engine else "none")

    @property
    @override
    def extra_state_attributes(self) -> dict[str, str]:
        return {"language": self.phrase.spoken_in(self.hass.config.language)}
