"""Misses and false wakes in a living room, for our engines and their peers.

python -m benchmarks.wake.accuracy [PART ...]

No phrase, speaker or noise here is in the fit. Waking twice counts as a miss.
"""

import argparse
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np

from benchmarks.data import wake_phrases, wake_recordings, wake_speech
from benchmarks.data.wake_recordings import ROOMS, Room, in_room
from benchmarks.report import hardware, print_table
from benchmarks.wake import engines
from benchmarks.wake.engines import ENGINES
from harness import corpus, paths, synthesis
from wyoming_eveflow.wake.sensitivity import threshold_at

PLOT = Path(__file__).parents[2] / "docs/images/wake-curve.png"
OURS = ("default", "only-wake")
ECHOING = {f"{name}, echo": replace(room, echo=True) for name, room in ROOMS.items()}
GOOD_PHRASES = tuple(
    dict.fromkeys(
        (
            *wake_phrases.RECORDED["report"],
            *wake_phrases.SYNTHETIC_REPORTED,
            *wake_phrases.MORE_PHRASES[::4],
        )
    )
)
HEY, OTHERS = 'Recorded "hey X" and "okay X"', "Other recorded phrases"
_CLIPS = {"hey chatterbox": 50, "alexa": 40}
_SECONDS_OF_EACH_READER = {"near": 30, "far": 30, "speex": 15}

wakes = cache(engines.wakes)


@cache
def sayings(text):
    return wake_speech.recorded(text, _CLIPS.get(text, 12))


@cache
def groups():
    """Each is a list of lists of sayings, and its figure is the mean over those lists."""
    recorded, voices = wake_phrases.RECORDED["report"], wake_speech.VOICES["report"]
    greetings = [text for text in recorded if text.startswith(("hey", "okay"))]
    synthetic = [
        wake_speech.synthetic(text, voices[(index + turn) % len(voices)], pace=1.15)
        for index, text in enumerate(wake_phrases.SYNTHETIC_REPORTED)
        for turn in range(2)
    ]
    return {
        HEY: [[speech for text in greetings for speech in sayings(text)]],
        OTHERS: [sayings(text) for text in recorded if text not in greetings],
        'Synthetic "hey X" and "okay X"': [synthetic],
        "Word pairs from LibriSpeech": [wake_speech.word_pairs("report", 2)[::3][:20]],
    }


_in_room = cache(in_room)


def missed(name, lists, room, shift=0):
    """Only every other saying is also tried with echo."""
    return np.mean(
        [
            np.mean(
                [wakes(name, _in_room(s, room), s.text, shift) != 1 for s in said[:: 1 + room.echo]]
            )
            for said in lists
        ]
    )


def headline(name, room, shift=0):
    return np.mean([missed(name, groups()[group], room, shift) for group in (HEY, OTHERS)])


@cache
def no_phrase(phrases, every=1):
    """The recordings that false wakes are counted on, by kind."""
    kinds = {
        kind: wake_recordings.talk("report", kind, seconds, lambda _: phrases)
        for kind, seconds in _SECONDS_OF_EACH_READER.items()
    }
    # The other half shaped the rule that a model must have heard something like the phrase.
    kinds["not-wake"] = wake_recordings.false_alarms(phrases)[1::2]
    return {kind: recordings[::every] for kind, recordings in kinds.items()}


def false_wakes(name, recordings, shift=0, only=None):
    """How many, and in how many hours, summed over the phrases."""
    pairs = [
        (r, phrase) for r in recordings for phrase in r.phrases if phrase in (only or r.phrases)
    ]
    count = sum(wakes(name, recording, phrase, shift) for recording, phrase in pairs)
    return count, sum(recording.seconds for recording, _ in pairs) / 3600


def rate(count, hours):
    return f"{count / hours:.2f} ({count} in {hours:.1f} h)"


def joined(kinds):
    return [recording for recordings in kinds.values() for recording in recordings]


def misses(names, rooms):
    rows = []
    for name in names:
        title = ENGINES[name].title
        rows.append([title, "**The mean of the next two**", ""])
        rows[-1] += [f"**{headline(name, room):.1%}**" for room in rooms.values()]
        for group, lists in groups().items():
            count = sum(len(said[:: 1 + (rooms is ECHOING)]) for said in lists)
            rows.append(
                ["", group, count, *(f"{missed(name, lists, r):.1%}" for r in rooms.values())]
            )
    print_table(["Missed", "Phrases", "Clips", *rooms], rows)


@cache
def near_sounds():
    return [
        in_room(wake_speech.synthetic(said, voice), ROOMS["quiet"], listened_for=phrase)
        for phrase, near in wake_phrases.NEAR_SOUNDING.items()
        for said in near
        for voice in synthesis.VOICES
    ]


def mistakes(names):
    kinds, rows = no_phrase(GOOD_PHRASES), []
    for name in names:
        woke = [r.name.split("/")[0] for r in near_sounds() if wakes(name, r, r.near[0])]
        rates = (rate(*false_wakes(name, group)) for group in (*kinds.values(), joined(kinds)))
        rows.append([ENGINES[name].title, *rates, f"{len(woke)} of {len(near_sounds())}"])
        counts = {p: false_wakes(name, joined(kinds), only=[p])[0] for p in GOOD_PHRASES}
        print(name, "false wakes:", {phrase: count for phrase, count in counts.items() if count})
        print(name, "near sounds that woke:", sorted(woke), end="\n\n")
    title = f"False wakes an hour, for each of {len(GOOD_PHRASES)} phrases"
    print_table([title, *kinds, "All", "Near sounds that woke"], rows)


def sensitivities(names):
    from matplotlib import pyplot

    talk, rows = joined(no_phrase(GOOD_PHRASES)), []
    figure, panels = pyplot.subplots(1, 4, figsize=(11, 3.2), layout="constrained", sharey=True)
    for name in names:
        levels = np.linspace(0, 1, 17)
        shifts = [threshold_at(level) for level in levels]
        rates = [np.divide(*false_wakes(name, talk, shift)) for shift in shifts]
        curves = [
            [100 * headline(name, room, shift) for shift in shifts] for room in ROOMS.values()
        ]
        for i in range(0, len(levels), 4):
            near = np.mean([wakes(name, r, r.near[0], shifts[i]) > 0 for r in near_sounds()])
            rows.append([ENGINES[name].title, levels[i], *(f"{curve[i]:.1f}%" for curve in curves)])
            rows[-1] += [f"{rates[i]:.2f}", f"{near:.1%}"]
        for axes, room, curve in zip(panels, ROOMS, curves, strict=True):
            axes.plot(rates, curve, "o-", markevery=[8], label=ENGINES[name].title.replace("`", ""))
            axes.set_xscale("symlog", linthresh=0.1)
            axes.set_title(room.capitalize())
            axes.xaxis.set_major_formatter("{x:g}")
            axes.grid(True, alpha=0.3)
    panels[0].set(ylabel="Missed, %", ylim=(0, None))
    panels[0].legend()
    figure.supxlabel("False wakes an hour for each phrase (dots: the default)", fontsize="medium")
    figure.savefig(PLOT, dpi=90)
    print_table(["Engine", "Sensitivity", *ROOMS, "False wakes an hour", "Near sounds"], rows)


def peers(names):
    rooms, rows = {**ROOMS, **ECHOING}, []
    for name in (*names, "open", "micro"):
        talk = joined(no_phrase(GOOD_PHRASES if name in OURS else ("alexa",), every=3))
        shares = (f"{missed(name, [sayings('alexa')], room):.0%}" for room in rooms.values())
        rows.append([ENGINES[name].title, *shares, rate(*false_wakes(name, talk, only=["alexa"]))])
    print_table([f'"alexa" missed, {len(sayings("alexa"))} clips', *rooms, "False wakes"], rows)


def languages(_):
    """Spanish by real people and in mostly synthetic commands, and English through that engine."""
    rooms = {"quiet": ROOMS["quiet"], "television at 18 dB": Room("television", 18)}
    commands = [
        wake_speech.Speech(clip.row["path"], "command", clip.text, lambda clip=clip: clip.samples)
        for clip in corpus.clips("commands-other-languages")
        if clip.row["language"] == "es" and clip.seconds < 2.2
    ]
    sets = (
        ("spanish", "ey ordenador", wake_speech.recorded("ey ordenador", 48)),
        ("spanish", "Short Spanish commands as phrases", commands[:20]),
        ("parakeet", HEY, groups()[HEY][0][::2]),
        ("parakeet", OTHERS, [speech for said in groups()[OTHERS] for speech in said[::4]]),
    )
    rows = [
        [title, len(said), *(f"{missed(name, [said], room):.1%}" for room in rooms.values())]
        for name, title, said in sets
    ]
    print_table(["Missed by the Parakeet engine", "Clips", *rooms], rows)
    phrases = {"spanish": wake_phrases.SPANISH, "parakeet": wake_phrases.RECORDED["report"]}
    print_table(
        ["Phrases", "False wakes an hour, for each"],
        [
            [", ".join(own), rate(*false_wakes(name, joined(no_phrase(own, every=3))))]
            for name, own in phrases.items()
        ],
    )


def advice(names):
    """Whether the phrases that are called weak really do worse."""
    rows, voices = [], wake_speech.VOICES["report"]
    phrases = (*wake_phrases.POOR_PHRASES, *wake_phrases.SYNTHETIC_REPORTED)
    talk = [*joined(no_phrase(wake_phrases.POOR_PHRASES)), *joined(no_phrase(GOOD_PHRASES))]
    for name in names:
        reports = engines.loaded(name).compile(phrases).reports
        for state in ("weak", "ok"):
            own = [report.text for report in reports if report.state == state]
            said = [wake_speech.synthetic(p, voice, pace=1.15) for p in own for voice in voices]
            rows.append([ENGINES[name].title, state, len(own), len(said)])
            rows[-1] += [f"{missed(name, [said], ROOMS[room]):.0%}" for room in ("quiet", "noise")]
            rows[-1].append(rate(*false_wakes(name, talk, only=own)))
    columns = ["Phrases", "Clips", "Missed, quiet", "In noise", "False wakes an hour"]
    print_table(["Engine", "Advice", *columns], rows)


PARTS = {
    "misses": partial(misses, rooms=ROOMS),
    "echo": partial(misses, rooms=ECHOING),
    "mistakes": mistakes,
    "sensitivities": sensitivities,
    "peers": peers,
    "languages": languages,
    "advice": advice,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"some of: {', '.join(PARTS)}")
    parser.add_argument("--engine", action="append", choices=(*OURS, "parakeet", "sherpa"))
    arguments = parser.parse_args()
    if paths.TEST_DATA is None:
        parser.error("set EVEFLOW_TEST_DATA to the recordings; see docs/reference/benchmarks.md")
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()!r}")
    print(hardware(), end="\n\n")
    for part in arguments.parts or PARTS:
        PARTS[part](arguments.engine or OURS)


if __name__ == "__main__":
    main()
