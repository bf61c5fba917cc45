"""Right actions and word errors with other voices in the room, whoever ends the command.

python -m benchmarks.asr.speaker [--count 150] [--rooms television ...] [--sets orders ...]

It runs the server's own parts with no socket and no waiting, so a wait here is the audio's time
plus the processor's on one thread. `benchmarks.server.waiting` measures it by the clock.
"""

import argparse
import random
import time
from dataclasses import dataclass
from functools import cache

import numpy as np

from benchmarks.data import commands
from benchmarks.data.room_trials import ROOMS, Trial
from benchmarks.report import print_table
from harness import rooms
from harness.paths import CACHE
from harness.scoring import word_error_rate
from wyoming_eveflow.asr.command_segmenter import CommandSegmenter
from wyoming_eveflow.asr.decoder import Decoded
from wyoming_eveflow.asr.end_of_command import has_ended
from wyoming_eveflow.asr.recognizer import Recognizer
from wyoming_eveflow.audio import SAMPLE_RATE
from wyoming_eveflow.parakeet.install.store import DEFAULT_MODEL, load_parakeet
from wyoming_eveflow.runtime import Cancellation, Runtime
from wyoming_eveflow.voice_activity import FRAME

# What the true span keeps on each side of the words.
TRUE_MARGIN = round(0.15 * SAMPLE_RATE)


@dataclass(frozen=True)
class Answer:
    text: str
    #: From the end of the last word. Below zero, the speaker was cut off.
    wait: float


@cache
def recognizer():
    return Recognizer(load_parakeet(DEFAULT_MODEL, CACHE, Runtime()))


@cache
def guides_for(home):
    return home.guides(recognizer().decoder)


def ended_by_client(trial):
    samples, guides = trial.samples[: trial.client_stop], guides_for(trial.command.home)
    text = recognizer().transcribe_command(samples, guides, "en").text
    return Answer(text, (trial.client_stop - trial.last_word_end) / SAMPLE_RATE)


def ended_by_server(trial, mode="fast"):
    segmenter, guides, results = CommandSegmenter(), guides_for(trial.command.home), {}

    def result(segment, now):
        """What it says, and when that is known."""
        if segment not in results:
            started = time.process_time()
            said = recognizer().transcribe_segment(segment, guides, "en", Cancellation())
            results[segment] = said, now + time.process_time() - started
        return results[segment]

    for end in range(FRAME, len(trial.samples), FRAME):
        now, said = end / SAMPLE_RATE, None
        segmenter.feed(trial.samples[end - FRAME : end])
        if (pause := segmenter.pause()) and pause.segment:
            early, ready = result(pause.segment, now)
            said = early if ready <= now else None
        if has_ended(mode, now, pause, said):
            break
    parts = [result(segment, now) for segment in segmenter.finish()]
    answered = max([now, *(ready for _, ready in parts)])
    text = Decoded.joined(said for said, _ in parts).text
    return Answer(text, answered - trial.last_word_end / SAMPLE_RATE)


def true_span(trial):
    start, end = max(0, trial.first_word - TRUE_MARGIN), trial.last_word_end + TRUE_MARGIN
    frames = recognizer().encode(trial.samples[start:end], Cancellation(), as_excerpt=True)
    guides = guides_for(trial.command.home)
    return Answer(recognizer().decoder.decode(frames, guides, "en", Cancellation()).text, 0)


def readings(half):
    clips = [clip for reader in rooms.readers(half) for clip in reader if 2 < clip.seconds < 7]
    return commands.recorded(clips, commands.reported_home())


SETS = {"orders": commands.orders, "home": lambda _: commands.home_commands(), "free": readings}
ENDINGS = {"client": ended_by_client, "server": ended_by_server, "true-span": true_span}


def summary(name, trials, answers):
    texts, waits = [each.text for each in answers], np.array([each.wait for each in answers])
    if name == "free":
        score = f"WER {word_error_rate([trial.command.text for trial in trials], texts):.1%}"
    else:
        verdicts = [trial.command.verdict(text) for trial, text in zip(trials, texts, strict=True)]
        right, wrong = (verdicts.count(each) / len(trials) for each in ("right", "wrong"))
        score = f"{right:.1%} right, {wrong:.1%} wrong"
    median, high = np.percentile(waits, [50, 90])
    return score, int((waits < 0).sum()), f"{median:.2f} s, {high:.2f} s"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=150, help="of each set, in each room")
    parser.add_argument("--half", choices=rooms.HALVES, default="report")
    for name, choices in (("rooms", ROOMS), ("sets", SETS), ("endings", ENDINGS)):
        parser.add_argument(f"--{name}", nargs="+", choices=choices, default=list(choices))
    arguments = parser.parse_args()
    rows = []
    for name in arguments.sets:
        every = SETS[name](arguments.half)
        chosen = random.Random(0).sample(every, min(arguments.count, len(every)))
        for room in arguments.rooms:
            trials = [Trial.of(command, room, arguments.half) for command in chosen]
            for ending in arguments.endings:
                answers = list(map(ENDINGS[ending], trials))
                rows.append((name, len(trials), room, ending, *summary(name, trials, answers)))
    header = ("Speech", "Count", "Room", "Ended by", "Result", "Cut off", "Wait: median, 90%")
    print_table(header, rows)


if __name__ == "__main__":
    main()
