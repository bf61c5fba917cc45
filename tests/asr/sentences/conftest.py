import pytest
import yaml

from wyoming_eveflow.asr.sentences.grammar import Grammars
from wyoming_eveflow.asr.sentences.sources import SentenceSources

HOME = {
    "name": [
        {"in": "Lamp 2", "context": {"domain": "light"}},
        {"in": "Zoë's lamp (left)", "context": {"domain": "light"}},
        {"in": "Thermostat", "context": {"domain": "climate"}},
        {"in": "Front door", "context": {"domain": "lock"}},
    ],
    "area": [{"in": "Kitchen"}],
}


@pytest.fixture(scope="session")
def built_in():
    """The English sentences of a small home."""
    return Grammars(SentenceSources.pushed({"home": HOME}), "en").automaton("en")


@pytest.fixture
def custom():
    """Compiles sets that are written in YAML, with no built-in sentences unless asked."""

    def compile_sets(*texts, language="en", built_in=False):
        sets = [
            {"name": f"set {number}", "language": None, "content": yaml.safe_load(text)}
            for number, text in enumerate(texts, 1)
        ]
        pushed = {"sets": sets, "home": HOME, "built_in": {} if built_in else {language: {}}}
        return Grammars(SentenceSources.pushed(pushed), language)

    return compile_sets
