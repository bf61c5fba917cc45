"""The control protocol's requests about what was heard, its fixes, and teaching."""

import asyncio
import base64
from collections.abc import Awaitable, Callable
from typing import Any

import voluptuous as vol

from ...audio import PcmConverter, PcmFormat
from ...errors import EveflowError
from ...settings import validate
from ..job_queue import Job
from ..net.connection import Connection
from ..services import Services
from .items import HeardCommand, HeardPhrase, Item
from .lesson import Lesson, Subject
from .taps import TryTap

Json = dict[str, Any]

_TEXT = vol.All(str, vol.Length(1, 1000))
# A second of audio at the highest rate that a browser records at.
_AUDIO = vol.All(str, vol.Length(max=1 << 19), lambda text: base64.b64decode(text, validate=True))
_FIELDS: dict[str, dict[Any, Any]] = {
    "watch": {"list": bool, "audio": bool},
    "clear": {},
    "audio": {"item": str},
    "names": {"item": str},
    "correct": {"item": str, vol.Optional("name"): _TEXT},
    "teach": {
        vol.Optional("phrase"): _TEXT,
        vol.Optional("name"): _TEXT,
        vol.Optional("rate"): int,
    },
    "lesson-renew": {"lesson": str},
    "lesson-audio": {"lesson": str, "audio": _AUDIO},
    "lesson-discard": {"lesson": str, "item": str},
    "lesson-propose": {"lesson": str},
    "lesson-stop": {"lesson": str},
}
_SCHEMAS = {
    name: vol.Schema(fields, required=True, extra=vol.REMOVE_EXTRA)
    for name, fields in _FIELDS.items()
}
#: These take seconds, and the connection's other requests go on meanwhile.
SLOW = ("names", "correct", "lesson-propose")


class HistoryRequests:
    """One control connection's. No error quotes what was heard, since errors are logged."""

    def __init__(self, connection: Connection, services: Services) -> None:
        self._connection = connection
        self._services = services

    @staticmethod
    def knows(name: str) -> bool:
        return name in _SCHEMAS

    async def answer(self, name: str, data: Json) -> Json:
        fields = validate(_SCHEMAS[name], data, "request", "invalid-request")
        handler: Callable[..., Awaitable[Json | None]] = getattr(self, f"_{name}".replace("-", "_"))
        if "lesson" in fields:
            lesson = self._services.teaching.lesson
            if lesson is None or lesson.id != fields["lesson"]:
                return _refusal("lesson-over")
            fields["lesson"] = lesson
        return await handler(**fields) or {}

    def close(self) -> None:
        self._services.recent.leave(self._connection)
        self._services.teaching.leave(self._connection)

    async def _watch(self, list: bool, audio: bool) -> None:
        self._services.recent.watch(self._connection, list, audio)

    async def _clear(self) -> None:
        self._services.recent.clear()

    async def _audio(self, item: str) -> Json:
        found = self._find(item)
        if found is None or found.recording is None:
            return _refusal("item-gone")
        return {"wav": base64.b64encode(found.recording.wav()).decode()}

    async def _names(self, item: str) -> Json:
        found, compiled = self._find(item), self._services.engines.guides

        def suggest() -> Json:
            from ...fixes.suggestions import likest_names

            if not (isinstance(found, HeardCommand) and compiled and compiled.guides.hotwords):
                return _refusal("item-gone")
            return {"names": likest_names(found.plain_text, compiled.guides.hotwords)}

        return await self._work(suggest)

    async def _correct(self, item: str, name: str | None = None) -> Json:
        found, engines = self._find(item), self._services.engines
        others = [*self._services.recent.items.values()]

        def propose() -> Json:
            from .coach import NameCoach, PhraseCoach

            if isinstance(found, HeardPhrase):
                return {"fix": PhraseCoach(engines, found.name).correct(found, others)}
            if isinstance(found, HeardCommand):
                return {"fix": NameCoach(engines, name or "").correct(found)}
            return _refusal("item-gone")

        return await self._work(propose)

    async def _teach(
        self, phrase: str | None = None, name: str | None = None, rate: int | None = None
    ) -> Json:
        """With a `rate`, the audio comes in requests. Without, it comes from the satellites."""
        if (phrase is None) == (name is None):
            raise EveflowError("Invalid request: give a phrase or a name", "invalid-request")
        services = self._services
        converter = None if rate is None else PcmConverter(PcmFormat(rate, 2, 1))

        def prepare() -> Json:
            from .coach import NameCoach, PhraseCoach

            coach = PhraseCoach if phrase else NameCoach
            return {"coach": coach(services.engines, phrase or name or "")}

        if "coach" not in (prepared := await self._work(prepare)):
            return prepared
        subject = Subject(phrase, name, through_satellite=converter is None)
        lesson = Lesson(subject, prepared["coach"], self._connection, services.fixes, services.log)
        services.teaching.begin(lesson)
        lesson.microphone = (converter, TryTap(services, lesson)) if converter else None
        return lesson.to_json()

    async def _lesson_renew(self, lesson: Lesson) -> None:
        self._services.teaching.renew()

    async def _lesson_audio(self, lesson: Lesson, audio: bytes) -> None:
        if lesson.microphone:
            converter, tap = lesson.microphone
            await tap.add(converter.convert(audio))

    async def _lesson_discard(self, lesson: Lesson, item: str) -> None:
        lesson.discard(item)

    async def _lesson_propose(self, lesson: Lesson) -> Json:
        if not (tries := [*lesson.tries]):
            return _refusal("item-gone")
        return await self._work(lambda: {"fix": lesson.coach.teach(tries)})

    async def _lesson_stop(self, lesson: Lesson) -> None:
        self._services.teaching.end("stopped")

    def _find(self, item_id: str) -> Item | None:
        lesson = self._services.teaching.lesson
        items = [*self._services.recent.items.values(), *(lesson.tries if lesson else ())]
        return next((item for item in items if item.id == item_id), None)

    async def _work(self, work: Callable[[], Json]) -> Json:
        """On a thread of its own. It does the imports too, so that `--only wake` starts small."""

        def refusing(_: object) -> Json:
            from ...fixes.refusal import Refused

            try:
                return work()
            except Refused as refused:
                return {"refusal": refused.to_json()}

        job = self._services.fixes.add(Job(refusing, (asyncio.get_running_loop().time(),)))
        return await job.result


def _refusal(code: str) -> Json:
    return {"refusal": {"code": code, "heard": "", "other": ""}}
