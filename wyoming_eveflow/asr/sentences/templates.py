"""Compiles templates, as hassil parses them, to nodes. No sentence is ever spelled out."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import groupby
from typing import Any, cast

import hassil
from hassil.expression import Expression, ListReference
from hassil.util import check_excluded_context, check_required_context

from ...errors import EveflowError
from ...pronunciation import traits_of
from ...text import fold
from .aliases import Sounds
from .letters import counting_words, letters_of, ways_to_write
from .nodes import (
    EMPTY,
    NOTHING,
    WILDCARD,
    Choice,
    End,
    Entry,
    Gap,
    Meaning,
    Node,
    Pair,
    Values,
    Word,
    WordTable,
    size_of,
)
from .numbers import numbers_in, ways_to_say
from .sources import HOME_LISTS, Content, is_template

# Several times the largest in Home Assistant's own sentences.
MAX_TEMPLATE_SIZE = 20_000
MAX_PERMUTED = 8
_GUARDED = ("lock", "alarm_control_panel", "door", "garage", "gate")
# The satellite supplies this context, whatever is said.
_SATELLITE_CONTEXT = "area"


@dataclass(eq=False)
class Scope:
    """The lists, rules and context that the templates of one block see."""

    lists: Mapping[str, Content]
    rules: Mapping[str, str]
    required: Content = field(default_factory=dict)
    excluded: Content = field(default_factory=dict)
    #: For each rule and list compiled here: its node, and the context that it may supply.
    compiled: dict[Hashable, tuple[Node, frozenset[str]] | None] = field(default_factory=dict)

    def allows(self, context: Content) -> bool:
        return check_required_context(
            dict(self.required), dict(context), allow_missing_keys=True
        ) and check_excluded_context(dict(self.excluded), dict(context))


class TemplateCompiler:
    """One for each grammar, so that its templates share their common parts."""

    def __init__(self, language: str) -> None:
        self._language = language
        self._shared: dict[Hashable, Any] = {}
        self._supplied: set[str] = set()
        #: The folded words of every plain list value so far.
        self.value_words: set[str] = set()

    def sentence(self, template: str, scope: Scope, intent: str, slots: Content) -> Node:
        """Raises `EveflowError` with the reason if the template can't be used."""
        self._supplied = {_SATELLITE_CONTEXT}
        node = self.part(template, scope)
        if not self._supplied.issuperset(scope.required):
            return NOTHING
        meaning = _meaning(f"{intent} {slots}", slots.values())
        meaning = meaning._replace(unplaced=_SATELLITE_CONTEXT in scope.required)
        return self._pair(node, self._one(End, meaning))

    def part(self, template: str, scope: Scope) -> Node:
        try:
            return self._node(_parsed(template), scope, None)
        except RecursionError:
            raise EveflowError("it is nested too deeply") from None

    def sounds(self) -> Sounds:
        """Of every word in the templates so far."""
        words = {node.entry.written for node in self._shared.values() if isinstance(node, Word)}
        texts = sorted(word for word in words if word.replace("'", "").isalpha())
        return Sounds(texts, traits_of([fold(text) for text in texts], self._language))

    def choice(self, options: Iterable[Node], size: int | None = None) -> Node:
        usable = tuple(dict.fromkeys(option for option in options if option is not NOTHING))
        if len(usable) < 2:
            return usable[0] if usable else NOTHING
        return self._one(Choice, usable, size or sum(map(size_of, usable)))

    def _node(self, expression: Expression, scope: Scope, meaning: Meaning | None) -> Node:
        match expression:
            case hassil.TextChunk(text=text):
                return self._sequence(list(self._words(text, meaning)))
            case hassil.RuleReference(rule_name=name):
                return self._named(
                    f"<{name}>", scope, meaning, lambda: self._rule(name, scope, meaning)
                )
            case ListReference(list_name=name):
                return self._named(
                    f"{{{name}}}", scope, None, lambda: self._list(expression, scope)
                )
        assert isinstance(expression, hassil.Group)
        is_sequence = isinstance(expression, hassil.Sequence)
        parts = _with_texts_joined(expression.items) if is_sequence else expression.items
        items = [self._node(item, scope, meaning) for item in parts]
        if isinstance(expression, hassil.Alternative):
            node = self.choice(items)
        elif isinstance(expression, hassil.Permutation):
            node = self._permutation(items)
        else:
            node = self._sequence(items)
        if size_of(node) > MAX_TEMPLATE_SIZE:
            raise EveflowError(f"written out, it has more than {MAX_TEMPLATE_SIZE:,} parts")
        return node

    def _named(
        self, name: str, scope: Scope, meaning: Meaning | None, build: Callable[[], Node]
    ) -> Node:
        """A rule or a list, compiled once in each scope."""
        key = name, meaning
        if key not in scope.compiled:
            outer, self._supplied = self._supplied, set()
            scope.compiled[key] = None
            try:
                scope.compiled[key] = build(), frozenset(self._supplied)
            except BaseException:
                del scope.compiled[key]
                raise
            finally:
                self._supplied = outer
        if (compiled := scope.compiled[key]) is None:
            raise EveflowError(f"{name:.80} refers to itself")
        self._supplied |= compiled[1]
        return compiled[0]

    def _rule(self, name: str, scope: Scope, meaning: Meaning | None) -> Node:
        if name not in scope.rules:
            raise EveflowError(f"there is no rule <{name:.80}>")
        return self._node(_parsed(scope.rules[name]), scope, meaning)

    def _list(self, reference: ListReference, scope: Scope) -> Node:
        name = reference.list_name
        definition = scope.lists.get(name, {})
        if inline := reference.get_inline_range():
            bounds = dict(zip(("from", "to", "step"), inline, strict=True))
            return self._range({**bounds, "fractions": None, "digits": True, "words": True})
        if "range" in definition:
            return self._range(definition["range"])
        if definition.get("wildcard"):
            return WILDCARD
        if "values" not in definition and name not in HOME_LISTS:
            raise EveflowError(f"there is no list {{{name:.80}}}")
        if name in HOME_LISTS:  # a name that is listed with no domain has one all the same
            self._supplied.update(scope.required if name == "name" else ())
        options = []
        for context, plain, templates in self._by_context(name, definition.get("values", ())):
            if scope.allows(context):
                self._supplied.update(context)
                nodes = (self._node(_parsed(text), scope, of) for text, of in templates)
                options += [plain, *nodes]
        return self.choice(options)

    def _by_context(
        self, name: str, values: Iterable[Content]
    ) -> list[tuple[Content, Node, list[tuple[str, Meaning]]]]:
        """For each context among a list's values: the plain ones as a node, and the templates."""
        if (key := id(values)) not in self._shared:
            groups: dict[str, list[Content]] = {}
            for value in values:
                groups.setdefault(repr(value.get("context", {})), []).append(value)
            # The values are kept, so that their id stays theirs.
            self._shared[key] = values, [self._group(name, group) for group in groups.values()]
        grouped: list[tuple[Content, Node, list[tuple[str, Meaning]]]] = self._shared[key][1]
        return grouped

    def _group(
        self, name: str, values: list[Content]
    ) -> tuple[Content, Node, list[tuple[str, Meaning]]]:
        context = values[0].get("context", {})
        plain, templates = [], []
        for value in values:
            text, out = value["in"].strip(), value.get("out")
            meaning = _meaning(text if out is None else str(out), [out, *context.values()])
            if is_template(text, name):
                templates.append((text, meaning))
            else:
                entry = Entry(text, meaning)
                self.value_words.update(fold(text).split())
                plain += [(letters, entry) for letters in ways_to_write(text, self._language)]
        return context, Values(WordTable(plain)) if plain else NOTHING, templates

    def _range(self, definition: Content) -> Node:
        if (key := tuple(sorted(definition.items()))) not in self._shared:
            accepted = definition["digits"], definition["words"]
            entries = (
                (letters_of(heard), Entry(written, Meaning(f"{number:g}")))
                for number in numbers_in(definition)
                for heard, written in ways_to_say(number, self._language, *accepted)
            )
            self._shared[key] = Values(WordTable(entry for entry in entries if entry[0]))
        node: Node = self._shared[key]
        return node

    def _words(self, text: str, meaning: Meaning | None) -> Iterator[Node]:
        """A number such as "twenty five" stays one word, since it may be heard as "25"."""
        for index, run in enumerate(counting_words(self._language)[1].split(text)):
            for part in [run] if index % 2 else filter(None, re.split(r"(\s+)", run)):
                if (key := (part, meaning)) not in self._shared:
                    spellings = tuple(ways_to_write(part, self._language))
                    self._shared[key] = (
                        Word(spellings, Entry(part, meaning)) if spellings else Gap(part)
                    )
                yield self._shared[key]

    def _sequence(self, items: list[Node]) -> Node:
        node: Node = EMPTY
        for item in reversed(items):
            node = self._pair(item, node)
        return node

    def _pair(self, first: Node, second: Node) -> Node:
        if first is NOTHING or second is NOTHING:
            return NOTHING
        if first is EMPTY or second is EMPTY:
            return first if second is EMPTY else second
        return self._one(Pair, first, second, size_of(first) + size_of(second))

    def _permutation(self, items: list[Node]) -> Node:
        if len(items) > MAX_PERMUTED:
            raise EveflowError(f"it has more than {MAX_PERMUTED} parts in any order")

        @cache
        def any_order(left: frozenset[int]) -> Node:
            orders = (self._pair(items[i], any_order(left - {i})) for i in sorted(left))
            size = sum(size_of(items[i]) for i in left) << len(left) >> 1
            return self.choice(orders, size) if left else EMPTY

        return any_order(frozenset(range(len(items))))

    def _one(self, kind: Callable[..., Node], *fields: Hashable) -> Node:
        """The one node with these fields."""
        if (node := self._shared.get(key := (kind, *fields))) is None:
            node = self._shared[key] = kind(*fields)
        return node


# About one language's templates, which every change to the home needs again.
@lru_cache(maxsize=2048)
def _parsed(template: str) -> Expression:
    try:
        return hassil.parse_sentence(template).expression
    except Exception as error:  # hassil's parser raises several kinds, and asserts
        raise EveflowError("its brackets or signs don't make a template") from error


def _with_texts_joined(parts: Iterable[Expression]) -> Iterator[Expression]:
    for is_text, run in groupby(parts, lambda part: isinstance(part, hassil.TextChunk)):
        if is_text:
            yield hassil.TextChunk("".join(cast(hassil.TextChunk, part).text for part in run))
        else:
            yield from run


def _meaning(text: str, values: Iterable[object]) -> Meaning:
    return Meaning(text, any(value in _GUARDED for value in values))
