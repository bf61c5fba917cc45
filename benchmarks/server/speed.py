"""Computing time, the wait after `audio-stop`, memory and start-up, beside the peers.

python -m benchmarks.server.speed [--threads 2] [--seed 0] [PART ...]
"""

import argparse
import asyncio
import os
import random
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
from wyoming.asr import Transcribe
from wyoming.audio import AudioStart

from benchmarks.asr.error_rate import load_onnx_asr
from benchmarks.data.commands import home_commands, orders
from benchmarks.data.name_utterances import word_list
from benchmarks.report import hardware, print_table
from benchmarks.server.peer_servers import install_peers, official_server, run_outside_client
from harness.corpus import clips
from harness.mixing import hiss, pad, trimmed
from harness.paths import new_data_dir
from harness.serving import connect, peak_megabytes, serve
from wyoming_eveflow.audio import SAMPLE_RATE

BESIDE_PEERS = ("start", "live", "at-once", "outside")
OTHER_BENCHMARKS = {
    "waiting": "server.waiting",
    "error_rate": "asr.error_rate",
    "load": "server.load",
}
PARTS = (*BESIDE_PEERS, *OTHER_BENCHMARKS)
SILENCES = (0.7, 0.25)
# onnxruntime's threads spin for a while after a peer's call, which would slow the next in turn.
SETTLE_SECONDS = 0.15


def in_a_room(speech, silence):
    padded = pad(speech, 0, silence)
    return padded + hiss(len(padded) / SAMPLE_RATE)


def nearest(speeches, seconds, count):
    return sorted(speeches, key=lambda speech: abs(len(speech) / SAMPLE_RATE - seconds))[:count]


async def wait_after_stop(uri, samples):
    async with connect(uri) as client:
        await client.send(Transcribe(language="en"), AudioStart(SAMPLE_RATE, 2, 1))
        await client.send_audio(samples, live=True)
        started = time.perf_counter()
        await client.transcript()
        return time.perf_counter() - started


async def whole_request(uri, samples):
    async with connect(uri) as client:
        started = time.perf_counter()
        await client.transcribe(samples, language="en")
        return time.perf_counter() - started


async def library_call(model, samples):
    started = time.perf_counter()
    model.recognize(samples)
    return time.perf_counter() - started


async def in_turn(contenders, utterances):
    """Milliseconds: a row for each contender, a column for each utterance."""
    times = []
    for samples in utterances:
        for contender in contenders:
            await asyncio.sleep(SETTLE_SECONDS)
            times.append(await contender(samples))
    return 1000 * np.reshape(times, (-1, len(contenders))).T


async def print_live(uris, commands):
    rows = []
    for silence in SILENCES:
        contenders = [partial(wait_after_stop, uri) for uri in uris]
        times = await in_turn(contenders, [in_a_room(speech, silence) for speech in commands])
        for name, share in (("median", 50), ("95%", 95)):
            ours, official = np.percentile(times, share, axis=1)
            measure = f"{silence} s of silence, {name}"
            rows.append(
                (measure, f"{ours:.1f} ms", f"{official:.0f} ms", f"{official / ours:.1f}x")
            )
    print_table(("`audio-stop` to transcript", "Eveflow", "Official server", "Ratio"), rows)


async def at_once_row(contenders, label, utterances):
    ours, *peers = medians = np.median(await in_turn(contenders, utterances), axis=1)
    ratios = ", ".join(f"{peer / ours:.1f}x" for peer in peers)
    return label, *(f"{median:.0f} ms" for median in medians), ratios


async def print_at_once(server, uris, short, commands, sentences, threads):
    library = load_onnx_asr("int8", threads)
    library.recognize(commands[0])
    contenders = [*(partial(whole_request, uri) for uri in uris), partial(library_call, library)]
    rows = []
    # The server has no home yet, so most of these match no sentence, and get the whole search.
    for speeches, seconds, silence in (
        *((short, 1, silence) for silence in SILENCES),
        *((commands, 3, silence) for silence in SILENCES),
        (sentences, 10, 0),
    ):
        chosen = nearest(speeches, seconds, 8)
        length = np.median([len(speech) for speech in chosen]) / SAMPLE_RATE
        label = f"{length:.1f} s of speech, {silence} s of silence"
        utterances = [in_a_room(speech, silence) for speech in chosen] * 2
        rows.append(await at_once_row(contenders, label, utterances))
    for label, spoken in (("Home commands", home_commands()), ("Real orders", orders())):
        async with server.control() as control:
            assert not await control.configure(sentences=spoken[0].home.layer)
        utterances = [command.in_room() for command in random.Random(0).sample(spoken, 24)]
        rows.append(await at_once_row(contenders, f"{label} in noise, with their home", utterances))
    print_table(("Sent at once", "Eveflow", "Official server", "onnx-asr", "Ratios"), rows)


async def run(arguments, folder):
    chance = random.Random(arguments.seed)
    commands = [trimmed(clip.samples) for clip in clips("commands")]
    # Few of the commands are as short as a second, so wake phrases stand in.
    short = [trimmed(clip.samples) for clip in chance.sample(clips("wake"), 40)]
    read_aloud = chance.sample(clips("librispeech"), 300)
    sentences = [trimmed(clip.samples) for clip in read_aloud if 9 < clip.seconds < 12]
    names = (*word_list("names/hotwords.txt"), *word_list("home-names.txt"))
    (folder / "hotwords.txt").write_text("\n".join(names[:100]), "utf-8")
    options = (
        *("--wake-model", os.environ["EVEFLOW_WAKE_MODEL"], "--threads", arguments.threads),
        *("--hotwords", folder / "hotwords.txt"),
    )
    data_dir = new_data_dir(folder / "data")
    # Builds the model if need be, and puts both servers' files in the page cache.
    with serve(data_dir, *options), official_server(arguments.threads) as (_, uri):
        await whole_request(uri, commands[0])

    started = time.perf_counter()
    with serve(data_dir, *options) as server:
        await whole_request(server.uri, commands[0])
        ours_answered = time.perf_counter()
        with official_server(arguments.threads) as (official, uri):
            await whole_request(uri, commands[0])
            starts = (ours_answered - started, time.perf_counter() - ours_answered)
            uris = (server.uri, uri)
            for speech in commands:
                async with server.connect() as client:
                    await client.detect(speech)
                for each in uris:
                    await whole_request(each, in_a_room(speech, SILENCES[0]))
            peaks = (peak_megabytes(server.process), peak_megabytes(official))
            rows = (
                ("Start to first answer", *(f"{seconds:.1f} s" for seconds in starts)),
                ("Peak memory on commands", *(f"{peak:.0f} MB" for peak in peaks)),
            )
            print_table(("", "Eveflow, both halves", "Official server"), rows)
            if "live" in arguments.parts:
                await print_live(uris, chance.sample(commands, 20))
            if "at-once" in arguments.parts:
                await print_at_once(server, uris, short, commands, sentences, arguments.threads)
            if "outside" in arguments.parts:
                run_outside_client(uris, read_aloud[:50])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=PARTS, help=f"of: {', '.join(PARTS)}")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    print(f"{hardware()}, {arguments.threads} threads\n")
    if set(arguments.parts) & set(BESIDE_PEERS):
        install_peers()
        with tempfile.TemporaryDirectory() as folder:
            asyncio.run(run(arguments, Path(folder)))
    for name in OTHER_BENCHMARKS:
        if name in arguments.parts:
            subprocess.run(
                [sys.executable, "-m", f"benchmarks.{OTHER_BENCHMARKS[name]}"], check=True
            )


if __name__ == "__main__":
    main()
