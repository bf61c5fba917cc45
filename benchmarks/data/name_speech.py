"""Synthetic commands for choosing the search's settings. No figure is reported on them."""

import csv
import random
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.data.varied_speech import FIT_VOICES, varied_speech

TEMPLATES = (
    "Turn on the {}.",
    "Turn off the {}.",
    "Turn the {} on.",
    "Turn the {} off.",
    "Switch off {}.",
    "Is the {} off?",
    "Is the {} still on?",
    "Set the {} to twenty percent.",
    "Set {} to fifteen.",
    "Dim the {} a little.",
    "Start the {}.",
    "Please stop the {} now.",
    "What is the state of the {}?",
    "Make the {} blue.",
    "Toggle the {} in the kitchen.",
    "{} off.",
)


@dataclass(frozen=True)
class Command:
    """`name` was said if `said`. Otherwise it is listed, and something close to it was said."""

    text: str
    name: str
    said: bool
    take: int
    #: The words that were said for the device.
    phrase: str = field(repr=False)

    @property
    def samples(self):
        voice = random.Random(repr(self)).choice(FIT_VOICES)
        return varied_speech(self.text, voice, self.take)


def tuning_names():
    """Each name, with something that sounds close to it or an empty string."""
    with Path(__file__).with_name("names_tuning.tsv").open(encoding="utf-8") as table:
        return {row["name"]: row["near_miss"] for row in csv.DictReader(table, delimiter="\t")}


def tuning_commands(ordinary_names):
    choose = random.Random(0).choice
    commands = []
    for take in range(3):
        for name, near_miss in tuning_names().items():
            words = "".join(c for c in name.replace("_", " ") if c not in "🎄()")
            commands.append(Command(choose(TEMPLATES).format(words), name, True, take, words))
            if near_miss and take < 2:
                commands.append(
                    Command(choose(TEMPLATES).format(near_miss), name, False, take, near_miss)
                )
        if take == 0:
            commands += [
                Command(choose(TEMPLATES).format(n), "", False, 0, n) for n in ordinary_names
            ]
    return commands
