"""Finds the listed names in an utterance."""

from collections.abc import Sequence
from dataclasses import dataclass

from .guards import keeps_meaning
from .hotword_set import Name, NameIndex
from .languages import Language
from .transcript import Span, Transcript
from .vocabulary import spelling


@dataclass(frozen=True)
class Match:
    span: Span
    name: Name


def spelled_names(
    transcript: Transcript, indexes: Sequence[NameIndex], language: Language
) -> list[Match]:
    matches = []
    for span in transcript.spans(max(index.most_words for index in indexes) + 2):
        letters = spelling(span.said)
        for index in indexes:
            if name := index.by_spelling.get(letters):
                form = next((f for f in name.forms if spelling(f) == letters), name.forms[0])
                if keeps_meaning(transcript, span, form, language):
                    matches.append(Match(span, name))
                break
    matches.sort(key=lambda match: -len(match.span.words))
    kept: list[Match] = []
    for match in matches:
        if not any(set(match.span.words) & set(other.span.words) for other in kept):
            kept.append(match)
    return kept
