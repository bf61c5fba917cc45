"""Takes the speaker's part out of a request, leaving out other voices before and after it."""

from dataclasses import dataclass, replace

import numpy as np

from ..audio import SAMPLE_RATE, Samples
from ..voice_activity import FRAME, frames_in, seconds_in
from .frame_features import COLUMNS, frame_features
from .frame_stream import FrameStream
from .segmenter import FINAL_SILENCE, LEAD, POSSIBLE, TAIL, Segment, Segmenter, likely_speech
from .speaker import SpeakerPart, find_speaker

# Home Assistant stops listening after 15 s. Anything longer is a recording, not a command.
_LONGEST_COMMAND = round(15.5 * SAMPLE_RATE)
# What is kept around the speaker's part when another sound lies next to it.
_MARGIN_BEFORE, _MARGIN_AFTER = frames_in(0.13), frames_in(0.13)
# Speech that reaches no further than this beyond the speaker's part is its own onset or echo.
_OVERHANG = frames_in(0.22)
# An edge moves a little as more is heard. That is no reason to transcribe again.
_SAME_PLACE = 3 * FRAME
# The speaker model is surer than this of nearly every speaker, and of few televisions.
_SURE = 0.95
# A finished word has died away, and for longer than the silence inside a "t" or a "k".
_ENDING, _STILL_SOUNDING = frames_in(0.06), 10 ** (-20 / 20)


@dataclass(frozen=True)
class Pause:
    """For how many seconds the speaker has said nothing, and what they said before, if anything."""

    seconds: float
    segment: Segment | None = None
    #: The voice may be a television's, with the speaker still to come.
    in_doubt: bool = False


class CommandSegmenter:
    """Gives a command as one segment. Past a command's length it acts as a `Segmenter`."""

    def __init__(self) -> None:
        self._stream = FrameStream()
        self._frames: list[Samples] = []
        self._chances: list[float] = []
        self._features = np.zeros((0, COLUMNS), np.float32)
        self._samples = 0
        self._latest: Segment | None = None
        self._recording: Segmenter | None = None

    def feed(self, samples: Samples) -> list[Segment]:
        """The segments that this audio completes. A command is only complete at its end."""
        if self._recording:
            return self._recording.feed(samples)
        self._samples += len(samples)
        self._keep(samples)
        if self._samples <= _LONGEST_COMMAND:
            return []
        self._recording = Segmenter(self._stream)
        frames, chances, self._frames, self._chances = self._frames, self._chances, [], []
        return self._recording.add_frames(frames, chances)

    def pause(self) -> Pause | None:
        """None while the speaker is talking."""
        if self._recording:
            return Pause(seconds_in(self._recording.silent_frames), self._recording.pending)
        if (part := self._speaker_part()) is None:
            return Pause(self._samples / SAMPLE_RATE)
        start, end = self._bounds(part)
        if end > len(self._frames):
            return None
        # A television is already talking when a request begins, and a speaker seldom is.
        was_talking = self._stream.skipped + part.start * FRAME < 2 * FRAME
        in_doubt = was_talking or part.certainty < _SURE
        return Pause(seconds_in(len(self._frames) - part.end), self._segment(start, end), in_doubt)

    def finish(self) -> list[Segment]:
        """The segments that the end of the audio completes."""
        if self._recording:
            return self._recording.finish()
        if (part := self._speaker_part()) is None:
            return []
        is_cut_off = self._is_cut_off(part)
        while self._bounds(part)[1] > len(self._frames):
            self._keep(FINAL_SILENCE)
        if (segment := self._segment(*self._bounds(part))) is None:
            return []
        return [replace(segment, is_cut_off=True) if is_cut_off else segment]

    def _is_cut_off(self, part: SpeakerPart) -> bool:
        if part.end + _MARGIN_AFTER <= len(self._frames):
            return False
        levels = np.std(self._frames[part.start :], axis=1)
        return bool(levels[-_ENDING:].max() > _STILL_SOUNDING * levels.max())

    def _keep(self, samples: Samples) -> None:
        frames, chances = self._stream.feed(samples)
        self._frames.extend(frames)
        self._chances.extend(chances.tolist())

    def _speaker_part(self) -> SpeakerPart | None:
        """All the speech, if no voice in it stands out as the speaker's."""
        speech = self._speech()
        if not speech:
            return None
        if (done := len(self._features)) < len(self._frames):
            new = frame_features(np.array(self._frames[done:]), np.array(self._chances[done:]))
            self._features = np.concatenate([self._features, new])
        return find_speaker(self._features) or SpeakerPart(speech.start, speech.stop, 0)

    def _speech(self) -> range:
        """From the first frame that may be anyone's speech to the last."""
        possible = np.flatnonzero(np.array(self._chances) >= POSSIBLE)
        return range(possible[0], possible[-1] + 1) if len(possible) else range(0)

    def _bounds(self, part: SpeakerPart) -> tuple[int, int]:
        """A side with no other voice keeps as much quiet as a `Segmenter` would leave it."""
        speech = self._speech()
        start, end = part.start - _MARGIN_BEFORE, part.end + _MARGIN_AFTER
        if speech.start >= part.start - _OVERHANG:
            start = min(start, speech.start - LEAD)
        if speech.stop <= part.end + _OVERHANG:
            end = max(end, speech.stop + TAIL)
        return max(0, start), end

    def _segment(self, start: int, end: int) -> Segment | None:
        place = self._stream.skipped + start * FRAME
        segment = likely_speech(place, self._frames[start:end], self._chances[start:end])
        if segment and not (self._latest and _nearly_equal(segment, self._latest)):
            speech = self._speech()
            self._latest = replace(segment, is_excerpt=speech.start < start or speech.stop > end)
        return segment and self._latest


def _nearly_equal(one: Segment, other: Segment) -> bool:
    return max(abs(one.start - other.start), abs(one.end - other.end)) <= _SAME_PLACE
