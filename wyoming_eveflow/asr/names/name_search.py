"""Rescores words of the best path against the names that sound like them.

The best path stays unless a whole name beats it, so speech with no name in it is left alone, and
a name is never made out of silence.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from ...pronunciation import traits_of
from ..rescoring import MOST_SPELLING_COST, Replacement, Rescorer
from ..transcript import Transcript
from .command_words import CommandWords
from .hotword_set import NameIndex
from .matches import Match, spelled_names, without_overlaps
from .name_scoring import WEIGHTS, Evidence, written_evidence
from .shortlist import shortlist

#: How sure the search must be of a name to write it: a false one is four times as bad as a miss.
CERTAINTY = 0.8
# Doubling a name's weight, or the strength, multiplies its odds by 2 to this power.
_WEIGHT_POWER = 3
# A rival with lower log-odds can't win, and barely counts against another.
_HOPELESS = -0.5
# A long name's sound must fit as well as one of this many traits, or about ten letters.
_MOST_TRAITS = 24
# The rest only save time, by leaving unscored the rivals that the scores would rule out.
_LEAST_LOSS = 4.5
_LOSS_PER_UNLIKENESS = 16
# A rival with this much less promise than another for its words isn't scored.
_OUTCLASSED = 3.0
_RIVALS = 4
_WORDS_PER_FURTHER_RIVAL = 6


@dataclass(eq=False)
class Rival:
    """A name that may have been said in place of some words."""

    match: Match
    evidence: Evidence
    #: Log-odds from the name's weight and the strength.
    favour: float

    @property
    def log_odds(self) -> float:
        return self.evidence.log_odds + self.favour

    @property
    def replacement(self) -> Replacement:
        return Replacement(self.match.span, self.match.form, self.match.name.spellings)

    @property
    def promise(self) -> float:
        """A guess at the final log-odds. The audio's costs rise steeply as likeness falls."""
        return self.log_odds - _LEAST_LOSS - _LOSS_PER_UNLIKENESS * (1 - self.match.likeness)

    @property
    def affordable_cost(self) -> float:
        """The most that the name can earn: past this, its spelling is hopeless."""
        root = max(self.log_odds - _HOPELESS, 0) / -WEIGHTS.spelling_cost
        return min(root**2 - 1, MOST_SPELLING_COST)


class NameSearch:
    """The names in one transcript."""

    def __init__(
        self,
        transcript: Transcript,
        indexes: Sequence[NameIndex],
        language: CommandWords,
        rescorer: Rescorer,
    ) -> None:
        self._transcript = transcript
        self._indexes = indexes
        self._language = language
        self._rescorer = rescorer
        self._vocabulary = rescorer.vocabulary
        self.spelled = spelled_names(transcript, indexes, language)

    def names(self, strength: float) -> list[Match]:
        """Each step only lowers a rival's odds, so the dear ones are spared on the hopeless."""
        rivals = self.rivals(strength)
        rivals = [r for r in rivals if _has_a_chance(r, rivals)][: most_rivals(self._transcript)]
        self.score_spellings(rivals, [rival.affordable_cost for rival in rivals])
        rivals = [rival for rival in rivals if rival.log_odds > _HOPELESS]
        self._assume_sounds_as_heard(rivals)
        sure = _winners(rivals)
        self.score_sounds(
            [r for r in rivals if not any(r.match.span.overlaps(m.span) for m in sure)]
        )
        return without_overlaps([*_winners(rivals), *self.spelled])

    def rivals(self, strength: float) -> list[Rival]:
        """Likeliest first, going by the text alone."""
        transcript, language = self._transcript, self._language
        list_size = sum(len(index.names) for index in self._indexes)
        rivals = [
            Rival(
                match,
                written_evidence(
                    match, transcript, self.spelled, list_size, self._vocabulary, language
                ),
                _WEIGHT_POWER * (math.log(strength) + math.log(match.name.weight)),
            )
            for match in shortlist(transcript, self._indexes, language, self.spelled)
        ]
        return sorted(rivals, key=lambda rival: -rival.promise)

    def score_spellings(self, rivals: Sequence[Rival], limits: Sequence[float]) -> None:
        costs = self._rescorer.spelling_costs([rival.replacement for rival in rivals], limits)
        for rival, cost in zip(rivals, costs, strict=True):
            rival.evidence = rival.evidence._replace(spelling_cost=math.sqrt(cost + 1))

    def score_sounds(self, rivals: Sequence[Rival]) -> None:
        costs = self._rescorer.sound_costs([rival.replacement for rival in rivals])
        for rival, cost in zip(rivals, costs, strict=True):
            self._set_sound_cost(rival, cost)

    def _assume_sounds_as_heard(self, rivals: Sequence[Rival]) -> None:
        for rival in rivals:
            self._set_sound_cost(rival, self._rescorer.sound_cost_as_heard(rival.replacement))

    def _set_sound_cost(self, rival: Rival, cost: float) -> None:
        [traits] = traits_of([rival.match.form], self._language.code)
        per_trait = cost / (min(len(traits), _MOST_TRAITS) + 4)
        rival.evidence = rival.evidence._replace(sound_cost=per_trait)


def most_rivals(transcript: Transcript) -> int:
    return _RIVALS + len(transcript.words) // _WORDS_PER_FURTHER_RIVAL


def _has_a_chance(rival: Rival, rivals: Sequence[Rival]) -> bool:
    best = max(other.promise for other in rivals if other.match.span.overlaps(rival.match.span))
    return rival.promise > max(_HOPELESS, best - _OUTCLASSED)


def _winners(rivals: Sequence[Rival]) -> list[Match]:
    """Names compete for their words, so a sound halfway between two names gives neither."""
    odds = {rival: math.exp(min(rival.log_odds, 100)) for rival in rivals}
    winners = []
    for rival in sorted(rivals, key=lambda rival: -odds[rival]):
        contenders = [other for other in rivals if other.match.span.overlaps(rival.match.span)]
        same = sum(odds[other] for other in contenders if other.match.name is rival.match.name)
        if same >= CERTAINTY * (1 + sum(odds[other] for other in contenders)):
            winners.append(rival.match)
    return without_overlaps(winners)
