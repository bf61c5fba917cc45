"""Each part of the template language, and templates that can't be used."""

import pytest

from wyoming_eveflow.asr.sentences.parser import parse


def intent(*templates, **block):
    return {"intents": {"Do": {"data": [{"sentences": list(templates), **block}]}}}


def written(grammars, text, language="en"):
    sentence = parse(grammars.automaton(language), text)
    return sentence and sentence.text


@pytest.mark.parametrize(
    ("content", "heard", "expected"),
    [
        (intent("feed [the] (cat|dog)[s]"), "feed dogs", "feed dogs"),
        (intent("(a;b;c)"), "c a b", "c a b"),
        (intent("(a;b;c)"), "c a a", None),
        (intent("channel 4"), "channel four", "channel 4"),
        (intent("twenty five ounces"), "25 ounces", "twenty five ounces"),
        (intent("level {1..9,2:n}"), "level three", "level three"),
        (intent("level {1..9,2:n}"), "level 4", None),
        (intent("to {n}", lists={"n": {"range": {"from": -5, "to": 5}}}), "to -3", "to -3"),
        (
            intent("to {n}", lists={"n": {"range": {"from": -5, "to": 5}}}),
            "to minus two",
            "to minus two",
        ),
        (
            intent("to {n}", lists={"n": {"range": {"from": 1, "to": 2, "fractions": "tenths"}}}),
            "to one point three",
            "to one point three",
        ),
        (
            intent("to {n}", lists={"n": {"range": {"from": 1, "to": 9, "words": False}}}),
            "to six",
            "to 6",
        ),
        (
            intent("to {n}", lists={"n": {"range": {"from": 1, "to": 9, "digits": False}}}),
            "to 6",
            "to six",
        ),
        (
            intent("use {m}", lists={"m": {"values": [{"in": "eco[nomy]", "out": 1}]}}),
            "use economy",
            "use economy",
        ),
        (
            intent("say {name} now", lists={"name": {"wildcard": True}}),
            "say Hi, Zoë now",
            "say Hi, Zoë now",
        ),
        (intent("say {x} now", lists={"x": {"wildcard": True}}), "say now", None),
        (intent("<go> home", expansion_rules={"go": "(go|run)"}), "run home", "run home"),
        (intent("go home") | {"skip_words": ["um er"]}, "go um er home", "go um er home"),
        (intent("dim {name}", requires_context={"domain": "light"}), "dim lamp two", "dim Lamp 2"),
        (intent("dim {name}", requires_context={"domain": "light"}), "dim thermostat", None),
        (intent("dim {name}", excludes_context={"domain": "light"}), "dim lamp two", None),
        (intent("dim it", requires_context={"domain": "light"}), "dim it", None),
        (intent("dim it", requires_context={"area": {"slot": True}}), "dim it", "dim it"),
    ],
)
def test_the_template_language(custom, content, heard, expected):
    grammars = custom(repr(content))
    assert not grammars.refused
    assert written(grammars, heard) == expected


def test_sets_share_their_lists_and_rules(custom):
    grammars = custom(
        "{lists: {pet: {values: [cat]}}, expansion_rules: {feed: feed}}",
        repr(intent("<feed> <the> {pet}") | {"lists": {"pet": {"values": ["dog"]}}}),
        built_in=True,
    )
    assert [written(grammars, f"feed my {pet}") for pet in ("cat", "dog", "hen")] == [
        "feed my cat",
        "feed my dog",
        None,
    ]
    assert grammars.sets == 2


def test_a_set_with_no_language_serves_each(custom):
    grammars = custom(repr(intent("Kino {1..3:n}")))
    assert written(grammars, "Kino zwei", "de") == "Kino zwei"


DOUBLING = {f"r{n}": f"(<r{n + 1}>|x)<r{n + 1}>" for n in range(60)} | {"r60": "(a|b)"}


@pytest.mark.parametrize(
    ("template", "block", "cause"),
    [
        ("turn (on", {}, "brackets"),
        ("<nowhere>", {}, "no rule <nowhere>"),
        ("{nothing}", {}, "no list {nothing}"),
        ("<a>", {"expansion_rules": {"a": "x [<b>]", "b": "<a>"}}, "<a> refers to itself"),
        ("{a}", {"lists": {"a": {"values": ["x {a}"]}}}, "{a} refers to itself"),
        ("<r0>", {"expansion_rules": DOUBLING}, "more than 20,000 parts"),
        (f"({';'.join('abcdefghijkl')})", {}, "more than 8 parts in any order"),
        ("{1..1000000000:n}", {}, "1 to 10,001 numbers"),
        ("(" * 1000 + "a" + ")" * 1000, {}, "can't be used"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_template_is_named_and_the_rest_work(custom, template, block, cause):
    grammars = custom(repr(intent(template, "feed the cat", **block)), repr(intent("walk the dog")))
    [refusal] = grammars.refused
    assert refusal.name == "set 1"
    assert template[:20] in refusal.reason
    assert cause in refusal.reason
    assert written(grammars, "feed the cat")
    assert written(grammars, "walk the dog")


def test_a_bad_rule_leaves_the_built_in_one_in_use(custom):
    grammars = custom("expansion_rules: {the: <the> own}", built_in=True)
    assert [refusal.name for refusal in grammars.refused] == ["set 1"]
    assert written(grammars, "turn on the lamp 2")
