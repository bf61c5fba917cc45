"""A day of audio through one server, as fast as it goes, to see that nothing grows or wears out.

python -m benchmarks.server.soak [--hours 24] [--seed 0]

As in a real home, nearly all of it is a quiet room. Every ten minutes of a stream there is a
noise, some talk and a wake phrase. Half the audio goes over one connection that is never closed.
The other half comes from two satellites that reconnect at each wake, to give a command.
"""

import argparse
import asyncio
import random

import numpy as np
import psutil

from benchmarks.report import hardware, print_table
from benchmarks.server.load import PHRASES, made_up_names, processor_seconds, server_with, speech
from harness.corpus import clips
from harness.mixing import hiss, pad
from harness.paths import TEST_DATA
from harness.serving import audio_events, detected
from wyoming_eveflow.audio import SAMPLE_RATE, read_file
from wyoming_eveflow.wake.engine import STEP

SCENE_SECONDS = 600
QUIET_SECONDS = 576
TALK_SECONDS = 10
ROUND_HOURS = 4 * SCENE_SECONDS / 3600
WARM_UP_HOURS = 4
PROBES = 40
QUIET_BEFORE_PROBES = 16
SATELLITE_CHUNK = 1024


def in_whole_steps(samples):
    """The audio over hiss, in whole steps: where steps cut a borderline clip can decide it."""
    padded = np.pad(samples, (0, -len(samples) % STEP))
    return padded + hiss(len(padded) / SAMPLE_RATE)


class Home:
    """The satellites and the Home Assistant that use one server."""

    def __init__(self, server, chance):
        self.server, self.chance = server, chance
        self.wakes = [clip for clip in clips("wake") if clip.text in PHRASES]
        self.probes = chance.sample(self.wakes, PROBES)
        self.noises = sorted((TEST_DATA / "speech/noise").glob("[1-5]-*.opus"))
        self.quiet = b"".join(audio_events(hiss(QUIET_SECONDS), SATELLITE_CHUNK))
        self.samples = self.commands = self.pushes = 0

    async def scene(self, client):
        sounds = [
            read_file(self.chance.choice(self.noises)) / 4,
            speech(self.chance, TALK_SECONDS),
            pad(self.chance.choice(self.wakes).samples, 0.5, 1),
        ]
        audio = np.concatenate(sounds)
        missing = SCENE_SECONDS - QUIET_SECONDS - len(audio) / SAMPLE_RATE
        audio = in_whole_steps(pad(audio, 0, max(0, missing)))
        client.writer.write(self.quiet)
        await client.send_audio(audio, chunk=SATELLITE_CHUNK)
        await client.sync()
        self.samples += QUIET_SECONDS * SAMPLE_RATE + len(audio)

    async def steady_satellite(self, client):
        for _ in range(2):
            await self.scene(client)

    async def reconnecting_satellite(self):
        async with self.server.connect() as client:
            await client.start_detecting()
            await self.scene(client)
        async with self.server.connect() as client:
            await client.start_transcribing(language="en")
            await client.send_in_step(pad(self.chance.choice(clips("commands")).samples, 0, 0.7))
            if self.chance.random() < 0.9:  # the others drop the connection
                await client.transcript()
                self.commands += 1

    async def change_settings(self):
        phrase, *names = made_up_names(self.chance, 501)
        async with self.server.control() as control:
            assert await control.configure([{"name": "extra", "text": phrase}], names) is None
        self.pushes += 1

    async def recall(self, client):
        """How many probes wake it. Audio and settings are fixed, so a change is the server's."""
        async with self.server.control() as control:
            await control.configure()
        await client.send_audio(hiss(QUIET_BEFORE_PROBES))
        found = 0
        for clip in self.probes:
            await client.send_audio(in_whole_steps(pad(clip.samples, 1, 1.5)))
            found += detected(await client.sync()) == [clip.text.replace(" ", "_")]
        return found


async def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hours", type=float, default=24)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    with server_with() as server:
        home, process = (
            Home(server, random.Random(arguments.seed)),
            psutil.Process(server.process.pid),
        )
        memory, handles = [], []
        async with server.connect() as steady:
            await steady.start_detecting()
            first_recall = await home.recall(steady)
            for _ in range(round(arguments.hours / ROUND_HOURS)):
                await asyncio.gather(
                    home.steady_satellite(steady),
                    home.reconnecting_satellite(),
                    home.reconnecting_satellite(),
                    home.change_settings(),
                )
                await steady.sync()
                memory.append(process.memory_info().rss / 1e6)
                handles.append((process.num_threads(), process.num_fds()))
            last_recall = await home.recall(steady)
        used = processor_seconds(server)
    warm = min(round(WARM_UP_HOURS / ROUND_HOURS), len(memory)) - 1
    print(hardware(), end="\n\n")
    print(
        f"{home.samples / SAMPLE_RATE / 3600:.1f} h of audio, {home.commands} commands and "
        f"{home.pushes} pushes of 500 new names took {used:.0f} s of processor time.\n"
    )
    print_table(
        ("Measure", "Early", "At the end"),
        [
            (
                f"Memory (early: after {WARM_UP_HOURS} h)",
                *(f"{memory[i]:.0f} MB" for i in (warm, -1)),
            ),
            ("Threads, open files", *("{}, {}".format(*handles[i]) for i in (warm, -1))),
            (f"Found of {PROBES} clips, on the steady connection", first_recall, last_recall),
        ],
    )
    print(f"Memory after the warm-up grew by at most {max(memory[warm:]) / memory[warm] - 1:.1%}.")


if __name__ == "__main__":
    asyncio.run(main())
