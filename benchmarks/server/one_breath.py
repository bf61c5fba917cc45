"""How often a command said with no pause after the wake phrase keeps its first word.

python -m benchmarks.server.one_breath [--seed 1]
"""

import argparse
import asyncio
import random
from itertools import product

import numpy as np

from benchmarks.report import print_table
from benchmarks.server.load import PHRASES, server_with
from benchmarks.server.speed import trimmed
from harness.corpus import clips
from harness.mixing import at_level, hiss, pad
from harness.scoring import words
from harness.serving import pcm
from harness.synthesis import VOICES, speak
from wyoming_eveflow.audio import SAMPLE_RATE
from wyoming_eveflow.server.joint import continues

COMMANDS = ("turn on the light", "set a timer for ten minutes", "what time is it", "open the door")
JOINTS = 3000


def in_a_room(*speech):
    audio = pad(np.concatenate([at_level(part, -20) for part in speech]), 0.7, 1.2)
    return audio + hiss(len(audio) / SAMPLE_RATE, -70)


def scenes(chance):
    """Kind of scene -> (the audio, the command alone)."""
    spoken = list(product(("hey eve", "computer", "jarvis"), COMMANDS, VOICES))
    yield (
        "Piper, one sentence",
        [
            (in_a_room(speak(f"{phrase} {command}.".capitalize(), voice)), command)
            for phrase, command, voice in spoken
        ],
    )
    wakes = [clip for clip in clips("wake") if clip.text in PHRASES]
    pairs = [(trimmed(chance.choice(wakes).samples), clip) for clip in clips("commands")]
    for kind, gap in (("Two recordings joined, no pause", 0), ("The same, 1 s of pause", 1)):
        yield (
            kind,
            [(in_a_room(pad(wake, 0, gap), trimmed(c.samples)), c.text) for wake, c in pairs],
        )


async def starts_right(server, audio, command):
    """With the handover and without it. None if the phrase was missed."""
    async with server.connect() as stream, server.connect() as client:
        if (rest := await stream.play_until_woken(audio)) is None:
            return None
        stream.writer.close()
        texts = [await client.transcribe(rest, language="en") for _ in range(2)]
    return [words(text).split()[:1] == words(command).split()[:1] for text in texts]


def joints(chance):
    """The share of true joints that are accepted, and of joints between two recordings."""
    recordings = [
        np.frombuffer(pcm(trimmed(clip.samples)), "<i2") / np.float32(32768)
        for clip in (*clips("commands"), *chance.sample(clips("names"), 40))
    ]
    accepted = []
    for _ in range(JOINTS):
        one, other = chance.sample(recordings, 2)
        here, there = (chance.randrange(320, len(audio) - 320) for audio in (one, other))
        accepted.append((continues(one[:here], one[here:]), continues(one[:here], other[there:])))
    return np.mean(accepted, axis=0)


async def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    chance = random.Random(parser.parse_args().seed)
    rows = []
    with server_with() as server:
        for kind, cases in scenes(chance):
            results = [await starts_right(server, *case) for case in cases]
            woken = np.array([result for result in results if result])
            rows.append((kind, len(woken), *woken.sum(axis=0)))
    print_table(("Scene", "Woke", "First word right", "The same with no handover"), rows)
    true, false = joints(chance)
    print(f"Of {JOINTS} joints each, {true:.1%} of true and {false:.1%} of false ones pass.")


if __name__ == "__main__":
    asyncio.run(main())
