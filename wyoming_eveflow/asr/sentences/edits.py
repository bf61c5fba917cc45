"""Where a sentence differs from the free text, and the signs of whether each edit is right."""

import math
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import repeat
from statistics import fmean
from typing import NamedTuple

from rapidfuzz.distance import Indel, LCSseq

from ...parakeet.vocabulary import spelling
from ...pronunciation import consonants_of, traits_of
from ..lexicon import UNKNOWN, lexicon
from ..rescoring import MOST_SPELLING_COST, Replacement, Rescorer
from ..transcript import Span, Transcript, words_as_said
from .automaton import Automaton
from .letters import counting_words
from .sentence_search import Candidate

_SMALL_HOME = 100  # names
# The model is 90% sure, of a word that is said once in 100,000.
CLEAR_COST, _EVERYDAY_ZIPF = -math.log(0.9), 4.0
# A vowel has two, and a consonant three.
_TRAITS_OF_A_SOUND = 2.5


class Edit(NamedTuple):
    """Heard words that a sentence drops or replaces, or words that it adds."""

    heard: tuple[str, ...]
    written: tuple[str, ...]
    #: The same with a neighbouring word where a side is empty, so that it can be scored.
    replacement: Replacement
    #: The cost of the heard word that the model is surest of.
    least_cost: float
    at_start: bool
    at_end: bool


class Signs(NamedTuple):
    """What is measured of one edit. None of it depends on the language's particular words."""

    #: What the written words cost in place of the heard ones, as spelled and by their sound.
    spelling_cost: float
    sound_cost: float
    sound_cost_per_trait: float
    #: What the heard words cost. The less, the more clearly they were said.
    heard_cost: float
    surest_heard_word: float
    traits_dropped: float
    traits_added: float
    likeness: float
    same_consonants: float
    only_drops: float
    only_adds: float
    words_dropped: float
    at_start: float
    at_end: float
    #: On the Zipf scale. The model writes common words readily, whatever it hears.
    rarest_heard: float
    rarest_written: float
    heard_no_word: float
    #: Whether the heard words are a hotword.
    heard_name: float
    written_skip_word: float
    heard_number: float
    written_number: float
    #: Whether the written words are a slot's value, such as a name.
    writes_value: float
    #: The log of the number of names, for a value. Each makes a chance likeness likelier.
    list_size: float
    # Of the whole sentence:
    added_cost: float
    unchanged_letters: float
    unchanged_share: float
    cost_per_piece: float
    has_wildcard: float

    @property
    def names_something_else(self) -> bool:
        """Whether a value would replace clear, everyday words that differ by more than a sound."""
        return (
            bool(self.writes_value)
            and self.heard_cost < math.log(CLEAR_COST + 0.1)
            and self.rarest_heard >= _EVERYDAY_ZIPF
            and min(self.traits_dropped, self.traits_added) > math.sqrt(_TRAITS_OF_A_SOUND)
        )


class Editor:
    """Compares sentences with one utterance's free text, in which `names` replace some words."""

    def __init__(
        self,
        transcript: Transcript,
        names: Sequence[tuple[Span, str]],
        automaton: Automaton,
        list_size: int,
        rescorer: Rescorer,
        language: str,
    ) -> None:
        skipped = (entry.written for of in automaton.skip_words.entries.values() for entry in of)
        self._skip_words = set(words_as_said(" ".join(skipped), language))
        self._named = {word for _, name in names for word in words_as_said(name, language)}
        self._list_size = list_size
        self._transcript = transcript
        self._rescorer = rescorer
        self._language = language
        named = {span.words.start: (span, name) for span, name in names}
        #: Each heard word, with the transcript's words that it is part of.
        self._heard: list[tuple[str, range]] = []
        index = 0
        while index < len(transcript.words):
            span, text = named.get(index) or (transcript.span(index, index + 1), None)
            said = words_as_said(text, language) if text else span.said.split()
            self._heard += [(word, span.words) for word in said]
            index = span.words.stop

    def edits(self, text: str) -> list[Edit]:
        heard, written = [word for word, _ in self._heard], words_as_said(text, self._language)
        blocks = SequenceMatcher(None, heard, written, autojunk=False).get_opcodes()
        return [
            self._edit(range(start, stop), written[first:last])
            for _, start, stop, first, last in blocks
            if spelling("".join(heard[start:stop])) != spelling("".join(written[first:last]))
        ]

    def is_admissible(self, text: str) -> bool:
        """Whether it neither ends with words that nobody said, nor swaps one number for another.

        The model readily finishes a sentence for a speaker who hasn't, and hardly tells "fifty"
        from "fifteen".
        """
        return not any(
            (edit.at_end and not (edit.heard or edit.at_start))
            or (self._has_number(edit.heard) and self._has_number(edit.written))
            for edit in self.edits(text)
        )

    def _has_number(self, words: Sequence[str]) -> bool:
        return not counting_words(self._language)[0].keys().isdisjoint(words)

    def signs(self, candidates: Sequence[Candidate]) -> list[list[Signs]]:
        """For each edit of each candidate."""
        edits = [self.edits(candidate.text) for candidate in candidates]
        scored = list(dict.fromkeys(edit.replacement for own in edits for edit in own))
        spelled = self._rescorer.spelling_costs(scored, repeat(MOST_SPELLING_COST))
        costs = dict(
            zip(scored, zip(spelled, self._rescorer.sound_costs(scored), strict=True), strict=True)
        )
        return [
            [
                Signs(
                    *self._of_edit(edit, candidate, *costs[edit.replacement]),
                    *self._of_sentence(candidate, own),
                )
                for edit in own
            ]
            for candidate, own in zip(candidates, edits, strict=True)
        ]

    def _edit(self, place: range, written: list[str]) -> Edit:
        start, stop = place.start, place.stop
        if self._heard and not (place and written):
            start, stop = (
                (start, stop + 1) if stop < len(self._heard) else (max(start - 1, 0), stop)
            )
        parts = [words for _, words in self._heard]
        # A span holds whole words of the transcript, and "25" is two heard words.
        first, last = (parts[start].start, parts[stop - 1].stop) if parts else (0, 0)
        before = [word for word, of in self._heard[: place.start] if of.start >= first]
        after = [word for word, of in self._heard[place.stop :] if of.stop <= last]
        form = " ".join([*before, *written, *after])
        return Edit(
            tuple(word for word, _ in self._heard[place.start : place.stop]),
            tuple(written),
            Replacement(self._transcript.span(first, last), form, (spelling(form),)),
            min(map(self._cost, parts[place.start : place.stop]), default=1),
            place.start == 0,
            place.stop == len(self._heard),
        )

    def _cost(self, words: range) -> float:
        return self._transcript.cost(self._transcript.span(words.start, words.stop))

    def _of_edit(
        self, edit: Edit, candidate: Candidate, spelling_cost: float, sound_cost: float
    ) -> tuple[float, ...]:
        language, zipf = self._language, lexicon(self._language).zipf
        texts = [" ".join(edit.heard), " ".join(edit.written)]
        heard, written, whole = traits_of([*texts, edit.replacement.form], language)
        shared = LCSseq.similarity(heard, written)
        heard_consonants, written_consonants = consonants_of(texts, language)
        values = {
            word for part in candidate.sentence.values for word in words_as_said(part, language)
        }
        return (
            math.sqrt(spelling_cost + 1),
            math.sqrt(max(sound_cost, 0) + 1),
            sound_cost / (len(whole) + 4),
            math.log(self._transcript.cost(edit.replacement.span) + 0.1),
            math.log(edit.least_cost + 0.02),
            math.sqrt(len(heard) - shared),
            math.sqrt(len(written) - shared),
            Indel.normalized_similarity(heard, written),
            heard_consonants == written_consonants,
            not edit.written,
            not edit.heard,
            min(max(len(edit.heard) - len(edit.written), 0), 2),
            edit.at_start,
            edit.at_end,
            min(map(zipf, edit.heard), default=UNKNOWN),
            min(map(zipf, edit.written), default=UNKNOWN),
            any(zipf(word) == UNKNOWN for word in edit.heard),
            not self._named.isdisjoint(edit.heard),
            bool(edit.written) and self._skip_words.issuperset(edit.written),
            self._has_number(edit.heard),
            self._has_number(edit.written),
            writes_value := not values.isdisjoint(edit.written),
            writes_value * math.log(max(self._list_size / _SMALL_HOME, 1)),
        )

    def _of_sentence(self, own: Candidate, edits: Sequence[Edit]) -> tuple[float, ...]:
        letters = sum(len(word) for word, _ in self._heard)
        unchanged = letters - sum(len(word) for edit in edits for word in edit.heard)
        costs = [step.cost for step in self._transcript.steps]
        return (
            math.sqrt(max(own.cost - sum(costs), 0) + 1),
            math.log(1 + unchanged),
            unchanged / max(letters, 1),
            math.log(0.02 + (fmean(costs) if costs else 1)),
            own.sentence.has_wildcard,
        )
