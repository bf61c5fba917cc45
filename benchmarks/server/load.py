"""The server in a busy house, at rest, and with everything at ten times the usual size.

python -m benchmarks.server.load [--seed 0] [PART ...]
"""

import argparse
import asyncio
import os
import random
import statistics
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import psutil
import soundfile
import soxr
from wyoming.asr import Transcribe
from wyoming.audio import AudioChunk
from wyoming.ping import Ping

from benchmarks.report import hardware, print_table
from harness.corpus import clips
from harness.mixing import at_level, hiss, pad
from harness.paths import CACHE, TEST_DATA, new_data_dir
from harness.rooms import in_room
from harness.serving import audio_events, pcm, run_command, serve
from wyoming_eveflow.audio import SAMPLE_RATE

PHRASES = ("alexa", "computer", "jarvis", "smart mirror", "hey eve")
STREAMS = 16
SECONDS = 15
CHUNK_SECONDS = 0.01
CHUNKS_A_PING = 25


@contextmanager
def server_with(*arguments):
    """A server in a new data folder, listening for `PHRASES`."""
    flags = [f"--wake={phrase}" for phrase in PHRASES]
    if folder := os.environ.get("EVEFLOW_WAKE_MODEL"):
        flags.append(f"--wake-model={folder}")
    with (
        tempfile.TemporaryDirectory() as scratch,
        serve(new_data_dir(Path(scratch, "data")), *flags, *arguments) as server,
    ):
        try:
            yield server
        finally:
            assert "Traceback" not in server.log, server.log


def speech(chance, seconds):
    """People reading aloud without a break."""
    parts, recordings = [], clips("librispeech")
    while sum(map(len, parts)) < seconds * SAMPLE_RATE:
        parts.append(chance.choice(recordings).samples)
    return np.concatenate(parts)[: int(seconds * SAMPLE_RATE)]


def made_up_names(chance, count):
    rare = (TEST_DATA / "speech/rare-words.txt").read_text("utf-8").split()
    things = ("lamp", "plug", "sensor 2", "ceiling light")
    return [f"{word.title()} {chance.choice(things)}" for word in chance.sample(rare, count)]


def processor_seconds(server):
    return sum(psutil.Process(server.process.pid).cpu_times()[:2])


async def timed(work):
    started = time.perf_counter()
    await work
    return time.perf_counter() - started


async def play_live(client, chunks, pings=False):
    started = time.monotonic()
    for count, chunk in enumerate(chunks, 1):
        await asyncio.sleep(started + count * CHUNK_SECONDS - time.monotonic())
        client.writer.write(chunk)
        if pings and count % CHUNKS_A_PING == 0:
            await client.send(Ping(repr(started + count * CHUNK_SECONDS)))


async def live_stream(server, chunks, delay=0):
    """The phrases detected, and the lags of pongs and of detections, in milliseconds.

    A detection is late from when the audio that decided it was sent. A pong also waits for the
    server's next look at the socket, which is put off while no audio can yet decide anything.
    """
    await asyncio.sleep(delay)
    names, pongs, detections = [], [], []
    async with server.connect() as client:
        await client.start_detecting()
        playing = asyncio.create_task(play_live(client, chunks, pings=True))
        started = time.monotonic()
        asyncio.current_task().add_done_callback(lambda _: playing.cancel())
        while len(pongs) < len(chunks) // CHUNKS_A_PING:
            event = await client.receive()
            if event.type == "pong":
                pongs.append(1000 * (time.monotonic() - float(event.data["text"])))
            else:
                names.append(event.data["name"])
                detections.append(1000 * (time.monotonic() - started) - event.data["timestamp"])
        await playing
    return names, pongs, detections


def median_and_worst(milliseconds):
    return f"{np.median(milliseconds):.0f} ms, {max(milliseconds):.0f} ms"


async def live_commands(server, commands):
    """The transcripts, and how long each took after audio-stop."""
    texts, waits = [], []
    for chunks in commands:
        async with server.connect() as client:
            await client.start_transcribing(language="en")
            await play_live(client, chunks)
            stopped = time.monotonic()
            texts.append(await client.transcript())
            waits.append(time.monotonic() - stopped)
    return texts, waits


async def busy_house(chance):
    wakes = [clip for clip in clips("wake") if clip.text in PHRASES and clip.seconds < 4]
    rooms = []
    for _ in range(STREAMS):
        phrase, seed = at_level(chance.choice(wakes).samples, -22), chance.randrange(2**31)
        room = in_room(phrase, "television", 12, seed, before=chance.uniform(1, 8), after=SECONDS)
        rooms.append(room[: SECONDS * SAMPLE_RATE])
    commands = [pad(clip.samples, 0, 0.7) for clip in chance.sample(clips("commands"), 4)]
    room_chunks, command_chunks = ([list(audio_events(a)) for a in s] for s in (rooms, commands))
    with server_with() as server:
        async with server.control() as control:
            await control.configure(hotwords=made_up_names(chance, 100))
        async with server.connect() as client:
            expected = [await client.detect(room) for room in rooms]
            expected_texts = [await client.transcribe(c, language="en") for c in commands]
        _, unhindered = await live_commands(server, command_chunks)
        before = processor_seconds(server)
        # Both rooms say the same, so that their commands end at the same moment.
        streams, spoken = await asyncio.gather(
            asyncio.gather(*(live_stream(server, c, chance.random()) for c in room_chunks)),
            asyncio.gather(*(live_commands(server, command_chunks) for _ in range(2))),
        )
        used = processor_seconds(server) - before
    heard, pongs, detections = zip(*streams, strict=True)
    waits = [1000 * wait for _, room_waits in spoken for wait in room_waits]
    same = sum(names == alone for names, alone in zip(heard, expected, strict=True))
    right = sum(a == b for texts, _ in spoken for a, b in zip(texts, expected_texts, strict=True))
    yield "Lag of a detection: median, worst", median_and_worst(np.concatenate(detections))
    yield "Lag of a ping: median, worst", median_and_worst(np.concatenate(pongs))
    yield "Streams that detect what they do alone", f"{same} of {STREAMS}"
    yield "Detections among them", sum(map(len, expected))
    yield "Commands that read as they do alone", f"{right} of {len(waits)}"
    yield "`audio-stop` to text: median, worst", median_and_worst(waits)
    yield "The same in an idle house", median_and_worst(1000 * np.array(unhindered))
    yield "Processor meanwhile", f"{used / SECONDS:.0%} of a core"


async def at_rest(chance):
    scenes = {
        "speech": speech(chance, SECONDS),
        "a quiet room": hiss(SECONDS, seed=chance.randrange(1000)),
    }
    with server_with() as server:
        async with server.connect() as client:
            await client.transcribe(scenes["speech"][: 2 * SAMPLE_RATE])
            await client.start_detecting()
            for scene, audio in scenes.items():
                chunks = list(audio_events(audio))
                await play_live(client, chunks[:400])  # the gate takes seconds to learn a room
                before = processor_seconds(server)
                await play_live(client, chunks)
                share = (processor_seconds(server) - before) / SECONDS
                yield f"Processor for one live stream of {scene}", f"{share:.1%} of a core"
        await asyncio.sleep(2.5)
        before = processor_seconds(server)
        await asyncio.sleep(5)
        yield "Processor time in 5 s with no client", f"{processor_seconds(server) - before:.2f} s"


async def large_settings(chance):
    talk = speech(chance, 30)
    common = (TEST_DATA / "speech/common-words.txt").read_text("utf-8").lower().split()
    phrases = [f"hey {word}" for word in chance.sample([w for w in common if len(w) > 6], 45)]
    names, chunks = made_up_names(chance, 5000), list(audio_events(talk[: 4 * SAMPLE_RATE]))
    with server_with() as server:
        async with server.control() as control, server.connect() as client:
            for extra in ([], phrases):
                push = await timed(control.configure(extra))
                share = await timed(client.detect(talk)) / 30
                yield f"Speech sent at once, {5 + len(extra)} phrases", f"{share:.1%} of real time"
            yield "A push of 50 phrases", f"{push:.2f} s"
            stream = asyncio.create_task(live_stream(server, chunks))
            await asyncio.sleep(0.5)
            yield "A push of 5,000 names", f"{await timed(control.configure(phrases, names)):.2f} s"
            yield "Lag of a ping meanwhile: median, worst", median_and_worst((await stream)[1])
            changed = control.configure(phrases[1:], names)
            yield "Then a push that changes one phrase", f"{await timed(changed):.2f} s"
            for rate, channels in ((SAMPLE_RATE, 1), (48_000, 2)):
                audio = pcm(
                    soxr.resample(talk[: 3 * SAMPLE_RATE], SAMPLE_RATE, rate).repeat(channels)
                )
                times = [await timed(transcribe(client, audio, rate, channels)) for _ in range(5)]
                label = f"3 s sent at once, 5,000 names, {rate // 1000} kHz, {channels} ch"
                yield label, f"{1000 * statistics.median(times):.0f} ms"


async def transcribe(client, audio, rate, channels):
    await client.send(Transcribe(language="en"))
    size = int(rate * CHUNK_SECONDS) * 2 * channels
    for start in range(0, len(audio), size):
        await client.send(AudioChunk(rate, 2, channels, audio[start : start + size]))
    await client.transcript()


async def command_line(chance):
    def seconds(*arguments):
        started = time.perf_counter()
        run_command(*arguments).check_returncode()
        return time.perf_counter() - started

    yield "`--help`", f"{1000 * statistics.median(seconds('--help') for _ in range(5)):.0f} ms"
    with tempfile.NamedTemporaryFile(suffix=".wav") as file:
        soundfile.write(file.name, speech(chance, 600), SAMPLE_RATE)
        taken = seconds("transcribe", "--data-dir", CACHE, file.name)
        yield "`transcribe` of 10 minutes, with the start", f"{taken:.1f} s"


PARTS = {"house": busy_house, "rest": at_rest, "settings": large_settings, "files": command_line}


async def run_parts(description, known):
    """Runs the parts named on the command line, or all, and prints their rows as one table."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of: {', '.join(known)}")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    print(hardware(), end="\n\n")
    parts = [known[name](random.Random(arguments.seed)) for name in arguments.parts or known]
    print_table(("Measure", "Result"), [row for part in parts async for row in part])


if __name__ == "__main__":
    asyncio.run(run_parts(__doc__, PARTS))
