"""How soon a phrase wakes, and what listening costs. Run it on a quiet machine.

python -m benchmarks.wake.cost
"""

import asyncio
import time

import numpy as np

from benchmarks.data import wake_phrases, wake_speech
from benchmarks.data.wake_recordings import ROOMS, in_room, lead_seconds, phrase_end
from benchmarks.report import hardware, print_table
from benchmarks.server.load import PHRASES, server_with
from benchmarks.wake.engines import ENGINES
from harness import mixing, rooms
from harness.serving import peak_megabytes
from wyoming_eveflow.audio import SAMPLE_RATE

NAMES = ("default", "only-wake", "parakeet")
SECONDS = 60
FIFTY_PHRASES = tuple(
    dict.fromkeys(
        (
            *PHRASES,
            *wake_phrases.SYNTHETIC_REPORTED,
            *wake_phrases.MORE_PHRASES,
            *wake_phrases.RECORDED["report"],
        )
    )
)[:50]


def delay(engines):
    """The audio that it takes to decide, plus the processor time of that last step."""
    counts = {"hey chatterbox": 16, "alexa": 4, "computer": 4, "jarvis": 4, "smart mirror": 4}
    said = [s for text, count in counts.items() for s in wake_speech.recorded(text, count)]
    ends = [lead_seconds(s.name) * SAMPLE_RATE + phrase_end(s.load()) for s in said]
    rows = [[ENGINES[name].title] for name in engines]
    for room in ("quiet", "television"):
        audio = [in_room(speech, ROOMS[room]).load() for speech in said]
        for row, engine in zip(rows, engines.values(), strict=True):
            delays = [
                (found.at - end) * 1000 / SAMPLE_RATE
                for speech, samples, end in zip(said, audio, ends, strict=True)
                for found in [f for f in engine.listen(samples, (speech.text,)) if f.margin >= 0][
                    :1
                ]
            ]
            row += [f"{ms:.0f} ms" for ms in np.percentile(delays, [50, 90])]
    print_table([f"Delay, {len(said)} clips", "Quiet: median", "90%", "Television", "90%"], rows)


def _share_of_a_core(engine, samples, phrases):
    engine.listen(samples[:SAMPLE_RATE], phrases)
    began, checks = time.thread_time(), engine.checks
    engine.listen(samples, phrases)
    share = (time.thread_time() - began) / len(samples) * SAMPLE_RATE
    return f"{share:.2%} ({engine.checks - checks})"


def share(engines, television):
    hiss = mixing.hiss(SECONDS + 10)
    fan = np.convolve(hiss, 0.95 ** np.arange(200), "same").astype(np.float32)
    empty = [rooms.speex(mixing.at_level(room, -55))[10 * SAMPLE_RATE :] for room in (hiss, fan)]
    loads = {
        f"Television, {len(PHRASES)} phrases": (television, tuple(PHRASES)),
        "50 phrases": (television, FIFTY_PHRASES),
        "Empty room": (hiss, tuple(PHRASES)),
        "Empty room through Speex": (np.concatenate(empty), tuple(PHRASES)),
    }
    print_table(
        ["Share of a core for one stream (checks by Parakeet)", *loads],
        [
            [ENGINES[name].title, *(_share_of_a_core(engine, *load) for load in loads.values())]
            for name, engine in engines.items()
        ],
    )


def memory(television):
    async def listen(server):
        async with server.connect() as client:
            await client.detect(television[: 20 * SAMPLE_RATE])

    def peak(phrases, *flags):
        extra = (f"--wake={phrase}" for phrase in phrases if phrase not in PHRASES)
        with server_with(*flags, *extra) as server:
            asyncio.run(listen(server))
            return f"{peak_megabytes(server.process):.0f} MB"

    rows = [[len(own), peak(own), peak(own, "--only=wake")] for own in (PHRASES, FIFTY_PHRASES)]
    print_table(["Phrases", "The server's peak memory", "With `--only wake`"], rows)


def main():
    print(hardware(), end="\n\n")
    engines = {name: ENGINES[name].load(cached=False) for name in NAMES}
    parts = [mixing.at_level(rooms.television(SECONDS / 4, seed), -30) for seed in range(4)]
    television = np.concatenate(parts) + mixing.hiss(SECONDS, -65)
    delay(engines)
    share(engines, television)
    memory(television)


if __name__ == "__main__":
    main()
