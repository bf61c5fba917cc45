"""Fits the wake decision, and writes its weights into the package.

python -m benchmarks.wake.fit [ENGINE ...]

It uses only the "fit" half of the recordings. What it prints is cross-validated by phrase.
"""

import argparse
import json
import re
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from benchmarks.data import wake_recordings
from benchmarks.report import print_table
from benchmarks.wake import examples, training
from wyoming_eveflow.wake.decision import WEIGHTS


@dataclass(frozen=True)
class Plan:
    """How one engine's stages are fitted."""

    first: str
    second: str
    #: Where the second stage's new signs come from.
    source: str
    #: How often in an hour a television may bring a phrase to the second stage. It bounds the cost.
    entries: int
    #: The default sensitivity is the highest that keeps within these, on phrases that aren't weak.
    false_wakes_an_hour: float = 0.1
    #: The fit's near sounds are closer than people's: many differ by one sound, or an ending.
    near_sounds_waking: float = 0.08
    #: How many of the phrases in each recording of talk get the slow signs.
    phrases_in_talk: int = 30


PLANS = {
    "default": Plan("stream", "both", "parakeet", 150),
    "only-wake": Plan("stream", "replay", "replay", 80),
    "parakeet": Plan("voice", "parakeet", "parakeet", 900, 0.2, phrases_in_talk=10),
}
# What a false wake counts for in the fit, beside a miss. In noise, a near sound often can't be told
# from the phrase, and the phrase is by far the likelier.
_WEIGHTS = {"talk": 6.0, "half": 6.0, "unrelated": 1.5, "near": 2.0, "near in noise": 0.05}
# Only the best clips of each saying get the slow signs.
_CLIPS_OF_A_SAYING = 2
# There are too few false wakes to count at the threshold, so their rate is carried on from so many.
_TAIL = 30


def role(example):
    recording = example.recording
    if recording.said is None:
        return "talk"
    if example.phrase == recording.said:
        return "said"
    if example.phrase.endswith(f" {recording.said}"):
        return "half"
    if example.phrase not in recording.near:
        return "unrelated"
    return "near" if recording.room.background == "quiet" else "near in noise"


def fit_stage(rows, signs):
    numbers = {}
    sayings = [
        numbers.setdefault(e.recording, len(numbers)) if role(e) == "said" else -1 for e in rows
    ]
    return training.fit(
        signs,
        np.array([[e.signs[name] for name in signs] for e in rows]),
        np.array(sayings),
        np.array([_WEIGHTS.get(role(e), 1.0) for e in rows]),
        [(e.recording.said or e.phrase).split()[-1] for e in rows],
    )


class Outcome:
    """The best score of each phrase in each recording, and every score in talk."""

    def __init__(self, recordings, scored, most_phrases):
        best, talk = defaultdict(lambda: -np.inf), {}
        for score, example in scored:
            key = example.recording, example.phrase
            best[key] = max(best[key], score)
            if role(example) == "talk" and _is_advisable(example.phrase):
                moment = (*key, example.span[1] // 32_000)
                talk[moment] = max(talk.get(moment, -np.inf), score)
        self.talk = np.sort(list(talk.values()))[::-1]
        listened = ((r, phrase) for r in recordings for phrase in r.phrases[:most_phrases])
        self.hours = sum(r.seconds for r, phrase in listened if _is_advisable(phrase)) / 3600
        self.said = {r: best[r, r.said] for r in recordings if r.said}
        quiet = [r for r in self.said if r.room.background == "quiet"]
        self.near = np.array([best[r, phrase] for r in quiet for phrase in r.near])

    def threshold(self, plan):
        """The highest scores in talk are taken to thin out exponentially."""
        scale = np.median(self.talk[:_TAIL] - self.talk[_TAIL]) / np.log(2)
        talk = self.talk[_TAIL] + scale * np.log(_TAIL / self.hours / plan.false_wakes_an_hour)
        return max(talk, np.quantile(self.near, 1 - plan.near_sounds_waking, method="higher"))

    def row(self, threshold):
        missed = defaultdict(list)
        for recording, score in self.said.items():
            room = "speex" if recording.room.speex else recording.room.background
            missed[room if room in wake_recordings.ROOMS else "noise"].append(score <= threshold)
        return [
            *(f"{np.mean(missed[room]):.1%}" for room in wake_recordings.ROOMS),
            f"{(self.talk > threshold).sum() / self.hours:.2f}",
            f"{np.mean(self.near > threshold):.1%}",
        ]


def _is_advisable(phrase):
    """Pairs such as "to himself" are good to learn from, but nobody would choose one."""
    return wake_recordings.is_typed(phrase) and not examples.target(phrase).weak


def entry_score(recordings, scored, times_an_hour):
    hours = sum(r.seconds * len(r.phrases) for r in recordings if r.kind == "far") / 3600
    far = np.sort([score for score, example in scored if example.recording.kind == "far"])
    return float(far[-min(len(far), round(times_an_hour * hours))])


def entering(scored, entry, most_phrases):
    by_recording = defaultdict(list)
    for score, example in scored:
        if score >= entry and example.phrase in example.recording.phrases[:most_phrases]:
            by_recording[example.recording].append((score, example))
    for recording, own in by_recording.items():
        spans = list(dict.fromkeys(e.span for _, e in sorted(own, key=lambda pair: -pair[0])))
        kept = spans[:_CLIPS_OF_A_SAYING] if recording.said else spans
        yield from (example for _, example in own if example.span in kept)


def fit_engine(plan, recordings):
    """The engine's stages by name, and rows that say how it does."""
    stages, table, verified = {}, [], None

    def fitted(name, rows, with_phonemes, most_phrases=None, entry=0.0):
        signs = [sign for sign in rows[0].signs if with_phonemes or "phonemes." not in sign]
        name += " with phonemes" * any("phonemes." in sign for sign in signs)
        stage, scores = fit_stage(rows, signs)
        zero = Outcome(recordings, zip(scores, rows, strict=True), most_phrases).threshold(plan)
        stage["bias"][0] -= zero
        stages[name] = {"entry": round(entry, 3), **stage}
        scored = list(zip(scores - zero, rows, strict=True))
        outcome = Outcome(recordings, scored, most_phrases)
        table.append([name, *outcome.row(0)])
        return scored, outcome

    spotted = [e for recording in recordings for e in examples.spotted(recording, plan.first)]
    for with_phonemes in (True, False):
        scored, outcome = fitted(plan.first, spotted, with_phonemes)
        entry = entry_score(recordings, scored, plan.entries)
        table.append(["Not reaching the second stage", *outcome.row(entry)[:-2], "", ""])
        # The slow signs are measured once, on what the default models let through.
        verified = verified or examples.verified(
            list(entering(scored, entry, plan.phrases_in_talk)), plan.source
        )
        fitted(plan.second, verified, with_phonemes, plan.phrases_in_talk, entry)
    return stages, table


def write(stages):
    def plain(array):
        return [float(f"{number:.5g}") for number in array]

    text = json.dumps(stages, indent=1, default=plain)
    WEIGHTS.write_text(re.sub(r"\[[^]]*]", lambda row: "".join(row[0].split()), text) + "\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("engines", nargs="*", help=f"some of: {', '.join(PLANS)}")
    recordings, table = wake_recordings.for_fit(), []
    stages = json.loads(WEIGHTS.read_bytes()) if WEIGHTS.exists() else {}
    for engine in parser.parse_args().engines or PLANS:
        own, rows = fit_engine(PLANS[engine], recordings)
        stages |= own
        table += [[engine, *row] for row in rows]
        write(stages)
    rooms = (f"Missed, {room}" for room in wake_recordings.ROOMS)
    print_table(
        ["Engine", "Decided by", *rooms, "False wakes an hour", "Near sounds that woke"], table
    )


if __name__ == "__main__":
    main()
