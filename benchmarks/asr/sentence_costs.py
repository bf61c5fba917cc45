"""What sentences cost: time added to a command, time to take on a home, and memory.

Needs EVEFLOW_TEST_DATA.
"""

import asyncio
import time

import numpy as np
import psutil

from benchmarks.data import commands
from benchmarks.data.home import Home
from benchmarks.data.name_utterances import RememberingModel, more_names
from benchmarks.report import hardware, print_table
from benchmarks.server.load import server_with
from wyoming_eveflow.asr.recognizer import Recognizer
from wyoming_eveflow.asr.sentences.parser import parse
from wyoming_eveflow.runtime import Cancellation


def large_home(names):
    """The reported home, with more devices up to so many names."""
    home = commands.reported_home()
    more = more_names(names - len(home.lists["name"]))
    kinds = ("light", "switch", "sensor", "fan")
    return Home(home.names | {k: [*home.names[k], *more[i::4]] for i, k in enumerate(kinds)})


def added_time():
    recognizer = Recognizer(RememberingModel())
    guides = large_home(2000).guides(recognizer.decoder)
    added = {True: [], False: []}
    for command in commands.home_commands():
        frames, took = commands.frames_of(recognizer, command.in_room()), []
        for own in (guides.without_sentences(), guides):
            began = time.perf_counter()
            said = recognizer.decoder.decode(frames, own, "en", Cancellation())
            took.append(time.perf_counter() - began)
        matches = parse(guides.sentences.automaton("en"), said.free_text) is not None
        added[matches].append(1000 * (took[1] - took[0]))
    return [
        (
            f"Added to a command whose free text {how}, 2,000 names ({len(added[matches])})",
            "{:.1f} ms; {:.0f} ms at the 95th percentile".format(
                *np.percentile(added[matches], [50, 95])
            ),
        )
        for matches, how in ((True, "matches"), (False, "doesn't match"))
    ]


async def through_the_server(server):
    async def take_on(home, enabled=True):
        began = time.perf_counter()
        async with server.control() as control:
            assert await control.configure(sentences={**home.layer, "enabled": enabled}) is None
        return time.perf_counter() - began

    async def transcribe(command):
        audio, began = command.in_room(), time.perf_counter()
        async with server.connect() as client:
            await client.transcribe(audio, language="en")
        return time.perf_counter() - began

    memory, spoken = [], commands.home_commands()[:60]
    for enabled in (False, True):
        seconds = await take_on(large_home(2000), enabled)
        for command in spoken:
            await transcribe(command)
        memory.append(psutil.Process(server.process.pid).memory_info().rss / 1e6)
    changing, meanwhile = asyncio.create_task(take_on(large_home(20_000))), []
    while not changing.done():
        meanwhile.append(await transcribe(spoken[len(meanwhile) % len(spoken)]))
    return [
        ("Memory added, 2,000 names", f"{memory[1] - memory[0]:.0f} MB"),
        ("Taking on a home of 2,000 names", f"{seconds:.2f} s"),
        ("Taking on one of 20,000, with commands going on", f"{changing.result():.1f} s"),
        (f"The slowest of {len(meanwhile)} commands meanwhile", f"{max(meanwhile):.2f} s"),
    ]


def main():
    rows = added_time()
    with server_with("--only", "asr", "--no-sentences") as server:
        rows += asyncio.run(through_the_server(server))
    print(f"{hardware()}.\n")
    print_table(["", "Measured"], rows)


if __name__ == "__main__":
    main()
