"""How well a clip's phonemes match a phrase's, summed over its pronunciations and alignments."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import numpy.typing as npt

from ..engine import Signs
from .pronouncer import PHONEMES

Chances = npt.NDArray[np.float64]

# Phonemes that noise and accents blur into each other.
_CLASSES = ("_", "aA@oUu", "eIiy", "pbtdkg", "fvTDh", "szSZCJ", "mnN", "lrw")
_SAME_CLASS = np.array(
    [[any({a, b} <= set(alike) for alike in _CLASSES) for a in PHONEMES] for b in PHONEMES], float
)
# In the forgiving match, no slot costs more than 4 nats.
_FORGIVEN = np.exp(-4)
# What is said within so many slots, of 40 ms each, runs on from the phrase.
_ADJOINING = 4
# Past this a phrase is plainly absent, however absent.
_MOST_COST = 60.0


@dataclass(frozen=True, eq=False)
class Pronunciations:
    """A phrase's pronunciations, end to end: each phoneme is followed by a blank."""

    states: npt.NDArray[np.intp]
    #: At each pronunciation's first state, its share. Elsewhere 0.
    entries: Chances
    is_last: npt.NDArray[np.bool_]
    #: How many phonemes the likeliest has.
    count: int

    @classmethod
    def of(cls, shares: Mapping[str, float]) -> "Pronunciations":
        ways = [(way or PHONEMES[0], share) for way, share in shares.items()]
        lengths = np.array([2 * len(way) for way, _ in ways])
        states = np.array(
            [state for way, _ in ways for p in way for state in (PHONEMES.index(p), 0)]
        )
        entries, is_last = np.zeros(len(states)), np.zeros(len(states), bool)
        entries[lengths.cumsum() - lengths] = [share for _, share in ways]
        is_last[lengths.cumsum() - 2] = True
        return cls(states, entries, is_last, len(ways[0][0]))


def match(slots: Chances, phrases: Sequence[Pronunciations]) -> list[Signs]:
    """`slots` has a row of probabilities for every 40 ms. A phrase may lie anywhere in them.

    Costs are in nats, beyond those of the clip's likeliest phonemes.
    """
    best = slots.max(axis=1, keepdims=True)
    plain, broad = slots / best, slots @ _SAME_CLASS
    broad /= broad.max(axis=1, keepdims=True)
    anywhere, blanks = np.ones(len(slots)), plain[:, 0]
    alone_before, apart_before = _silence_before(blanks)
    alone_after, apart_after = (silence[::-1] for silence in _silence_before(blanks[::-1]))
    endings = _endings(
        np.stack([plain, plain, plain, np.maximum(plain, _FORGIVEN), broad], axis=1),
        np.stack([anywhere, alone_before, apart_before, anywhere, anywhere], axis=1),
        phrases,
    )
    cost, alone, apart, forgiving, broadly = _cost(endings.sum(axis=0))
    doubt = -float(np.log(best).sum())
    heard = float((1 - slots[:, 0]).sum())
    signs = {
        "cost": cost,
        "log_cost": np.log1p(cost),
        "cost_per_phoneme": cost / [phrase.count for phrase in phrases],
        "forgiving_cost": forgiving,
        "whole_cost": _cost(alone_after @ endings[:, 1] * best.prod()),
        "broad_cost": broadly,
        "sounds_before": _extra(alone, cost),
        "joined_before": _extra(apart, cost),
        "sounds_after": _extra(_cost(alone_after @ endings[:, 0]), cost),
        "joined_after": _extra(_cost(apart_after @ endings[:, 0]), cost),
        "length": np.log([phrase.count for phrase in phrases]),
    }
    shared = {"doubt": doubt / (heard + 1), "heard": float(np.log1p(heard))}
    rows = zip(*(values.tolist() for values in signs.values()), strict=True)
    return [dict(zip(signs, row, strict=True)) | shared for row in rows]


def _silence_before(blanks: Chances) -> tuple[Chances, Chances]:
    """For each slot, that nothing was said before it at all, and that nothing was just before."""
    summed = np.concatenate([np.zeros(_ADJOINING + 1), np.log(blanks[:-1] + 1e-30).cumsum()])
    return np.exp(summed[_ADJOINING:]), np.exp(summed[_ADJOINING:] - summed[:-_ADJOINING])


def _endings(tables: Chances, starts: Chances, phrases: Sequence[Pronunciations]) -> Chances:
    """CTC's forward pass. By slot, table and phrase, the chance that the phrase ends there."""
    states = np.concatenate([phrase.states for phrase in phrases])
    entries = np.concatenate([phrase.entries for phrase in phrases])
    lasts = np.flatnonzero(np.concatenate([phrase.is_last for phrase in phrases]))
    follows = (entries == 0)[1:]
    skips = ((entries == 0) & (states > 0))[2:]
    reached, endings = np.zeros((tables.shape[1], len(states))), []
    for table, start in zip(tables, starts, strict=True):
        onward = reached + start[:, None] * entries
        onward[:, 1:] += reached[:, :-1] * follows
        onward[:, 2:] += reached[:, :-2] * skips
        reached = onward * table[:, states]
        endings.append(reached[:, lasts])
    counts = np.array([phrase.is_last.sum() for phrase in phrases])
    summed: Chances = np.add.reduceat(np.array(endings), counts.cumsum() - counts, axis=2)
    return summed


def _cost(chances: Chances) -> Chances:
    costs: Chances = np.clip(-np.log(chances + 1e-300), 0, _MOST_COST)
    return costs


def _extra(stricter: Chances, cost: Chances) -> Chances:
    extra: Chances = np.log1p(np.maximum(stricter - cost, 0))
    return extra
