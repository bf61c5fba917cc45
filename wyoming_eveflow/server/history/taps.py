"""Where requests hand what they hear to the list, or to a lesson in place of the client."""

from collections import deque
from typing import TYPE_CHECKING

import numpy as np

from ...audio import SAMPLE_RATE, Samples
from ...wake.engine import WakeEvent
from ..services import Services
from .items import LONGEST_AUDIO, HeardCommand, HeardPhrase, Meter, Recording
from .lesson import Lesson

if TYPE_CHECKING:
    from ...asr.decoder import Decoded
    from ...fixes.try_finder import TryFinder

# A near miss is reported some seconds after the start of the longest phrase.
_WAKE_AUDIO = 10 * SAMPLE_RATE
# What a wake's recording has of the room before the phrase and after it.
_BEFORE, _AFTER = SAMPLE_RATE, SAMPLE_RATE // 2


class _LatestAudio:
    """The end of a stream."""

    def __init__(self, length: int) -> None:
        self._length = length
        self._parts: deque[Samples] = deque()
        self._held = 0

    def add(self, samples: Samples, keep: bool) -> None:
        """Unless `keep`, all of it is dropped."""
        self._parts.append(samples)
        self._held += len(samples)
        while self._parts and (not keep or self._held - len(self._parts[0]) >= self._length):
            self._held -= len(self._parts.popleft())

    def joined(self) -> Samples:
        return np.concatenate([np.zeros(0, np.float32), *self._parts])


class CommandTap:
    """For one transcription."""

    def __init__(self, services: Services) -> None:
        self._services = services
        self._meter = Meter()
        self._audio = _LatestAudio(LONGEST_AUDIO)
        self._overlaps_lesson = False

    def add(self, samples: Samples) -> None:
        lesson = self._services.teaching.lesson
        self._overlaps_lesson |= lesson is not None
        self._meter.add(samples)
        self._audio.add(samples, self._services.recent.keeps_audio or _takes_commands(lesson))

    def answer(self, said: "Decoded", language: str | None, waited: float) -> str:
        """The text for the client, which is none if any of it was said during a lesson.

        `waited` is in seconds from the last word.
        """
        lesson, audio = self._services.teaching.lesson, self._audio.joined()
        if lesson and _takes_commands(lesson):
            from .coach import NameCoach

            if isinstance(lesson.coach, NameCoach) and (
                item := lesson.coach.try_of(said, language, audio)
            ):
                lesson.add(item)
        if lesson or self._overlaps_lesson:
            return ""
        self._services.recent.add(
            HeardCommand(
                text=said.text,
                free_text=said.free_text,
                plain_text=said.plain_text,
                language=language,
                wait_ms=round(1000 * waited),
                recording=Recording(audio) if len(audio) else None,
                audio_problem=self._meter.problem,
            )
        )
        return said.text


class TryTap:
    """Finds a lesson's tries in one stream: a satellite's, or the browser's."""

    def __init__(self, services: Services, lesson: Lesson) -> None:
        self.lesson = lesson
        self._workers = services.segmenting_worker
        self._finder: TryFinder | None = None

    async def add(self, samples: Samples) -> None:
        for audio in await self._workers.run(self._feed, samples):
            self.lesson.hear(audio, self)

    def _feed(self, samples: Samples) -> list[Samples]:
        from ...fixes.try_finder import TryFinder

        self._finder = self._finder or TryFinder()
        return self._finder.feed(samples)


class WakeTap:
    """For one wake stream."""

    def __init__(self, services: Services) -> None:
        self._services = services
        self._audio = _LatestAudio(_WAKE_AUDIO)
        self._tries: TryTap | None = None
        self._position = 0
        #: The stream up to here came during a lesson, or before one.
        self._taught_until = -1

    async def add(self, samples: Samples) -> None:
        self._position += len(samples)
        lesson = self._services.teaching.lesson
        self._audio.add(samples, self._services.recent.keeps_audio and not lesson)
        if lesson and not _takes_commands(lesson):
            self._taught_until = self._position
        if lesson and lesson.subject.phrase and lesson.subject.through_satellite:
            if not self._tries or self._tries.lesson is not lesson:
                self._tries = TryTap(self._services, lesson)
            await self._tries.add(samples)
        else:
            self._tries = None

    def may_wake(self, event: WakeEvent, stream_start: int) -> bool:
        """To teach a name through a satellite one must wake it. Any other lesson wakes nothing."""
        if lesson := self._services.teaching.lesson:
            return _takes_commands(lesson)
        return stream_start + event.start >= self._taught_until

    def note(self, event: WakeEvent, stream_start: int) -> None:
        """Lists the event, and tells Home Assistant's entities of it."""
        if self._services.teaching.lesson:
            return
        audio = self._audio.joined()
        offset = stream_start - (self._position - len(audio))
        audio = audio[max(0, offset + event.start - _BEFORE) : max(0, offset + event.end + _AFTER)]
        self._services.status.publish_wake(event)
        self._services.recent.add(
            HeardPhrase(
                name=event.name,
                phrase=event.phrase,
                score=event.score,
                threshold=event.threshold,
                heard=(event.heard,) if event.heard else (),
                recording=Recording(audio) if len(audio) else None,
            )
        )


def _takes_commands(lesson: Lesson | None) -> bool:
    return lesson is not None and lesson.subject.through_satellite and not lesson.subject.phrase
