"""The words of the best path, and the text with names written over some of them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from ..parakeet.best_path import Step
from ..parakeet.vocabulary import Vocabulary
from ..text import fold, spoken_forms

# "l'" and "'s" are words of their own, so that a name is found after and before them.
_WORD = re.compile(
    r"""\b(?:[cdjlmnst]|qu|un|(?:da|de|ne|su|a)ll)'(?=\w{2})
      | \w+(?:(?:-(?!(?:on|off)\b)|\.|(?<=\d),(?=\d)|'(?!s\b))\w+)*
      | (?<=\w)'s\b""",
    re.VERBOSE | re.IGNORECASE,
)


@dataclass(frozen=True)
class Word:
    text: str
    #: Folded, with numbers in words.
    said: str
    characters: range
    steps: range


@dataclass(frozen=True)
class Span:
    """Consecutive words, by their indices."""

    words: range
    said: str

    def overlaps(self, other: "Span") -> bool:
        return self.words.start < other.words.stop and other.words.start < self.words.stop

    def surrounds(self, other: "Span") -> bool:
        return set(self.words) > set(other.words)


class Transcript:
    def __init__(self, steps: Sequence[Step], vocabulary: Vocabulary, language: str) -> None:
        self.steps = steps
        texts = [vocabulary.texts[step.token] for step in steps]
        raw = "".join(texts)
        owners = [index for index, text in enumerate(texts) for _ in text]
        stray_spaces = {space.start() for space in re.finditer(r"^ | (?!\w)", raw)}
        kept = [index for index in range(len(raw)) if index not in stray_spaces]
        self.text = "".join(raw[index] for index in kept)
        self.words = []
        for match in _WORD.finditer(self.text):
            start, end = match.span()
            spaced = start > 0 and self.text[start - 1] == " "
            first = owners[kept[start - spaced]] if start else 0
            self.words.append(
                Word(
                    match[0],
                    _said(match[0], language),
                    range(start, end),
                    range(first, owners[kept[end - 1]] + 1),
                )
            )

    def span(self, start: int, stop: int) -> Span:
        said = " ".join(word.said for word in self.words[start:stop])
        return Span(range(start, stop), said.replace(" '", "'").replace("' ", "'"))

    def spans(self, most_words: int) -> Iterator[Span]:
        for start, word in enumerate(self.words):
            if not word.text.startswith("'"):
                for stop in range(start + 1, min(start + most_words, len(self.words)) + 1):
                    yield self.span(start, stop)

    def written(self, span: Span) -> str:
        first, last = self.words[span.words[0]], self.words[span.words[-1]]
        return self.text[first.characters.start : last.characters.stop]

    def steps_of(self, span: Span) -> range:
        return range(self.words[span.words[0]].steps.start, self.words[span.words[-1]].steps.stop)

    def doubt(self, span: Span) -> float:
        return sum(self.steps[index].doubt for index in self.steps_of(span))

    def written_with(self, names: Iterable[tuple[Span, str]]) -> str:
        text = self.text
        for span, name in sorted(names, key=lambda named: -named[0].words.start):
            start = self.words[span.words[0]].characters.start
            end = self.words[span.words[-1]].characters.stop
            if name[-1] in ".!?":
                end += text[end : end + 1] == name[-1]
            # The model sometimes writes "lamp-off".
            text = text[:start] + name + re.sub("^-(?=\\w)", " ", text[end:])
        return text


def _said(word: str, language: str) -> str:
    if word.replace("'", "").isalpha():
        return fold(word)
    forms = spoken_forms(word, language)
    return fold(forms[0] if forms else word)
