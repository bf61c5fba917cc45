"""How soon a phrase wakes, what listening costs, and phrases in other languages."""

import asyncio
import subprocess
import tempfile
import time
from pathlib import Path
from unittest import mock

import numpy as np

from benchmarks.data import wake_recordings
from benchmarks.data.wake_phrases import MORE_PHRASES, OTHER_LANGUAGES
from benchmarks.report import print_table
from benchmarks.server.load import PHRASES, server_with
from benchmarks.wake.engines import ENGINES, Ours
from harness import corpus, mixing
from wyoming_eveflow.audio import SAMPLE_RATE, read_file
from wyoming_eveflow.wake.gate import Gate

SECONDS = 60
ESPEAK_VOICES = ("m1", "m3", "m7", "f2", "f4")
FIFTY_PHRASES = tuple(dict.fromkeys((*PHRASES, *MORE_PHRASES)))[:50]


def _uncached():
    yield "default", Ours("direct", True, cached=False)
    yield "only-wake", Ours("direct", cached=False)
    yield "parakeet", Ours("parakeet", True)


def _clean_clips(half):
    return [
        recording for recording in wake_recordings.real_phrases(half) if recording.kind == "clean"
    ]


def _detections(engine, samples, phrases):
    return [found for found in engine.listen(samples, phrases) if found.margin >= 0]


def delay(half):
    """The audio that it takes to decide, plus the processor time of that last step."""
    rows, everything = [], wake_recordings.real_phrases(half)
    noisy = [recording for recording in everything if recording.kind == "noise"]
    pairs = list(zip(_clean_clips(half), noisy, strict=True))[::8]
    for name, engine in _uncached():
        rows.append([ENGINES[name].title])
        for played in range(2):
            delays = [
                (found.at - wake_recordings.phrase_end(pair[0].load())) * 1000 / SAMPLE_RATE
                for pair in pairs
                for found in _detections(engine, pair[played].load(), pair[0].phrases)[:1]
            ]
            rows[-1] += [f"{ms:.0f} ms" for ms in np.percentile(delays, [50, 95])]
    print_table([f"Delay, {len(pairs)} clips", "Median", "95%", "Median in noise", "95%"], rows)


def _share_of_a_core(engine, samples, phrases):
    engine.listen(samples[: 5 * SAMPLE_RATE], phrases)
    began = time.process_time()
    engine.listen(samples, phrases)
    return f"{(time.process_time() - began) / len(samples) * SAMPLE_RATE:.2%}"


def cost(half):
    readers = wake_recordings.other_speech(half)[:4]
    speech = np.concatenate([r.load()[: SECONDS // 4 * SAMPLE_RATE] for r in readers])
    loads = [(speech, PHRASES), (mixing.hiss(SECONDS), PHRASES), (speech, FIFTY_PHRASES)]
    print_table(
        ["Share of a core, one stream", "Speech, 5 phrases", "Quiet room", "Speech, 50 phrases"],
        [
            [ENGINES[name].title, *(_share_of_a_core(engine, *load) for load in loads)]
            for name, engine in _uncached()
        ],
    )
    _recall_after_quiet(half)
    _memory(speech)


def _recall_after_quiet(half):
    """The encoder rests in a quiet room. Does it wake up in time?"""
    engine, clips = Ours("direct", cached=False), _clean_clips(half)[::10]

    def missed():
        count = 0
        for clip in clips:
            audio = mixing.pad(mixing.at_level(clip.load(), -35), 4, 0)
            audio += mixing.hiss(len(audio) / SAMPLE_RATE)
            count += len(_detections(engine, audio, clip.phrases)) != 1
        return f"{count} of {len(clips)}"

    resting = missed()
    with mock.patch.object(Gate, "is_open", return_value=True):
        rows = [["Resting", resting], ["Always running", missed()]]
    print_table(["The encoder in a quiet room", "Missed at -35 dBFS"], rows)


def _memory(speech):
    async def listen(server):
        async with server.connect() as client:
            await client.detect(speech)

    def peak(phrases):
        extra = (f"--wake={phrase}" for phrase in phrases if phrase not in PHRASES)
        with server_with("--only=wake", *extra) as server:
            asyncio.run(listen(server))
            status = Path(f"/proc/{server.process.pid}/status").read_text()
        return f"{int(status.partition('VmHWM:')[2].split()[0]) * 1024 / 1e6:.0f} MB"

    rows = [[len(phrases), peak(phrases)] for phrases in (PHRASES, FIFTY_PHRASES)]
    print_table(["Phrases", "Peak memory of `--only wake`"], rows)


def _espeak(text, voice):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "speech.wav")
        subprocess.run(["espeak-ng", "-v", voice, "-s", "150", "-w", path, text], check=True)
        return wake_recordings.staged(read_file(path), "clean", text + voice)


def languages():
    """All synthetic: espeak-ng, and the first two words of recorded commands."""
    rows, keyword_model = [], Ours("direct", cached=False)
    for language, phrases in OTHER_LANGUAGES.items():
        parakeet = Ours("parakeet", True, language)
        commands = corpus.clips("commands-other-languages")
        commands = [clip for clip in commands if clip.row["language"] == language]
        openings = {" ".join(clip.text.split()[:2]): clip for clip in commands}
        sets = (
            [(p, _espeak(p, f"{language}+{voice}")) for p in phrases for voice in ESPEAK_VOICES],
            [(p, mixing.pad(c.samples, 0.5, 1)) for p, c in openings.items() if len(p) > 9][:20],
        )
        other = np.concatenate([mixing.pad(clip.samples, 0, 0.7) for clip in commands[:30]])
        for title, engine in (("Parakeet", parakeet), ("Keyword model", keyword_model)):
            if engine is keyword_model and language == "ru":
                continue  # it has no Cyrillic
            woke = (
                f"{sum(len(_detections(engine, a, (p,))) == 1 for p, a in clips)} of {len(clips)}"
                for clips in sets
            )
            false = f"{len(_detections(engine, other, phrases))} in {len(commands[:30])} commands"
            rows.append([language, title, *woke, false])
    print_table(["Language", "Engine", "Woke, espeak-ng", "Woke, commands", "False wakes"], rows)
