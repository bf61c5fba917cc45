"""Spoken commands, each with its home and the action that should follow."""

import json
import random
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
import yaml

from benchmarks.data.home import Home, read_data
from benchmarks.data.varied_speech import REPORT_VOICES, varied_speech
from harness import rooms
from harness.corpus import clips
from harness.paths import TEST_DATA
from wyoming_eveflow.asr.segmenter import Segmenter, segments_of
from wyoming_eveflow.runtime import Cancellation

NOISE_DB = 18
_ABSENT_TEMPLATES = {
    "lock": ("unlock the {}", "lock the {}"),
    "cover": ("open the {}", "close the {}"),
}
_SWITCHING = ("turn on the {}", "turn the {} off", "switch off the {}")


@dataclass(frozen=True, eq=False)
class Command:
    """`action` is None for speech that should do nothing. Recorded orders have no `text`."""

    text: str
    home: Home
    action: tuple | None
    #: Gives the speech alone, with no room around it.
    speech: Callable[[], np.ndarray]
    seed: int

    def in_room(self, background="kitchen", snr_db=NOISE_DB, half="report"):
        before = random.Random(self.seed).uniform(0.3, 0.8)
        return rooms.in_room(self.speech(), background, snr_db, self.seed, half, before, 0.8)

    def verdict(self, transcript):
        """ "right", "wrong", or "none" if a command does nothing."""
        action = self.home.action(transcript)
        if action == self.action:
            return "right"
        return "none" if action is None else "wrong"


def fill(template, home, chance):
    """The template with a value for each name in braces: as typed, and as spoken."""
    values = read_data("commands")["values"]
    typed = spoken = template
    for kind in re.findall(r"\{(\w+)\}", template):
        value = str(chance.choice(values.get(kind) or home.of_domain(kind)))
        written, _, said = value.partition("/")
        typed = typed.replace(f"{{{kind}}}", written, 1)
        spoken = spoken.replace(f"{{{kind}}}", said or written, 1)
    return typed, spoken


def spoken_commands(templates, count, home, voices, are_commands=True, seed=0):
    """So many different ones, in turn from the templates, that are commands or that aren't."""
    chance, commands, seen = random.Random(seed), [], set()
    for turn in range(20 * count):
        typed, spoken = fill(templates[turn % len(templates)], home, chance)
        voice, action = chance.choice(voices), home.action(typed)
        if (action is not None) == are_commands and (spoken, voice) not in seen:
            seen.add((spoken, voice))
            speech = partial(varied_speech, _as_sentence(spoken), voice, seed)
            commands.append(Command(typed, home, action, speech, chance.getrandbits(30)))
        if len(commands) == count:
            break
    return commands


def naming(name, domain):
    """Templates of the commands that a device of this domain would get."""
    return [template.format(name) for template in _ABSENT_TEMPLATES.get(domain, _SWITCHING)]


@cache
def reported_home():
    return Home.named("report")


@cache
def home_commands():
    """300, of which a tenth are outside the sentences."""
    data, home = read_data("commands"), reported_home()
    outside = rooms.half_of(data["other_speech"], "report")
    return [
        *spoken_commands(data["commands"], 270, home, REPORT_VOICES, seed=10),
        *spoken_commands(outside, 30, home, REPORT_VOICES, are_commands=False, seed=11),
    ]


@cache
def no_commands():
    """200. Half are a word or two from a command, or name a device that the home lacks."""
    data, home = read_data("commands"), reported_home()
    domains = {value["in"]: value["context"]["domain"] for value in home.lists["name"]}
    absent = [
        naming(lacked, domains[name])[index % 2]
        for index, (name, lacked) in enumerate(read_data("homes")["report"]["absent"])
    ]
    say = partial(spoken_commands, home=home, voices=REPORT_VOICES, are_commands=False, seed=12)
    readings = [clip for reader in rooms.readers("report") for clip in reader if clip.seconds < 3.5]
    return [
        *say(rooms.half_of(data["near_commands"], "report"), 100 - len(absent)),
        *say(absent, len(absent)),
        *say(rooms.half_of(data["other_speech"], "report"), 40),
        *recorded(random.Random(0).sample(readings, 60), home),
    ]


@cache
def orders(half="report"):
    """Coffee orders by real people, for a home with their custom sentences."""
    sentences = (TEST_DATA / "speech" / "orders" / "coffee.yaml").read_text(encoding="utf-8")
    home = Home({}, custom=yaml.safe_load(sentences))
    return [
        Command("", home, ("orderDrink", json.loads(clip.row["slots"])), _speech_of(clip), seed)
        for seed, clip in enumerate(rooms.half_of(clips("orders"), half))
    ]


@cache
def other_languages():
    """Those of the recorded commands whose true text matches, in their own small homes."""
    every = clips("commands-other-languages")
    return [
        command
        for code in sorted({clip.row["language"] for clip in every})
        for command in recorded(
            [clip for clip in every if clip.row["language"] == code], Home.named(code, code)
        )
        if command.action
    ]


def recorded(recordings, home):
    return [
        Command(clip.text, home, home.action(clip.text), _speech_of(clip), seed)
        for seed, clip in enumerate(recordings)
    ]


def frames_of(recognizer, samples):
    """Parakeet's frames from the first speech to the last, or for all if there is none."""
    if segments := list(segments_of([samples], Segmenter())):
        samples = samples[segments[0].start : segments[-1].end]
    return recognizer.encode(samples, Cancellation())


def _speech_of(clip):
    return lambda: clip.samples


def _as_sentence(text):
    return text[0].upper() + text[1:] + ("" if text.endswith("?") else ".")
