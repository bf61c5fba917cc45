"""Teaching by voice. While it lasts, nothing that is said is acted on."""

import asyncio
import secrets
import time
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ...audio import PcmConverter, Samples
from ..job_queue import Job, JobQueue
from ..net.connection import Connection
from ..net.limited_log import LimitedLog
from ..net.limits import Limits
from ..status import control_event
from .items import HeardPhrase, Item

if TYPE_CHECKING:
    from .coach import Coach
    from .taps import TryTap

TRIES = 3
# Two satellites that finish hearing a try within this time heard the same one.
_SAME_TRY_SECONDS = 0.8
# With more talk than this waiting to be judged, the rest is ignored.
_MOST_WAITING = 6


@dataclass(frozen=True)
class Subject:
    """What is taught, and how. It is a wake phrase's name, or a device's."""

    phrase: str | None
    name: str | None
    through_satellite: bool


class Lesson:
    """One person's tries. They go, with their audio, when it ends."""

    def __init__(
        self, subject: Subject, coach: "Coach", owner: Connection, queue: JobQueue, log: LimitedLog
    ) -> None:
        self.id = secrets.token_hex(8)
        self.subject = subject
        self.coach = coach
        self.owner = owner
        self.tries: list[Item] = []
        #: The browser's, if the tries come from there.
        self.microphone: tuple[PcmConverter, TryTap] | None = None
        self._is_over = False
        self._queue, self._log = queue, log
        self._waiting: set[Job[Item | None]] = set()
        #: Where the latest try came from, and when.
        self._latest: tuple[object, float] = (None, 0)
        #: How many utterances were too unlike the phrase to be a try.
        self._ignored = 0

    @property
    def wants_tries(self) -> bool:
        return len(self.tries) < TRIES and not self._is_over

    def hear(self, audio: Samples, source: object) -> None:
        """Judges an utterance on the queue's thread, and adds it if it is a try."""
        if self.wants_tries and len(self._waiting) < _MOST_WAITING:
            ended_at = time.monotonic()
            job: Job[Item | None] = Job(lambda _: self.coach.judge(audio), (ended_at,))
            self._queue.add(job)
            self._waiting.add(job)
            job.result.add_done_callback(lambda _: self._judged(job, source, ended_at))

    def add(self, item: Item, source: object = None, ended_at: float = 0) -> None:
        """A command needs no source, since Home Assistant lets only one satellite wake for it."""
        other, other_at = self._latest
        if self.tries and source is not other and abs(ended_at - other_at) < _SAME_TRY_SECONDS:
            # The nearer satellite's is the one that would have woken.
            self.tries[-1] = max(self.tries[-1], item, key=_quality)
        elif self.wants_tries:
            self.tries.append(item)
            self._latest = source, ended_at
        self.publish()

    def discard(self, item_id: str) -> None:
        self.tries = [item for item in self.tries if item.id != item_id]
        self._latest = None, 0
        self.publish()

    def to_json(self, ended: str | None = None) -> dict[str, Any]:
        return {
            "lesson": self.id,
            "tries": [item.to_json() for item in self.tries],
            "wanted": TRIES,
            "ignored": self._ignored,
            "ended": ended,
        }

    def publish(self, ended: str | None = None) -> None:
        self.owner.send(control_event("lesson", self.to_json(ended)))

    def end(self, why: str) -> None:
        for job in self._waiting:
            job.result.cancel()
        self._waiting, self.tries, self.microphone, self._is_over = set(), [], None, True
        self.publish(why)

    def _judged(self, job: Job[Item | None], source: object, ended_at: float) -> None:
        if job not in self._waiting or job.result.cancelled():
            return
        self._waiting.remove(job)
        try:
            item = job.result.result()
        except Exception:
            self._log.exception("teaching", "A try couldn't be judged")
            return
        if item:
            self.add(item, source, ended_at)
        else:
            self._ignored += 1
            self.publish()


class Teaching:
    """Holds the one lesson, and ends it unless it is renewed, so that no home is left deaf."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self.lesson: Lesson | None = None
        self._timer: asyncio.TimerHandle | None = None
        self._ends_at = 0.0

    def begin(self, lesson: Lesson) -> None:
        self.end("replaced")
        self.lesson = lesson
        self._ends_at = time.monotonic() + self._limits.teaching_seconds
        self.renew()

    def renew(self) -> None:
        left, lease = self._ends_at - time.monotonic(), self._limits.teaching_lease_seconds
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(min(left, lease), self.end, "timeout")

    def end(self, why: str) -> None:
        if self._timer:
            self._timer.cancel()
        if self.lesson:
            self.lesson.end(why)
        self.lesson = None

    def leave(self, connection: Connection) -> None:
        if self.lesson and self.lesson.owner is connection:
            self.end("stopped")


def _quality(item: Item) -> float:
    return item.score if isinstance(item, HeardPhrase) else 0
