"""The sentences of automations and scripts: their triggers, and the answers to their questions."""

from collections.abc import Iterable, Iterator
from typing import Any, Final

from hassil.expression import Expression, Group, ListReference
from hassil.parse_expression import parse_sentence
from hassil.parser import ParseError
from homeassistant.const import STATE_OFF, STATE_UNAVAILABLE
from homeassistant.core import EventStateChangedData, HomeAssistant, callback
from homeassistant.helpers.entity_component import DATA_INSTANCES
from homeassistant.helpers.template import is_template_string

from ..protocol import Json, RefusedSet
from .sets import SentenceSet

# Template entities and other programs can register triggers too.
OTHER_TRIGGERS: Final = "conversation (trigger)"
# The states in which nothing of it runs. A script is "off" between its runs.
_INACTIVE: Final = {"automation": (STATE_OFF, STATE_UNAVAILABLE), "script": (STATE_UNAVAILABLE,)}


@callback
def async_get_configs(hass: HomeAssistant) -> dict[str, Json]:
    """Each active automation's and script's configuration, with any blueprint filled in."""
    components = hass.data.get(DATA_INSTANCES, {})
    return {
        entity.entity_id: config
        for domain, inactive in _INACTIVE.items()
        if domain in components
        for entity in components[domain].entities
        if (state := hass.states.get(entity.entity_id)) and state.state not in inactive
        if (config := getattr(entity, "raw_config", None))
    }


@callback
def activity_changed(data: EventStateChangedData) -> bool:
    """Whether an automation or script came or went. One that is edited does both."""
    if (inactive := _INACTIVE.get(data["entity_id"].partition(".")[0])) is None:
        return False
    old, new = data["old_state"], data["new_state"]
    return old is None or new is None or (old.state in inactive) != (new.state in inactive)


def sets_of(
    configs: dict[str, Json], triggers: Iterable[str]
) -> tuple[list[SentenceSet], list[RefusedSet]]:
    """A set for each configuration that has sentences, and one for the remaining triggers."""
    found = {name: list(_sentences_in(config)) for name, config in sorted(configs.items())}
    found[OTHER_TRIGGERS] = sorted(set(triggers).difference(*found.values()))
    sets, refused = [], []
    for name, sentences in found.items():
        wildcards: dict[str, list[str]] = {}
        for sentence in sentences:
            try:
                wildcards[sentence] = list(_wildcards_in(parse_sentence(sentence).expression))
            except ParseError, AssertionError, RecursionError:
                refused.append(RefusedSet(name, sentence, "invalid-sentence"))
        if wildcards:
            # Here even {name} is a wildcard, so the lists belong to these sentences alone.
            lists = {key: {"wildcard": True} for keys in wildcards.values() for key in keys}
            data = {"sentences": list(wildcards), "lists": lists}
            sets.append(SentenceSet(name, None, {"intents": {name: {"data": [data]}}}))
    return sets, refused


def _sentences_in(node: Any) -> Iterator[str]:
    """Triggers and questions can be nested in any kind of step, so every value is searched."""
    if isinstance(node, list):
        for item in node:
            yield from _sentences_in(item)
    elif isinstance(node, dict) and node.get("enabled") is not False:
        if node.get("trigger", node.get("platform")) == "conversation":
            yield from _texts(node.get("command"))
        elif node.get("action", node.get("service")) == "assist_satellite.ask_question":
            for answer in _as_list(_field(node.get("data", node.get("data_template")), "answers")):
                yield from _texts(_field(answer, "sentences"))
        else:
            yield from _sentences_in(list(node.values()))


def _field(node: Any, key: str) -> Any:
    """A template may stand in place of a mapping."""
    return node.get(key) if isinstance(node, dict) else None


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _texts(value: Any) -> list[str]:
    """A template's words are known only when it runs, so they are left to free speech."""
    return [
        text for item in _as_list(value) if (text := str(item)) and not is_template_string(text)
    ]


def _wildcards_in(expression: Expression) -> Iterator[str]:
    if isinstance(expression, Group):
        for item in expression.items:
            yield from _wildcards_in(item)
    elif isinstance(expression, ListReference) and not expression.is_inline_range:
        yield expression.list_name
