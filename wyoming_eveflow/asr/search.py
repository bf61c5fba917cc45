"""Finds the listed names in an utterance."""

import math
from collections.abc import Sequence

import numpy as np

from .guards import keeps_meaning
from .hotword_set import Name, NameIndex
from .languages import Language
from .lattice import Lattice, Search
from .shortlist import Match, shortlist
from .transcript import Transcript
from .trie import Trie
from .vocabulary import Vocabulary, spelling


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
                    matches.append(Match(span, name, form))
                break
    matches.sort(key=lambda match: -len(match.span.words))
    kept: list[Match] = []
    for match in matches:
        if not any(set(match.span.words) & set(other.span.words) for other in kept):
            kept.append(match)
    return kept


def rival_search(
    transcript: Transcript, match: Match, vocabulary: Vocabulary, frame_count: int, limit: float
) -> Search:
    """Spell the name in place of its span, and join the best path again at the next word."""
    steps, replaced = transcript.steps, transcript.steps_of(match.span)
    first, last = steps[replaced.start], steps[replaced.stop - 1]
    following = transcript.words[match.span.words.stop :]
    followers, stop = vocabulary.punctuation, frame_count
    if following:
        step = steps[max(following[0].steps.start, replaced.stop - 1)]
        alike = vocabulary.by_spelling.get(vocabulary.spellings[step.token], [step.token])
        followers, stop = np.union1d(followers, alike), min(step.frame + 3, frame_count)
    return Search(
        Trie(match.name.spellings, vocabulary),
        first.prediction,
        start=range(first.since, first.since + 1),
        end=range(last.frame, stop),
        followers=followers,
        may_run_out=not following,
        limit=limit,
        width=3,
    )


def heard_names(
    transcript: Transcript,
    indexes: Sequence[NameIndex],
    language: Language,
    lattice: Lattice,
    vocabulary: Vocabulary,
    frame_count: int,
    strength: float,
) -> list[Match]:
    spelled = spelled_names(transcript, indexes, language)
    matches = shortlist(transcript, indexes, language, spelled)[: 2 + len(transcript.words) // 3]
    rivals = lattice.spell(
        [rival_search(transcript, m, vocabulary, frame_count, 35) for m in matches]
    )
    scored = []
    for match, rival in zip(matches, rivals, strict=True):
        doubt = sum(transcript.steps[i].doubt for i in transcript.steps_of(match.span))
        score = 9.7 * match.likeness + 1.1 * math.log(doubt + 0.1) - 6.8
        score += 2 * math.log(strength * match.name.weight) - 0.16 * (rival.cost if rival else 35)
        if score > 0:
            scored.append((score, match))
    kept: list[Match] = []
    for match in [m for _, m in sorted(scored, key=lambda pair: -pair[0])] + spelled:
        if not any(match.span.overlaps(other.span) for other in kept):
            kept.append(match)
    return kept
