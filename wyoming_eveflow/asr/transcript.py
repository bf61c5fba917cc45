"""The words of the best path, and the text with names written over some of them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from ..parakeet.best_path import Step
from ..parakeet.vocabulary import Vocabulary, spelling
from ..text import fold, spoken_forms
from .sentences.letters import counting_words

# "l'" and "'s" are words of their own, so that a name is found after and before them.
_WORD = re.compile(
    r"""\b(?:[cdjlmnst]|qu|un|(?:da|de|ne|su|a)ll)'(?=\w{2})
      | \w+(?:(?:-(?!(?:on|off)\b)|\.|(?<=\d),(?=\d)|'(?!s\b))\w+)*
      | (?<=\w)'s\b""",
    re.VERBOSE | re.IGNORECASE,
)
# Not the space before a sign or an opening mark, as in "to -18", "to $5" or "y ¿qué".
_STRAY_SPACE = r"^ +| (?= |$|[?!:;%]|[.,](?![0-9]))"
_CLAUSE_MARKS = frozenset(",.?!:;")
# 0.64 s from one piece to the next, which is longer than any one piece is said.
_PAUSE_FRAMES = 8


@dataclass(frozen=True)
class Word:
    """A word of a transcript, with its place in the text and in the path."""

    text: str
    #: Folded, with numbers in words.
    said: str
    is_number: bool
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
    """The best path as text, and as words."""

    def __init__(self, steps: Sequence[Step], vocabulary: Vocabulary, language: str) -> None:
        self.steps = steps
        texts = [vocabulary.texts[step.token] for step in steps]
        raw = "".join(texts)
        owners = [index for index, text in enumerate(texts) for _ in text]
        stray_spaces = {space.start() for space in re.finditer(_STRAY_SPACE, raw)}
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
                    said := _said(match[0], language),
                    spelling(said) in counting_words(language)[0],
                    range(start, end),
                    range(first, owners[kept[end - 1]] + 1),
                )
            )

    def span(self, start: int, stop: int) -> Span:
        said = " ".join(word.said for word in self.words[start:stop])
        return Span(range(start, stop), said.replace(" '", "'").replace("' ", "'"))

    def spans(self, most_words: int) -> Iterator[Span]:
        """All that could be a name."""
        for start in range(len(self.words)):
            yield from self.spans_from(start, most_words)

    def spans_from(self, start: int, most_words: int) -> Iterator[Span]:
        if not self.words[start].text.startswith("'"):
            stops = range(start + 1, min(start + most_words, len(self.words)) + 1)
            spans = (self.span(start, stop) for stop in stops)
            yield from (span for span in spans if not self.straddles_pause(span))

    def written(self, span: Span) -> str:
        first, last = self.words[span.words[0]], self.words[span.words[-1]]
        return self.text[first.characters.start : last.characters.stop]

    def steps_of(self, span: Span) -> range:
        if not span.words:
            return range(0)
        return range(self.words[span.words[0]].steps.start, self.words[span.words[-1]].steps.stop)

    def cost(self, span: Span) -> float:
        """Minus the log-probability of the span's pieces."""
        return sum(self.steps[index].cost for index in self.steps_of(span))

    def tokens_of(self, span: Span) -> tuple[int, ...]:
        return tuple(self.steps[index].token for index in self.steps_of(span))

    def straddles_pause(self, span: Span) -> bool:
        """Whether the span's last words go with what follows it, as in "the lamp, one moment".

        The model also puts commas inside names, so one counts only with a silence or a number.
        """
        if span.words.stop == len(self.words) or self._is_punctuated(span.words.stop):
            return False
        return any(
            self._is_after_silence(index)
            or (self._is_punctuated(index) and self.words[index].is_number)
            for index in span.words[1:]
        )

    def _is_punctuated(self, index: int) -> bool:
        before = self.text[
            self.words[index - 1].characters.stop : self.words[index].characters.start
        ]
        return not _CLAUSE_MARKS.isdisjoint(before)

    def _is_after_silence(self, index: int) -> bool:
        earlier, later = self.words[index - 1].steps[-1], self.words[index].steps[0]
        return self.steps[later].frame - self.steps[earlier].frame >= _PAUSE_FRAMES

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


def words_as_said(text: str, language: str) -> list[str]:
    """A text's words as a transcript's are said: folded, and with numbers spelled out."""
    return " ".join(_said(word, language) for word in _WORD.findall(text)).split()


def _said(word: str, language: str) -> str:
    if word.replace("'", "").isalpha():
        return fold(word)
    forms = spoken_forms(word, language)
    return fold(forms[0] if forms else word)
