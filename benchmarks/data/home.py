"""A home with its sentences, and Home Assistant's own matchers as the judge of a text."""

from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path

import hassil
import yaml
from hassil.util import merge_dict
from home_assistant_intents import get_intents

from harness.scoring import words
from wyoming_eveflow.guide_sources import CompiledGuides, GuideFiles
from wyoming_eveflow.options import Options
from wyoming_eveflow.settings import GuideSettings

_PLACES = ("area", "floor")
_SATELLITE_AREA = "here"


@cache
def read_data(name):
    return yaml.safe_load(Path(__file__).with_name(f"{name}.yaml").read_text(encoding="utf-8"))


@dataclass(eq=False)
class Home:
    """Names by domain, as in homes.yaml, and custom sentences in Home Assistant's format."""

    names: dict
    language: str = "en"
    custom: dict = field(default_factory=dict)
    has_built_in: bool = True
    #: Those that are no device's name.
    hotwords: tuple = ()

    @classmethod
    def named(cls, name, language="en"):
        names = read_data("homes")[name]
        return cls({kind: names[kind] for kind in names if kind != "absent"}, language)

    def of_domain(self, domain):
        kinds = (kind for kind in self.names if kind.split(".")[0] == domain)
        return [name for kind in kinds for name in self.names[kind]]

    def renamed(self, old, new):
        names = {kind: [new if n == old else n for n in of] for kind, of in self.names.items()}
        return Home(names, self.language, self.custom)

    @cached_property
    def lists(self):
        """The lists `name`, `area` and `floor`, as the integration sends them."""
        contexts = {
            kind: dict(zip(("domain", "device_class"), kind.split("."), strict=False))
            for kind in self.names
            if kind not in _PLACES
        }
        named = [
            {"in": n, "context": of} for kind, of in contexts.items() for n in self.names[kind]
        ]
        places = {kind: [{"in": name} for name in self.names.get(kind, ())] for kind in _PLACES}
        return {"name": named, **places}

    @property
    def layer(self):
        """The control protocol's `sentences`."""
        sets = [{"name": "custom", "language": self.language, "content": self.custom}]
        built_in = {} if self.has_built_in else {self.language: {}}
        return {"home": self.lists, "sets": sets if self.custom else [], "built_in": built_in}

    def guides(self, decoder):
        """As the server compiles them."""
        settings = GuideSettings(
            tuple((text, None) for text in self.hotwords), 1, self.language, self.layer, True
        )
        return CompiledGuides.of(decoder, GuideFiles(Options()), settings).guides

    def action(self, text):
        """The intent and slots that the strict matcher finds in the text, or None."""
        result = hassil.recognize_best(
            text,
            self._intents,
            slot_lists=self._slot_lists,
            intent_context={"area": {"value": _SATELLITE_AREA, "text": _SATELLITE_AREA}},
            language=self.language,
            best_slot_name="name",
        )
        if result is None:
            return None
        slots = {
            slot.name: words(slot.value) if slot.is_wildcard else slot.value
            for slot in result.entities_list
        }
        return result.intent.name, slots

    def fuzzy_action(self, text):
        """What the fuzzy fallback of Home Assistant 2026.12 makes of an English text, or None."""
        found = self._fuzzy_matcher.interpret(text, context_area=_SATELLITE_AREA)
        return [(frame.intent, frame.slots) for frame in found.frames] if found.accepted else None

    @cached_property
    def _intents(self):
        if not self.custom:
            return _built_in(self.language)
        merged = get_intents(self.language) if self.has_built_in else {"language": self.language}
        merge_dict(merged, self.custom)
        return hassil.Intents.from_dict(merged)

    @cached_property
    def _slot_lists(self):
        return {
            kind: hassil.TextSlotList.from_tuples(
                [(v["in"], v["in"], v.get("context")) for v in values], allow_template=False
            )
            for kind, values in self.lists.items()
        }

    @cached_property
    def _fuzzy_matcher(self):
        from gazetteer_matcher import GazetteerMatcher

        entities = {
            f"{value['context']['domain']}.{index}": {"name": value["in"], **value["context"]}
            for index, value in enumerate(self.lists["name"])
        }
        areas, floors = ({n: {"name": n} for n in self.names.get(kind, ())} for kind in _PLACES)
        areas[_SATELLITE_AREA] = {"name": "Satellite area"}
        return GazetteerMatcher(home={"areas": areas, "floors": floors, "entities": entities})


@cache
def _built_in(language):
    return hassil.Intents.from_dict(get_intents(language))
