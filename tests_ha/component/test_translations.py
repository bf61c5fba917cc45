from .translations import placeholders


def entities(name):
    return {tuple(key.split(".")[:3]) for key in placeholders(name) if key.startswith("entity.")}


def test_german_has_every_text_and_placeholder():
    assert placeholders("translations/de.json") == placeholders("translations/en.json")


def test_every_entity_has_a_name_and_an_icon():
    assert entities("translations/en.json") == entities("icons.json")
