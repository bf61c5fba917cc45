"""What counts as a sentence, and how it is written. hassil is the judge."""

import random

import hassil
import pytest
from hassil.expression import ListReference
from home_assistant_intents import get_intents

from wyoming_eveflow.asr.sentences.grammar import Grammars
from wyoming_eveflow.asr.sentences.parser import parse
from wyoming_eveflow.asr.sentences.sources import SentenceSources
from wyoming_eveflow.parakeet.languages import LANGUAGES


@pytest.mark.parametrize(
    ("heard", "written"),
    [
        ("Set lamp two to fifty per cent.", "Set Lamp 2 to fifty percent."),
        ("Set Lamp 2 to a hundred percent.", "Set Lamp 2 to 100 percent."),
        ("Set Lamp 2 to one hundred percent.", None),
        ("Set Lamp 2 to 50%.", None),
        ("Set a fifteen-minute timer.", None),
        (
            "Set Lamp 2 color temperature to twenty seven hundred kelvin",
            "Set Lamp 2 color temperature to 2700 kelvin",
        ),
        ("Set Lamp 2 color temperature to 2,700 K.", "Set Lamp 2 color temperature to 2700 k."),
        ("Set the thermostat to 21.5 degrees.", None),
        (
            "Set the thermostat to twenty one and a half degrees.",
            "Set the Thermostat to 21.5 degrees.",
        ),
        ("Could you please turn on the kitchen lights for me?", None),
        ("Turn on Zoe's lamp, left.", "Turn on Zoë's lamp (left)."),
        ("Add 2 pints of Café Noir, cold, to my list.", None),
        ("Turn off the wall light in ten minutes.", None),
    ],
)
def test_a_sentence_is_written_as_the_matcher_takes_it(built_in, heard, written):
    assert parse(built_in, heard).text == (written or heard)


@pytest.mark.parametrize(
    "heard",
    [
        "",
        "Please.",
        "Don't turn off lamp two.",
        "Turn on lamp twenty.",
        "Lock lamp two.",
        "Set Lamp 2 to 2.5%.",
        "Set Lamp 250%.",
        "Set Lamp 2 to 101%.",
        "Set the thermostat to -18 degrees.",
        "Set a timer for 1.5 hours.",
    ],
)
def test_other_text_is_no_sentence(built_in, heard):
    assert parse(built_in, heard) is None


def test_wordings_of_one_action_mean_the_same(built_in):
    one, other, opposite = (
        parse(built_in, text).meaning
        for text in ("turn on lamp 2", "switch the lamp two on", "turn off lamp 2")
    )
    assert one == other != opposite


def test_locks_and_doors_are_guarded(built_in):
    assert parse(built_in, "unlock the front door").guarded
    assert parse(built_in, "open the garage door").guarded
    assert not parse(built_in, "open the blinds").guarded


def sampled(expression, intents, block, lists, chance):
    """One way through a template, chosen at random."""

    def sample(part):
        if isinstance(part, hassil.TextChunk):
            return part.text
        if isinstance(part, hassil.RuleReference):
            return sample(
                (intents.expansion_rules | block.expansion_rules)[part.rule_name].expression
            )
        if isinstance(part, ListReference):
            values = (intents.slot_lists | lists | block.slot_lists)[part.list_name]
            if isinstance(values, hassil.RangeSlotList):
                return str(chance.choice(list(values.get_numbers())))
            is_text = isinstance(values, hassil.TextSlotList)
            return sample(chance.choice(values.values).text_in) if is_text else "xyzzy"
        if isinstance(part, hassil.Alternative):
            return sample(chance.choice(part.items))
        shuffled = isinstance(part, hassil.Permutation)
        return "".join(
            map(sample, chance.sample(part.items, len(part.items)) if shuffled else part.items)
        )

    return " ".join(sample(expression).split())


@pytest.mark.slow
@pytest.mark.parametrize("language", [code for code in LANGUAGES if get_intents(code)])
def test_the_built_in_sentences_agree_with_hassil(language):
    """What hassil takes is a sentence, and is written so that it does the same, however spaced."""
    names = [
        ("Qux 7", {"domain": "light"}),
        ("Blorp", {"domain": "cover"}),
        ("Zork", {"domain": "media_player"}),
    ]
    home = {"name": names, "area": [("Frob", {})], "floor": [("Wibble", {})]}
    lists = {k: hassil.TextSlotList.from_tuples([(n, n, c) for n, c in v]) for k, v in home.items()}
    pushed = {k: [{"in": name, "context": context} for name, context in v] for k, v in home.items()}
    automaton = Grammars(SentenceSources.pushed({"home": pushed}), language).automaton(language)
    intents, chance = hassil.Intents.from_dict(get_intents(language)), random.Random(0)

    def actions(text):
        found = hassil.recognize_all(text, intents, lists, intent_context={"area": "Frob"})
        return {
            (r.intent.name, repr(sorted((e.name, str(e.value)) for e in r.entities_list)))
            for r in found
        }

    blocks = [block for intent in intents.intents.values() for block in intent.data]
    checked = 0
    for block in chance.sample(blocks, 10):
        text = sampled(chance.choice(block.sentences).expression, intents, block, lists, chance)
        if expected := actions(text):
            checked += 1
            sentence = parse(automaton, text)
            assert actions(sentence.text) & expected, text
            if not sentence.has_wildcard:
                assert actions(parse(automaton, text.replace(" ", "")).text), text
    assert checked >= 3
