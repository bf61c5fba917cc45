"""Wake accuracy, delay and cost, for our engines and their peers.

python -m benchmarks.wake.accuracy [--tuning] [--all-speech] [PART ...]
"""

import argparse
from pathlib import Path

import numpy as np

from benchmarks.data.wake_phrases import MORE_PHRASES
from benchmarks.data.wake_recordings import CONDITIONS, HELD_OUT, TUNING, recordings, wake_clips
from benchmarks.report import hardware, print_table
from benchmarks.wake import live
from benchmarks.wake.engines import ENGINES, keyword_model_dir, run
from harness import paths
from wyoming_eveflow.wake.direct import thresholds
from wyoming_eveflow.wake.direct.keyword_model import KeywordModel
from wyoming_eveflow.wake.direct.phrase_graph import Graph
from wyoming_eveflow.wake.phrase import Phrase

PLOT = Path(__file__).parents[2] / "docs/images/wake-curve.png"
OURS = ("default", "only-wake")
KINDS = {"clean": "Missed, clean", "noise": "10 dB noise", "echo": "Room echo"}
NAMED_NEAR_SOUNDS = ("heavy", "hey Steve", "commuter", "Alexander", "harvest")


class Tally:
    """One engine's results. A `shift` makes every threshold that much stricter."""

    def __init__(self, results):
        self.results = results
        self.hours = sum(r.seconds for r in results if r.kind == "other") / 3600
        self._margins = {}
        for recording, found in results.items():
            for phrase in recording.phrases:
                margins = [f.margin for f in found if f.phrase == phrase]
                self._margins.setdefault((recording.kind, phrase), []).append(margins)

    def wakes(self, kind, phrase, shift=0):
        """How often the phrase woke in each recording."""
        return np.array(
            [sum(m >= shift for m in ms) for ms in self._margins.get((kind, phrase), ())]
        )

    def missed(self, kind, phrases, shift=0):
        """In percent, the mean over phrases. Waking twice is a miss."""
        counts = [self.wakes(kind, phrase, shift) for phrase in phrases]
        return 100 * np.mean([np.mean(n != 1) for n in counts]) if len(counts[0]) else None

    def false_wakes(self, phrases, shift=0):
        return sum(int(self.wakes("other", phrase, shift).sum()) for phrase in phrases)

    def row(self, phrases, shift=0):
        count = self.false_wakes(phrases, shift)
        rate = count / len(phrases) / self.hours
        missed = (percent(self.missed(kind, phrases, shift)) for kind in CONDITIONS)
        return [*missed, f"{rate:.2f} ({count} in {len(phrases)} × {self.hours:.1f} h)"]


def percent(value):
    return "" if value is None else f"{value:.1f}%"


def print_rows(first, rows):
    print_table([*first, *KINDS.values(), "False wakes an hour, per phrase"], rows)


def compare_engines(tallies, recorded):
    typed = (*OURS, "parakeet", "sherpa")
    print_rows(["Engine"], [[ENGINES[name].title, *tallies[name].row(recorded)] for name in typed])
    clips = {phrase: len(tallies["default"].wakes("clean", phrase)) for phrase in recorded}
    print_rows(
        ["Phrase", "Clips"], [[p, n, *tallies["default"].row([p])] for p, n in clips.items()]
    )
    print_rows(
        ["Sensitivity"],
        [
            [level, *tallies["default"].row(recorded, thresholds.SENSITIVITY_RANGE * (0.5 - level))]
            for level in (0, 0.25, 0.5, 0.75, 1)
        ],
    )


def compare_on_alexa(tallies):
    """Ours on the speech that each peer heard, made stricter if it wakes falsely more often."""
    rows = []
    for peer in ("open", "micro"):
        theirs = tallies[peer]
        rows.append([ENGINES[peer].title, "default", *theirs.row(["alexa"])])
        for name in OURS:
            ours = Tally(
                {recording: tallies[name].results[recording] for recording in theirs.results}
            )
            shift = 0
            while ours.false_wakes(["alexa"], shift) > theirs.false_wakes(["alexa"]):
                shift += 0.11
            level = f"{0.5 - shift / thresholds.SENSITIVITY_RANGE:.2f}"
            rows.append([ENGINES[name].title, level, *ours.row(["alexa"], shift)])
    print_rows(['"alexa"', "Sensitivity"], rows)


def more_phrases(tallies):
    rows = []
    for name in OURS:
        tally = tallies[name]
        near = [
            (recording.name.split("/")[1], any(f.margin >= 0 for f in found))
            for recording, found in tally.results.items()
            if recording.kind == "near"
        ]
        named = [woke for said, woke in near if said in NAMED_NEAR_SOUNDS]
        false = {phrase: tally.false_wakes([phrase]) for phrase in MORE_PHRASES}
        rows.append(
            [
                ENGINES[name].title,
                percent(tally.missed("piper", MORE_PHRASES)),
                tally.row(MORE_PHRASES)[-1],
                f"{sum(woke for _, woke in near)} of {len(near)}",
                f"{sum(named)} of {len(named)}",
            ]
        )
        print(name, "false wakes:", {phrase: count for phrase, count in false.items() if count})
        print(name, "near sounds that woke:", sorted(said for said, woke in near if woke))
    header = [f"{len(MORE_PHRASES)} more phrases", "Missed, Piper", "False wakes an hour"]
    print_table([*header, "Near sounds that woke", ", ".join(NAMED_NEAR_SOUNDS)], rows)


def leave_one_out(tallies, recorded):
    """The threshold rule's two constants, chosen afresh for each phrase on all the others."""
    model = KeywordModel(keyword_model_dir())
    common = {
        phrase: thresholds.commonness(model, Graph.of(Phrase("", phrase).spoken(), model.pieces))
        for phrase in (*recorded, *MORE_PHRASES)
    }
    # Turning about a middling phrase keeps every rule within the scores that were reported.
    rules = [(turn, up) for turn in np.linspace(-0.3, 0.3, 7) for up in np.linspace(-3, 3, 13)]
    rows = []
    for name in OURS:
        tally = tallies[name]
        shifts = {p: [turn * (c + 17) + up for turn, up in rules] for p, c in common.items()}
        false = {p: np.array([tally.false_wakes([p], s) for s in shifts[p]]) for p in common}
        missed = {
            p: np.array([[tally.missed(kind, [p], s) for kind in CONDITIONS] for s in shifts[p]])
            for p in recorded
        }
        outcomes = []
        for left_out in recorded:
            others = [phrase for phrase in recorded if phrase != left_out]
            # One false wake an hour is taken to be as bad as missing one time in five.
            cost = np.mean(
                [missed[p].mean(axis=1) + 20 * false[p] / tally.hours for p in others], 0
            )
            rule = int(cost.argmin())
            outcomes.append([*missed[left_out][rule], false[left_out][rule] / tally.hours])
        *misses, rate = np.mean(outcomes, axis=0)
        rows.append([ENGINES[name].title, *map(percent, misses), f"{rate:.2f}"])
    print_rows(["Each phrase left out"], rows)


def plot(tallies, recorded):
    from matplotlib import pyplot

    figure, panels = pyplot.subplots(1, 2, figsize=(10, 4), layout="constrained")
    shown = (
        (recorded, "Six phrases", (*OURS, "sherpa")),
        (["alexa"], '"alexa"', (*OURS, "sherpa", "open", "micro")),
    )
    for axes, (phrases, title, names) in zip(panels, shown, strict=True):
        for name in names:
            tally = tallies[name]
            reach = {"open": (-0.45, 0.49), "micro": (-0.5, 0.09), "sherpa": (0, 0)}.get(
                name, (-5.5, 5.5)
            )
            points = [
                (
                    tally.false_wakes(phrases, s) / len(phrases) / tally.hours,
                    tally.missed("noise", phrases, s),
                )
                for s in (0, *np.linspace(*reach, 45))
            ]
            [line] = axes.plot(
                *zip(*points[1:], strict=True), label=ENGINES[name].title.replace("`", "")
            )
            axes.plot(*points[0], "o", color=line.get_color())
        axes.set_xscale("symlog", linthresh=0.1)
        axes.set(
            title=f"{title}, 10 dB of noise (dots: defaults)", xlim=(-0.005, 30), ylim=(0, None)
        )
        axes.set(xlabel="False wakes an hour, per phrase", ylabel="Missed, %")
        axes.xaxis.set_major_formatter("{x:g}")
        axes.grid(alpha=0.3)
    panels[1].legend()
    figure.savefig(PLOT, dpi=90)


def accuracy(half, all_speech):
    everything, recorded = recordings(half), tuple(wake_clips(half))
    tallies = {name: Tally(run(name, everything, recorded, all_speech)) for name in ENGINES}
    compare_engines(tallies, recorded)
    compare_on_alexa(tallies)
    more_phrases(tallies)
    leave_one_out(tallies, recorded)
    if half == HELD_OUT:
        plot(tallies, recorded)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help="accuracy, delay, cost or languages")
    parser.add_argument("--tuning", action="store_true", help="use the other half of the clips")
    parser.add_argument("--all-speech", action="store_true", help="for the slow engines too")
    arguments = parser.parse_args()
    if paths.TEST_DATA is None:
        parser.error("set EVEFLOW_TEST_DATA to the recordings; see docs/benchmarks.md")
    half = TUNING if arguments.tuning else HELD_OUT
    parts = {
        "accuracy": lambda: accuracy(half, arguments.all_speech),
        "delay": lambda: live.delay(half),
        "cost": lambda: live.cost(half),
        "languages": live.languages,
    }
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"there is no part {unknown.pop()!r}")
    print(hardware(), end="\n\n")
    for part in arguments.parts or parts:
        parts[part]()


if __name__ == "__main__":
    main()
