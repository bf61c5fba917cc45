"""The wait from the last word to the transcript, by the clock, with audio at its real pace.

python -m benchmarks.server.waiting [--count 20] [--rooms television ...] [--threads 2]

The baseline is Home Assistant's default rule for ending a command, and the official server. Half
of the commands are real orders, and half are for a home. Several satellites stream at once to
save time, staggered so that each command ends a second after the one before.
"""

import argparse
import asyncio
import random
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from wyoming.audio import AudioStop

from benchmarks.data import commands
from benchmarks.data.room_trials import CHUNK, ROOMS, Trial
from benchmarks.report import hardware, print_table
from benchmarks.server.peer_servers import install_peers, official_server
from harness.paths import new_data_dir
from harness.serving import audio_events, connect, serve
from wyoming_eveflow.audio import SAMPLE_RATE

STAGGER_SECONDS = 1.0
REPORTED_ROOMS = [room for room in ROOMS if room != "kitchen"]


async def satellite(uri, trial, stop, begins_at):
    """The transcript and the wait. It sends `audio-stop` only if it has a place to `stop`."""

    async def stream(client):
        for count, event in enumerate(audio_events(trial.samples[:stop], CHUNK), 1):
            await asyncio.sleep(begins_at + count * CHUNK / SAMPLE_RATE - time.monotonic())
            client.writer.write(event)
        if stop:
            await client.send(AudioStop())

    await asyncio.sleep(begins_at - time.monotonic())
    async with connect(uri) as client:
        await client.start_transcribing(language="en")
        streaming = asyncio.create_task(stream(client))
        text = await client.text()
        streaming.cancel()
        return text, time.monotonic() - begins_at - trial.last_word_end / SAMPLE_RATE


async def staggered(uri, trials, stops):
    async with connect(uri) as client:  # the first request loads what is still to load
        await client.transcribe(trials[0].samples, language="en")
    ends = [stop or trial.last_word_end for trial, stop in zip(trials, stops, strict=True)]
    begins = STAGGER_SECONDS * np.arange(len(trials)) - np.array(ends) / SAMPLE_RATE
    begins += time.monotonic() - begins.min()
    runs = (satellite(uri, *each) for each in zip(trials, stops, begins, strict=True))
    return await asyncio.gather(*runs)


async def ours(trials, home, threads):
    with tempfile.TemporaryDirectory() as folder:
        flags = ("--only", "asr", "--threads", threads, "--end-of-command", "server")
        with serve(new_data_dir(Path(folder, "data")), *flags) as server:
            async with server.control() as control:
                assert not await control.configure(sentences=home.layer)
            return await staggered(server.uri, trials, [None] * len(trials))


async def baseline(trials, threads):
    stops = [trial.client_stop for trial in trials]
    with official_server(threads) as (_, uri):
        return await staggered(uri, trials, stops)


def summary(trials, results):
    """The median wait, and the table's cells."""
    texts, waits = zip(*results, strict=True)
    right = [t.command.verdict(text) for t, text in zip(trials, texts, strict=True)].count("right")
    median, high = np.percentile(waits, [50, 90])
    return median, (f"{median:.2f} s, {high:.2f} s", f"{right} of {len(trials)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=20, help="of commands in each room")
    parser.add_argument("--rooms", nargs="+", choices=ROOMS, default=REPORTED_ROOMS)
    parser.add_argument("--threads", type=int, default=2)
    arguments = parser.parse_args()
    install_peers()
    sets = commands.orders(), commands.home_commands()
    chosen = [c for each in sets for c in random.Random(0).sample(each, arguments.count // 2)]
    home = replace(commands.reported_home(), custom=chosen[0].home.custom)
    trials = [Trial.of(command, room) for room in arguments.rooms for command in chosen]
    results = (
        asyncio.run(ours(trials, home, arguments.threads)),
        asyncio.run(baseline(trials, arguments.threads)),
    )
    rows = []
    for index, room in enumerate(arguments.rooms):
        part = slice(index * len(chosen), (index + 1) * len(chosen))
        (wait, cells), (other_wait, other_cells) = (summary(trials[part], r[part]) for r in results)
        rows.append((room, *cells, *other_cells, f"{other_wait / wait:.1f}x"))
    print(f"{hardware()}, {arguments.threads} threads\n")
    header = ("Eveflow's wait: median, 90%", "Right", "Baseline's wait", "Right", "Ratio")
    print_table(("Room", *header), rows)


if __name__ == "__main__":
    main()
