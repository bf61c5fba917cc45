"""What the choice between a sentence and free text is fitted on. No figure is reported on it.

Each recording comes with several homes: one in which it is a command, and others in which it only
sounds like one.
"""

import copy
import random
from dataclasses import dataclass, replace
from functools import cache, partial

from rapidfuzz import process
from rapidfuzz.distance import Indel

from benchmarks.data import commands
from benchmarks.data.commands import Command, naming, spoken_commands
from benchmarks.data.home import Home, read_data
from benchmarks.data.name_speech import tuning_names
from benchmarks.data.name_utterances import more_names, word_list
from benchmarks.data.varied_speech import FIT_VOICES, varied_speech
from harness import rooms
from wyoming_eveflow.asr.sentences.grammar import answer_words
from wyoming_eveflow.pronunciation import traits_of
from wyoming_eveflow.text import number_words

HOMES = 12
_HARD_NAME_DOMAINS = ("light", "switch", "switch", "fan", "media_player")
_ROOMS = [("kitchen", db) for db in (18, 18, 12, 6)] + [("noise", 15), ("noise", 8), ("quiet", 45)]
_ROOMS += [("music", 10), ("kitchen", 18), ("kitchen", 15), ("babble", 15)]
# In more noise than this, nothing is "clearly spoken", and a near sound is a fair guess.
_CLEAR_DB = 10
_NEAR_SOUND_WEIGHT, _LONE_WORD_WEIGHT = 0.6, 0.3


@dataclass(frozen=True, eq=False)
class Recording:
    """One piece of audio. `readings` holds it as a command, or as none, in each of its homes."""

    readings: list[Command]
    background: str
    snr_db: float

    def weight(self, reading):
        """How common such a case is in a home, beside the rest. Near sounds are overdrawn here."""
        if reading is not self.readings[0]:
            return _NEAR_SOUND_WEIGHT
        is_lone_word = not reading.home.names and not reading.home.custom
        return _LONE_WORD_WEIGHT if is_lone_word and reading.text not in _answers() else 1

    @property
    def samples(self):
        return self.readings[0].in_room(self.background, self.snr_db, "fit")


def recordings():
    made = [recording for seed in range(HOMES) for recording in _in_a_home(seed)]
    return [*made, *_orders(), *_read_sentences(), *_lone_words()]


def _in_a_home(seed):
    chance, data = random.Random(seed), read_data("commands")
    hard = list(tuning_names().items())[seed::HOMES]
    names = {
        kind: chance.sample(of, 1 + len(of) // 2) for kind, of in read_data("homes")["fit"].items()
    }
    plain_home = Home(copy.deepcopy(names), hotwords=tuple(name for name, _ in hard[::2]))
    domains = {name: chance.choice(_HARD_NAME_DOMAINS) for name, _ in hard}
    for name, domain in domains.items():
        names[domain].append(name)
    home = Home(names)
    # Some homes are large, with devices that nobody mentions.
    unmentioned = more_names(1000 + seed)[-800:] if seed % 4 == 1 else ()
    whole_home = Home({**names, "switch": [*names["switch"], *unmentioned]})

    def say(templates, count, are_commands):
        mixed = chance.sample(templates, len(templates))
        said = spoken_commands(mixed, count, home, FIT_VOICES, are_commands, 100 + seed)
        return [replace(command, home=whole_home) for command in said]

    hard_commands = [chance.choice(naming(name.replace("_", " "), "")) for name in domains]
    absent = [chance.choice(naming(near, "")) for _, near in hard if near]
    for command in [*say(data["commands"], 85, True), *say(hard_commands, 25, True)]:
        background, snr_db = chance.choice(_ROOMS)
        others = _with_near_name(command, chance) if snr_db >= _CLEAR_DB else []
        if command.action[1].get("name") in domains and snr_db >= _CLEAR_DB:
            others = [replace(command, home=plain_home, action=plain_home.action(command.text))]
        yield Recording([command, *others], background, snr_db)
    for command in [
        *say(rooms.half_of(data["near_commands"], "fit"), 36, False),
        *say(rooms.half_of(data["other_speech"], "fit"), 6, False),
    ]:
        yield Recording([command], *chance.choice(_ROOMS))
    for command in say(absent, 8, False):
        yield Recording([command], "kitchen", commands.NOISE_DB)


def _with_near_name(command, chance):
    """The command in a home whose device has a slightly different name."""
    name = command.action[1].get("name") or command.action[1].get("area")
    if not name or not (near := _with_near_word(name, chance)):
        return []
    home = command.home.renamed(name, near)
    return [replace(command, home=home, action=home.action(command.text))]


def _orders():
    """Each also with its sentences lacking a value that it says."""
    for order in commands.orders("fit"):
        chance = random.Random(order.seed)
        slot, value = chance.choice(sorted(order.action[1].items()))
        lacking = replace(order, home=_without(order.home, slot, value), action=None)
        yield Recording([order, lacking], "kitchen", 18)
        background, snr_db = chance.choice([("kitchen", 6), ("kitchen", 3), ("noise", 6)])
        yield Recording([order], background, snr_db)


@cache
def _without(home, slot, value):
    custom = copy.deepcopy(home.custom)
    custom["lists"][slot]["values"].remove(value)
    return Home({}, custom=custom, has_built_in=False)


def _read_sentences():
    """Real voices, each with its own words as a custom sentence, and with near ones."""
    short = [clip for reader in rooms.readers("fit") for clip in reader if clip.seconds < 3.6]
    for seed, clip in enumerate(short):
        chance, said = random.Random(seed), clip.text.lower().split()
        gap = chance.randrange(len(said))
        shorter = " ".join(said[:gap] + said[gap + 1 :])
        near = _with_near_word(" ".join(said), chance)
        heard_as = partial(_as_sentence, clip, seed)
        right = heard_as(" ".join(said), ("Read", {}))
        wrong = [heard_as(text, None) for text in (shorter, near) if text]
        yield Recording([right, *wrong], *chance.choice(_ROOMS[:3]))
        yield Recording([right], *chance.choice([("kitchen", 3), ("babble", 8), ("noise", 3)]))


def _as_sentence(clip, seed, sentence, action):
    home = Home(
        {}, custom={"intents": {"Read": {"data": [{"sentences": [sentence]}]}}}, has_built_in=False
    )
    return Command(clip.text, home, action, lambda: clip.samples, seed)


@cache
def _answers():
    return [*answer_words()["en"], *(number_words(number, "en") for number in range(11))]


def _lone_words():
    """Answers, other words, and noises."""
    chance, home = random.Random(0), Home({})
    answers = _answers()
    sounds = traits_of([word.lower() for word in answers], "en")
    others = [word for word, traits in list(_common_words().items())[:700] if traits not in sounds]
    for take, word in enumerate([*answers * 12, *chance.sample(others, 150)]):
        speech = partial(varied_speech, f"{word.title()}.", chance.choice(FIT_VOICES), take)
        yield Recording(
            [Command(word, home, home.action(word), speech, take)], *chance.choice(_ROOMS)
        )
    for take in range(40):
        noise = partial(rooms.noise, 1.5, take, "fit")
        yield Recording([Command("", home, None, noise, take)], "quiet", 45)


def _with_near_word(text, chance):
    """With one common word changed to another that sounds nearly, but not quite, the same."""
    words, common = text.split(), _common_words()
    places = [place for place, word in enumerate(words) if word.lower() in common]
    if not places:
        return None
    place = chance.choice(places)
    traits = common[words[place].lower()]
    near = process.extract(traits, common, scorer=Indel.distance, limit=25)
    words[place] = chance.choice([word for _, distance, word in near if distance > 1])
    return " ".join(words)


@cache
def _common_words():
    words = [word.lower() for word in word_list("common-words.txt") if word.isalpha()]
    return dict(zip(words, traits_of(words, "en"), strict=True))
