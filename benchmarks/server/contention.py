"""Whether one client's work holds up the others: wake checks under load, and huge lists of names.

python -m benchmarks.server.contention [--seed 0] [PART ...]
"""

import asyncio
import time

import numpy as np

from benchmarks.server.load import (
    live_commands,
    live_stream,
    median_and_worst,
    run_parts,
    server_with,
    speech,
    timed,
)
from harness.corpus import clips
from harness.mixing import pad
from harness.serving import audio_events
from wyoming_eveflow.audio import SAMPLE_RATE
from wyoming_eveflow.server.net.limits import Limits

WAKES = 6
REQUESTS = 8


async def dictate(server, audio):
    """Keeps Parakeet transcribing until cancelled."""
    async with server.connect() as client:
        while True:
            await client.transcribe(audio, language="en")


async def satellite(server, utterances):
    """The phrases detected, and their lags. As in Home Assistant, each wake has a new stream."""
    streams = [await live_stream(server, chunks) for chunks in utterances]
    return [n for names, _, _ in streams for n in names], [t for *_, lags in streams for t in lags]


async def wake_checks(chance):
    """A quiet room says a phrase that only Parakeet listens for, while others keep it busy."""
    said = chance.sample([clip for clip in clips("wake") if clip.text == "computer"], WAKES)
    room = [list(audio_events(pad(clip.samples, 0.3, 1.5))) for clip in said]
    seconds = sum(map(len, room)) / 100
    commands = [list(audio_events(pad(c.samples, 0, 0.7))) for c in clips("commands")[:4]]
    scenes = {
        "Alone": (0, False),
        "During a long transcription": (0, True),
        "Beside 2 streams of talk": (2, False),
        "Beside 16 streams of talk": (16, False),
    }
    with server_with("--wake-engine=parakeet") as server:
        for scene, (talkers, dictation) in scenes.items():
            talk = [list(audio_events(speech(chance, seconds))) for _ in range(talkers)]
            work = [live_stream(server, chunks, chance.random()) for chunks in talk]
            work += [dictate(server, speech(chance, 60))] if dictation else []
            others = [asyncio.create_task(each) for each in work]
            (names, lags), (_, waits) = await asyncio.gather(
                satellite(server, room), live_commands(server, commands)
            )
            for task in others:
                task.cancel()
            await asyncio.gather(*others, return_exceptions=True)
            async with server.control() as control:
                shed = control.status["wake"]["overloaded"]
            yield f"{scene}: woke", f"{names.count('computer')} of {WAKES}"
            yield "Lag of a detection: median, worst", median_and_worst(lags) if lags else "none"
            yield "`audio-stop` to text: median, worst", median_and_worst(1000 * np.array(waits))
            yield "Any check shed so far", "yes" if shed else "no"


async def request_names(chance):
    """The costliest lists that the limits allow, each name being 50 four-digit numbers."""

    def names():
        count = Limits.request_name_characters // 250
        return [" ".join(str(chance.randint(1000, 9999)) for _ in range(50)) for _ in range(count)]

    talk, command = speech(chance, 22), clips("commands")[0].samples

    async def ask(listed, audio):
        async with server.connect() as client:
            await client.start_transcribing(transcript_names=listed)
            await client.send_audio(audio)
            return await client.transcript()

    with server_with("--only=asr") as server:
        await ask(["Desk lamp"], talk)
        before = server.peak_megabytes
        yield "22 s of speech with such a list", f"{await timed(ask(names(), talk)):.1f} s"
        audio = talk[: 3 * SAMPLE_RATE]
        heavy = asyncio.gather(
            *(ask(names(), audio) for _ in range(REQUESTS)), return_exceptions=True
        )
        await asyncio.sleep(0.3)
        yield f"A command beside {REQUESTS} more", f"{await timed(ask(None, command)):.2f} s"
        served = sum(isinstance(answer, str) for answer in await heavy)
        yield "Of those, served rather than refused", served
        yield "Peak memory added", f"{server.peak_megabytes - before:.0f} MB"
        last = asyncio.gather(ask(names(), talk), return_exceptions=True)
        await asyncio.sleep(0.3)
        started = time.monotonic()
        server.process.terminate()
        await asyncio.to_thread(server.process.wait)
        yield "SIGTERM to exit, during another", f"{time.monotonic() - started:.2f} s"
        await last


if __name__ == "__main__":
    asyncio.run(run_parts(__doc__, {"checks": wake_checks, "names": request_names}))
