"""Commands in rooms that go on sounding, and where Home Assistant would stop listening to each."""

import random
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from benchmarks.data.commands import Command
from harness import rooms
from harness.mixing import spoken_span
from harness.serving import pcm
from wyoming_eveflow.audio import SAMPLE_RATE

# The background, how many decibels it is below the speaker, and whether Speex follows.
ROOMS = {
    "quiet": ("quiet", 45, False),
    "kitchen": ("kitchen", 18, False),
    "television": ("television", 12, False),
    "television-speex": ("television", 12, True),
    "music": ("music", 12, False),
    "babble": ("babble", 12, False),
}
SECONDS = 16
CHUNK = SAMPLE_RATE // 100


@dataclass(frozen=True)
class Trial:
    """Its places are in samples."""

    command: Command
    #: What the microphone heard, and what the server is sent.
    heard: np.ndarray
    samples: np.ndarray
    first_word: int
    last_word_end: int

    @classmethod
    def of(cls, command, room, half="report"):
        """The speaker begins after 0.3 to 1.5 s, or as late as the recording has it."""
        background, snr_db, with_speex = ROOMS[room]
        speech = command.speech()
        start, end = spoken_span(speech)
        lead = max(0, round(random.Random(command.seed).uniform(0.3, 1.5) * SAMPLE_RATE) - start)
        before, after = lead / SAMPLE_RATE, SECONDS - (lead + len(speech)) / SAMPLE_RATE
        heard = rooms.in_room(speech, background, snr_db, command.seed, half, before, after)
        samples = rooms.speex(heard) if with_speex else heard
        return cls(command, heard, samples, lead + start, lead + end)

    @cached_property
    def client_stop(self):
        """Where Home Assistant's default rule sends `audio-stop`. It listens before Speex."""
        from pymicro_vad import MicroVad

        detector = MicroVad()
        chunks = self.heard[: 15 * SAMPLE_RATE].reshape(-1, CHUNK)
        chances = (detector.process_10ms(pcm(chunk)) for chunk in chunks)
        scored = ((count, chance) for count, chance in enumerate(chances, 1) if chance >= 0)
        return CHUNK * (_last_chunk(scored) or len(chunks))


def _last_chunk(scored):
    """The rule of assist_pipeline/vad.py, counted in chunks of 10 ms.

    A command begins after 0.3 s of speech, and ends after 0.7 s of silence. Neither need be in
    one piece: only a whole second of the opposite starts the count again.
    """
    speech = silence = 0
    for _, chance in scored:
        speech, silence = (speech + 1, 0) if chance > 0.2 else (speech, silence + 1)
        if speech >= 30:
            break
        if silence >= 100:
            speech = silence = 0
    speech = silence = 0
    for count, chance in scored:
        speech, silence = (speech + 1, silence) if chance > 0.5 else (0, silence + 1)
        if silence >= 70:
            return count
        if speech >= 100:
            speech = silence = 0
    return None
