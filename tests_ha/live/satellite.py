"""Satellites: each streams a room's sound into the Assist pipeline that set-up made."""

import asyncio
import re
import time
from functools import cache

import numpy as np

from tests_ha.support import BYTES_A_SECOND, WAIT_SECONDS, speak

RATE = 16_000
CHUNK_SECONDS = 0.02
LEAD_SECONDS = 0.6
TELEVISION_DB = -12
# Home Assistant drops a second wake on one phrase within two seconds.
COOLDOWN_SECONDS = 2.1


def words(text):
    return re.findall(r"\w+", text.lower())


@cache
def _spoken(text, voice):
    samples = np.frombuffer(speak(text, voice), np.int16)
    loud = np.flatnonzero(np.abs(samples) > 300)
    return samples[loud[0] : loud[-1]]


def _loudest_frame(samples):
    """What the benchmarks measure levels by."""
    return samples[: len(samples) // 512 * 512].reshape(-1, 512).std(axis=1).max()


def _across_a_room(samples):
    """With as much echo as direct sound, which dies away in 0.4 s."""
    length = round(0.4 * RATE)
    echo = np.random.default_rng(0).standard_normal(length) * np.geomspace(1, 1e-3, length)
    return np.convolve(samples, [1, *echo / np.linalg.norm(echo)])[: len(samples)]


class Room:
    """What a microphone hears: a low noise, and texts said with a pause between them.

    A `television` says its text in another voice before, under and long after them.
    """

    def __init__(self, *texts, pause=0.0, voice=0, lead=LEAD_SECONDS, television=None, gain=1):
        parts = [np.zeros(round(lead * RATE))]
        self.ends = []
        for text in texts:
            parts.append(_spoken(text, voice))
            self.ends.append(sum(map(len, parts)) / RATE)
            parts.append(np.zeros(round(pause * RATE)))
        sound = np.concatenate([*parts, np.zeros(2 * RATE)])
        if television:
            programme = _across_a_room(_spoken(television, 1 - voice))
            programme = np.resize(programme, len(sound) + 10 * RATE)
            level = 10 ** (TELEVISION_DB / 20) * _loudest_frame(sound) / _loudest_frame(programme)
            sound = np.pad(sound, (0, 10 * RATE)) + level * programme
        hiss = np.random.default_rng(voice).standard_normal(len(sound))
        sound += 5 * np.convolve(hiss, np.hanning(16), "same") + hiss
        self.audio = (gain * sound).clip(-32768, 32767).astype(np.int16).tobytes()
        self.seconds = len(sound) / RATE


class Satellite:
    """One run of the pipeline."""

    _last_wake = 0.0

    def __init__(self, home, room):
        self.room = room
        self._home, self._audio = home, room.audio
        self._sent = 0
        self.events = {}

    async def start(self, start_stage="wake_word", end_stage="stt"):
        if start_stage == "wake_word":
            await asyncio.sleep(Satellite._last_wake + COOLDOWN_SECONDS - time.monotonic())
        self._messages = await self._home.subscribe(
            "assist_pipeline/run",
            pipeline=(await self._home.pipeline("Eveflow"))["id"],
            start_stage=start_stage,
            end_stage=end_stage,
            input={"sample_rate": RATE, "timeout": 0},
        )
        run = await self._wait_for("run-start")
        self._channel = bytes([run["runner_data"]["stt_binary_handler_id"]])
        return self

    async def play(self, until=None, live=False):
        """Send the room's sound up to a time, or to its end."""
        size = round(CHUNK_SECONDS * BYTES_A_SECOND)
        end = len(self._audio) if until is None else round(until * BYTES_A_SECOND)
        while self._sent < end:
            await self._home.send_bytes(self._channel + self._audio[self._sent : self._sent + size])
            self._sent += size
            await asyncio.sleep(CHUNK_SECONDS if live else 0)

    async def play_until_stopped(self):
        """Stream at a real pace, as a satellite does until `stt-vad-end`. Gives the transcript."""
        playing = asyncio.create_task(self.play(live=True))
        try:
            await self._wait_for("stt-vad-end")
        finally:
            playing.cancel()
        await self._wait_for("run-end")
        return self._transcript

    async def finish(self):
        """Send the rest, and give the transcript, if the run got that far."""
        await self.play()
        await self._home.send_bytes(self._channel)
        await self._wait_for("run-end")
        if "wake_word-start" in self.events:
            Satellite._last_wake = time.monotonic()
        return self._transcript

    @property
    def _transcript(self):
        return self.events.get("stt-end", {}).get("stt_output", {}).get("text")

    async def _wait_for(self, kind):
        while kind not in self.events:
            event = (await asyncio.wait_for(self._messages.get(), WAIT_SECONDS))["event"]
            self.events[event["type"]] = event["data"]
        return self.events[kind]
