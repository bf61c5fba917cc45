"""Compiles a home's sets of sentences to an automaton for each language that is spoken there."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

import yaml
from home_assistant_intents import get_intents

from ...errors import EveflowError
from ...parakeet.languages import LANGUAGES, LANGUAGES_KEPT
from .automaton import Automaton
from .letters import letters_of
from .nodes import Entry, Node, size_of
from .sources import Content, SentenceSet, SentenceSources, SetRefusal, built_in_name
from .templates import Scope, TemplateCompiler

# Several times the largest language's built-in sentences, in a home of many kinds of device.
MAX_GRAMMAR_SIZE = 1_000_000
_ANSWERS = "Answers"


@dataclass(frozen=True)
class Grammar:
    """One language's sentences, with what became of each set."""

    automaton: Automaton
    used: tuple[str, ...]
    refused: tuple[SetRefusal, ...]


class Grammars:
    """A home's grammars. Those of its own languages are made at once, and others on demand."""

    def __init__(self, sources: SentenceSources, language: str) -> None:
        self._sources = sources
        spoken = {language, *sources.built_in, *(s.language for s in sources.sets if s.language)}
        self._own = {code: self._compile(code) for code in sorted(spoken & {*LANGUAGES})}
        self._other = lru_cache(LANGUAGES_KEPT)(self._compile)
        grammars = self._own.values()
        #: How many sets are in use, counting each language's built-in sentences as one.
        self.sets = len({name for grammar in grammars for name in grammar.used} - {_ANSWERS})
        refused = (refusal for grammar in grammars for refusal in grammar.refused)
        self.refused = tuple(dict.fromkeys([*sources.refused, *refused]))

    def automaton(self, language: str) -> Automaton:
        return (self._own.get(language) or self._other(language)).automaton

    def _compile(self, language: str) -> Grammar:
        built_in = self._sources.built_in.get(language) or _packaged(language)
        custom = [s for s in self._sources.sets if s.language in (None, language)]
        return _GrammarCompiler(language, [*filter(None, [built_in]), *custom]).grammar()


class _GrammarCompiler:
    """As in Home Assistant, every set sees the lists and rules of all the others."""

    def __init__(self, language: str, sets: Sequence[SentenceSet]) -> None:
        self._sets = [*sets, _answers(language)]
        self._templates = TemplateCompiler(language)
        self._refused: list[SetRefusal] = []
        self._scopes: dict[str, Scope] = {}
        self._lists: dict[str, Any] = {}
        self._rules: dict[str, str] = {}
        for sentences in sets:
            self._rules |= sentences.content["expansion_rules"]
            for name, definition in sentences.content["lists"].items():
                earlier = self._lists.get(name, {})
                self._lists[name] = {**earlier, **definition}
                if "values" in earlier and "values" in definition:
                    self._lists[name]["values"] = earlier["values"] + definition["values"]

    def grammar(self) -> Grammar:
        self._drop_bad_rules()
        nodes, used, room = [], [], MAX_GRAMMAR_SIZE
        for sentences in self._sets:
            own = list(self._sentences_of(sentences))
            if sum(map(size_of, own)) > room:
                reason = f"With it, the templates written out pass {MAX_GRAMMAR_SIZE:,} parts"
                self._refused.append(SetRefusal(sentences.name, reason))
            elif own:
                nodes += own
                room -= sum(map(size_of, own))
                used.append(sentences.name)
        skip_words = [word for sentences in self._sets for word in sentences.content["skip_words"]]
        spelled = [(letters, Entry(word)) for word in skip_words if (letters := letters_of(word))]
        automaton = Automaton(
            self._templates.choice(nodes),
            spelled,
            self._templates.sounds(),
            self._templates.value_words,
        )
        return Grammar(automaton, tuple(used), tuple(self._refused))

    def _drop_bad_rules(self) -> None:
        """So that a faulty rule can't take down the built-in one that it replaces."""
        built_in = self._sets[0].content["expansion_rules"]
        scope = Scope(self._lists, self._rules)
        for sentences in self._sets[1:]:
            for name in sentences.content["expansion_rules"].keys() & built_in.keys():
                try:
                    self._templates.part(f"<{name}>", scope)
                except EveflowError as error:
                    self._refuse(sentences, f"The rule <{name}>", error)
                    self._rules[name] = built_in[name]

    def _sentences_of(self, sentences: SentenceSet) -> Iterator[Node]:
        for intent, definition in sentences.content["intents"].items():
            for block in definition["data"]:
                scope = self._scope(block)
                for template in block["sentences"]:
                    try:
                        yield self._templates.sentence(template, scope, intent, block["slots"])
                    except EveflowError as error:
                        self._refuse(sentences, f"The template {template!r:.200}", error)

    def _scope(self, block: Content) -> Scope:
        parts = [block[key] for key in ("lists", "expansion_rules")]
        contexts = [block[key] for key in ("requires_context", "excludes_context")]
        if (key := repr([parts, contexts])) not in self._scopes:
            self._scopes[key] = Scope(self._lists | parts[0], self._rules | parts[1], *contexts)
        return self._scopes[key]

    def _refuse(self, sentences: SentenceSet, part: str, error: EveflowError) -> None:
        self._refused.append(SetRefusal(sentences.name, f"{part} can't be used: {error}"))


@lru_cache(maxsize=1)
def _packaged(language: str) -> SentenceSet | None:
    content = get_intents(language)
    return SentenceSet.parse(built_in_name(language), language, content) if content else None


def _answers(language: str) -> SentenceSet:
    blocks = [{"sentences": [word], "slots": {"word": word}} for word in answer_words()[language]]
    blocks.append({"sentences": ["{0..10:number}"]})
    return SentenceSet.parse(_ANSWERS, language, {"intents": {_ANSWERS: {"data": blocks}}})


@cache
def answer_words() -> dict[str, list[str]]:
    text = (files(__package__) / "answers.yaml").read_bytes()
    words: dict[str, list[str]] = yaml.load(text, yaml.BaseLoader)
    return words
