"""One utterance's way through the workers: cut into segments, and transcribed early."""

from collections.abc import Callable
from functools import partial

from ..asr.command_segmenter import CommandSegmenter, Pause
from ..asr.decoder import Decoded
from ..asr.end_of_command import Mode, has_ended
from ..asr.segmenter import TAIL, Segment
from ..audio import SAMPLE_RATE, Samples
from ..runtime import Cancellation
from ..voice_activity import FRAME
from .job_queue import Job
from .net.slots import Activity
from .parakeet_queue import Priority
from .services import Services


class Transcription:
    """Work on a segment starts when the speaker pauses, and is dropped if they go on."""

    def __init__(
        self,
        transcribe: Callable[[Segment, Cancellation], Decoded],
        services: Services,
        activity: Activity,
    ) -> None:
        self._segmenter = CommandSegmenter()
        self._transcribe = transcribe
        self._services = services
        self._activity = activity
        #: About where the last word of the finished segments ended, in samples.
        self.speech_end = 0
        self._parts: list[Job[Decoded]] = []
        self._early: tuple[Segment, Job[Decoded]] | None = None
        # As of the last `work_ahead`, and None if audio has come since.
        self._pause: Pause | None = None

    def has_ended(self, mode: Mode, seconds: float) -> bool:
        """Whether the command is over, after so many seconds of live audio."""
        said = None
        if self._pause and self._early and self._early[0] == self._pause.segment:
            result = self._early[1].result
            said = result.result() if result.done() else None
        return has_ended(mode, seconds, self._pause, said)

    async def feed(self, samples: Samples) -> None:
        self._pause = None
        self._add_parts(await self._services.segmenting_worker.run(self._segmenter.feed, samples))
        await self._wait_for_room()

    async def work_ahead(self, is_awaited: bool) -> None:
        """Looks for a pause, and starts on what was said before it.

        `is_awaited` says that the result will decide when to answer, and so is urgent.
        """
        self._pause = await self._services.segmenting_worker.run(self._segmenter.pause)
        segment = self._pause.segment if self._pause else None
        if self._early:
            earlier, job = self._early
            # Finished work is kept: what follows may yet prove to be another voice.
            if segment == earlier or (segment is None and job.result.done()):
                return
            job.result.cancel()
        priority = Priority.FINISHED if is_awaited else Priority.EARLY
        self._early = (segment, self._submit(segment, priority)) if segment else None

    async def finish(self) -> Decoded:
        self._add_parts(await self._services.segmenting_worker.run(self._segmenter.finish))
        self._drop_early()
        results = []
        for job in self._parts:
            # One at a time, so that another room's command can get in between a dictation's parts.
            self._services.asr_queue.change_priority(job, Priority.FINISHED)
            results.append(await self._result_of(job))
        return Decoded.joined(results)

    def cancel(self) -> None:
        self._drop_early()
        for job in self._parts:
            job.result.cancel()

    def _add_parts(self, segments: list[Segment]) -> None:
        for segment in segments:
            self.speech_end = segment.end - TAIL * FRAME
            if self._early and segment == self._early[0]:
                self._parts.append(self._early[1])
                self._early = None
            else:
                self._drop_early()
                self._parts.append(self._submit(segment, Priority.DICTATION))

    def _drop_early(self) -> None:
        if self._early:
            self._early[1].result.cancel()
        self._early = None

    def _submit(self, segment: Segment, priority: Priority) -> Job[Decoded]:
        work = partial(self._transcribe, segment)
        return self._services.asr_queue.submit(work, priority, len(segment.samples))

    async def _wait_for_room(self) -> None:
        """Leaves the socket unread while the queue is full, so that TCP holds the client back."""
        limits = self._services.limits
        room = limits.queued_audio_seconds * SAMPLE_RATE
        unfinished = [job for job in self._parts if not job.result.done()]
        # A command isn't held back by the others' dictations.
        if sum(job.samples for job in unfinished) > room / limits.transcriptions:
            for job in unfinished:
                if self._services.asr_queue.samples > room:
                    await self._result_of(job)

    async def _result_of(self, job: Job[Decoded]) -> Decoded:
        with self._activity.waiting_for_server():
            return await job.result
