"""Names placed on words of a transcript."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile

from ...parakeet.vocabulary import spelling
from ..transcript import Span, Transcript
from .command_words import CommandWords
from .guards import keeps_meaning
from .hotword_set import Name, NameIndex


@dataclass(frozen=True)
class Match:
    """A name in place of a span."""

    span: Span
    name: Name
    #: The way of saying the name that is closest to the span.
    form: str
    #: From 0 to 1, by sound.
    likeness: float = 1.0


def spelled_names(
    transcript: Transcript, indexes: Sequence[NameIndex], language: CommandWords
) -> list[Match]:
    """Where whole words have a name's letters. Of two that overlap, the longer counts."""
    matches = []
    for span in _spans_that_start_names(transcript, indexes):
        letters = spelling(span.said)
        for index in indexes:
            if name := index.spelled(transcript.written(span), span.said):
                form = next((f for f in name.forms if spelling(f) == letters), span.said)
                if keeps_meaning(transcript, span, form, language):
                    matches.append(Match(span, name, form))
                break
    return without_overlaps(sorted(matches, key=lambda match: -len(match.span.words)))


def _spans_that_start_names(transcript: Transcript, indexes: Sequence[NameIndex]) -> Iterator[Span]:
    for start in range(len(transcript.words)):
        yield from takewhile(
            lambda span: any(index.trie.has_prefix(spelling(span.said)) for index in indexes),
            transcript.spans_from(start, len(transcript.words)),
        )


def without_overlaps(matches: Iterable[Match]) -> list[Match]:
    """Earlier matches win."""
    kept: list[Match] = []
    for match in matches:
        if not any(match.span.overlaps(other.span) for other in kept):
            kept.append(match)
    return kept
