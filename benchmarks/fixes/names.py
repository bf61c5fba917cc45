"""What one "It should have been ..." does for a voice's later commands, and to all others.

Each voice says a command with each hard name, in kitchen noise. Where the name is missed, the fix
is made from that text alone, and the voice says more commands with the name. Then all the fixes
are made at once, with more for the home's ordinary names, and the home benchmark is run without and
with them. Needs EVEFLOW_TEST_DATA.
"""

import argparse
import random
from collections import Counter
from dataclasses import replace
from functools import partial

from benchmarks.data import commands
from benchmarks.data.home import Home
from benchmarks.data.name_speech import tuning_names
from benchmarks.data.name_utterances import RememberingModel, mentions, word_list
from benchmarks.data.varied_speech import FIT_VOICES, REPORT_VOICES, varied_speech
from benchmarks.report import print_table, rate_interval
from harness.corpus import clips
from wyoming_eveflow.asr.recognizer import Recognizer
from wyoming_eveflow.fixes import name_fix
from wyoming_eveflow.fixes.refusal import Refused

TEMPLATES = (
    "Turn on the {}.",
    "Turn off the {}.",
    "Switch the {} off.",
    "Set the {} to fifty percent.",
    "Is the {} on?",
    "Turn the {} on.",
)


class Trial:
    """A home with hard names, and the voices that say them. The halves share neither."""

    def __init__(self, half):
        self.half = half
        self.recognizer = Recognizer(RememberingModel())
        if half == "report":
            self.names, self.voices = word_list("names/hotwords.txt"), REPORT_VOICES
        else:
            self.names, self.voices = (
                [n for n in tuning_names() if n.isascii() and "_" not in n][::3],
                FIT_VOICES[:2],
            )
        plain = commands.reported_home()
        known = {name for names in plain.names.values() for name in names}
        lights = [*plain.names["light"], *(name for name in self.names if name not in known)]
        self.home = Home({**plain.names, "light": lights})
        self.guides = self.home.guides(self.recognizer.decoder)

    def commands_with(self, name, voice):
        """The first is the one that is fixed."""
        chance = random.Random(f"{name} {voice}")
        for template in chance.sample(TEMPLATES, len(TEMPLATES)):
            text = template.format(name)
            speech = partial(varied_speech, text, voice)
            seed = chance.getrandbits(30)
            yield commands.Command(text, self.home, self.home.action(text), speech, seed)

    def hear(self, command, guides):
        audio = command.in_room(half=self.half)
        return self.recognizer.transcribe_command(audio, guides, "en")

    def fixed(self, guides, name, plain_text):
        fix = name_fix.fix_name(name, [plain_text], guides, "en")
        return replace(guides, hotwords=guides.hotwords.changed(fix.after))

    def misses(self):
        for voice in self.voices:
            for name in self.names:
                first, *later = self.commands_with(name, voice)
                if not mentions((said := self.hear(first, self.guides)).text, name):
                    yield name, said.plain_text, later

    def ordinary_misses(self):
        """The home benchmark's own missed names, in more noise so that there are many."""
        for command in commands.home_commands():
            name = command.action and command.action[1].get("name")
            if name in self.home.of_domain("lock") + self.home.of_domain("light"):
                said = self.recognizer.transcribe_command(
                    command.in_room(snr_db=3), self.guides, "en"
                )
                if not mentions(said.text, name):
                    yield name, said.plain_text


def later_commands(trial, misses, verbose):
    """For each miss: any refusal, and how many later ones are right before and after."""
    for name, plain_text, later in misses:
        try:
            guides, refusal = trial.fixed(trial.guides, name, plain_text), None
        except Refused as refused:
            guides, refusal = trial.guides, refused.code
        before = [trial.hear(command, trial.guides) for command in later]
        after = before if refusal else [trial.hear(command, guides) for command in later]
        if verbose:
            print(name, refusal or guides.hotwords.find(name).sounds_like, repr(plain_text))
            for said in after:
                if not mentions(said.text, name):
                    print("    missed:", said.plain_text, "->", said.text, flush=True)
        yield refusal, *(sum(mentions(s.text, name) for s in saids) for saids in (before, after))


def print_gains(results):
    each = len(TEMPLATES) - 1
    rows = []
    groups = {"Fixes made": [r for r in results if not r[0]], "Refused ones too": results}
    for label, group in groups.items():
        rates = (rate_interval([r[i] for r in group], [each] * len(group)) for i in (1, 2))
        cells = ("{:.0%} ({:.0%} to {:.0%})".format(*rate) for rate in rates)
        rows.append([label, len(group), each * len(group), *cells])
    print_table(["", "Names missed", "Later commands", "Name right before", "After"], rows)
    print("Refused:", dict(Counter(refusal for refusal, *_ in results if refusal)), "\n")


def print_harm(trial, misses):
    guides, made = trial.guides, 0
    for name, plain_text, *_ in (*misses, *trial.ordinary_misses()):
        try:
            guides = trial.fixed(guides, name, plain_text)
            made += 1
        except Refused:
            continue
    near = [clip for clip in clips("names") if not clip.row["name"]]
    suites = {
        "Home commands": commands.home_commands(),
        "Speech that is no command": commands.no_commands(),
        "Commands with no hard name, some close to one": commands.recorded(near, trial.home),
    }
    rows = []
    for label, suite in suites.items():
        verdicts = []
        for command in (replace(command, home=trial.home) for command in suite):
            texts = [trial.hear(command, each).text for each in (trial.guides, guides)]
            verdicts.append([command.verdict(text) for text in texts])
            if verdicts[-1][0] != verdicts[-1][1] != "right":
                print(f"Worse: {command.text!r}: {texts[0]!r} became {texts[1]!r}")
        right = (sum(pair[i] == "right" for pair in verdicts) for i in (0, 1))
        rows.append([label, len(suite), *right, sum(a != b == "wrong" for a, b in verdicts)])
    print_table([f"With {made} fixes", "Said", "Right before", "After", "New wrong actions"], rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--half", choices=("report", "fit"), default="report")
    parser.add_argument("--weights", type=float, nargs="+", default=[name_fix.WEIGHT])
    parser.add_argument("--no-harm", action="store_true", help="skip the home benchmark")
    parser.add_argument("--mistakes", action="store_true", help="print each one")
    arguments = parser.parse_args()
    trial = Trial(arguments.half)
    misses = list(trial.misses())
    print(
        f"{len(misses)} of {len(trial.names) * len(trial.voices)} first commands miss the name.\n"
    )
    for name_fix.WEIGHT in arguments.weights:
        print(f"With the weight {name_fix.WEIGHT:g}:\n")
        print_gains(list(later_commands(trial, misses, arguments.mistakes)))
        if not arguments.no_harm:
            print_harm(trial, misses)


if __name__ == "__main__":
    main()
