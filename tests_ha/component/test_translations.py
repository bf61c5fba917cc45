import json
import re

from tests_ha.support import ROOT

FOLDER = ROOT / "custom_components/eveflow"


def flatten(tree, path=()):
    if isinstance(tree, str):
        return {path: tree}
    return {k: v for key, sub in tree.items() for k, v in flatten(sub, (*path, key)).items()}


def read(name):
    return flatten(json.loads((FOLDER / name).read_text(encoding="utf-8")))


def placeholders(texts):
    return {path: set(re.findall(r"{(\w+)}", text)) for path, text in texts.items()}


def test_german_has_every_text_and_placeholder():
    assert placeholders(read("translations/de.json")) == placeholders(read("translations/en.json"))


def test_every_entity_has_a_name_and_an_icon():
    named = {path[:3] for path in read("translations/en.json") if path[0] == "entity"}
    assert named == {path[:3] for path in read("icons.json")}
