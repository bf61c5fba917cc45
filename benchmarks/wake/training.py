"""Fits one stage of the wake decision: a small network that can't get a sign's direction wrong.

A better score from a model never counts against a phrase, whatever the examples happen to show.
That is what lets a fit on few speakers hold for others.
"""

import zlib

import numpy as np

_FOLDS, _HIDDEN, _STEPS, _RATE = 4, 6, 500, 0.03
_DECAY = 3.0
# Some recordings don't hold what their label says, and some near sounds are the same sounds.
_WRONG_LABELS = 0.01
_BATCH = 4000

# By the last part of a sign's name. The others may count either way.
_FOR = (
    "above_just_before", "above_second_before", "above_room", "above_now", "paused", "likeness",
    "same_sounds", "speech",
)  # fmt: skip
_AGAINST = (
    "cost", "log_cost", "mean_cost", "first_word_cost", "unexplained_share",
    "wrong_sounds", "worst_word", "added_sounds", "lost_share", "sounds_before", "sounds_after",
    "pieces_before", "cost_per_phoneme", "forgiving_cost", "broad_cost", "joined_before",
    "joined_after", "whole_cost",
)  # fmt: skip


def fit(signs, rows, sayings, weights, groups):
    """The stage as `decision.json` holds it, and each row's score from a fit that didn't see it.

    Rows with one number in `sayings` are the candidates for one saying of a phrase, of which
    the best must score well. Those with -1 must all score badly. A group stays in one fold.
    """
    mean, spread = rows.mean(axis=0), rows.std(axis=0) + 1e-6
    inputs = np.hstack([(rows - mean) / spread, np.ones((len(rows), 1))]).astype(np.float32)
    kinds = [name.rpartition(".")[2] for name in signs]
    directions = np.array([*((k in _FOR) - (k in _AGAINST) for k in kinds), 0])[:, None]
    folds = np.array([zlib.crc32(group.encode()) % _FOLDS for group in groups])
    networks, unseen = [], np.zeros(len(rows))
    for fold in range(_FOLDS):
        seen = folds != fold
        networks.append(_train(inputs[seen], sayings[seen], weights[seen], directions, fold))
        unseen[~seen] = _forward(inputs[~seen], *networks[-1])[0]
    # The folds' mean is itself such a network, with all their hidden units.
    linear = np.mean([hidden[:, :1] for hidden, _ in networks], axis=0)
    hidden = np.hstack([linear, *(hidden[:, 1:] for hidden, _ in networks)]).astype(float)
    output = np.concatenate([output for _, output in networks]).astype(float) / _FOLDS
    scaled = hidden[:-1] / spread[:, None]
    stage = {
        "signs": dict(zip(signs, scaled, strict=True)),
        "bias": hidden[-1] - mean @ scaled,
        "output": output,
    }
    return stage, unseen


def _forward(inputs, hidden, output):
    sums = inputs @ hidden
    units = np.tanh(sums[:, 1:])
    return sums[:, 0] + units @ output, units


def _train(inputs, sayings, weights, directions, seed):
    """Adam, with each weight put back on its own side of zero after every step."""
    random = np.random.default_rng(seed)
    hidden = random.normal(0, 0.15, (inputs.shape[1], _HIDDEN + 1)).astype(np.float32)
    hidden = np.where(directions, directions * np.abs(hidden), hidden).astype(np.float32)
    parameters = [hidden, np.ones(_HIDDEN, np.float32)]
    moments = [[np.zeros_like(p), np.zeros_like(p)] for p in parameters]
    said, others = np.flatnonzero(sayings >= 0), np.flatnonzero(sayings < 0)
    chances = np.ones(len(others))
    for step in range(_STEPS):
        if step % 10 == 0:  # most of the others are far from waking, so few of those are drawn
            wakes = _sigmoid(_forward(inputs[others], *parameters)[0]) * weights[others]
            chances = np.minimum(1, _BATCH * (wakes / wakes.sum() + 0.2 / len(others)))
        drawn = random.random(len(others)) < chances
        order = said[np.lexsort((-_forward(inputs[said], *parameters)[0], sayings[said]))]
        best = order[np.diff(sayings[order], prepend=-1) > 0]
        batch = inputs[np.concatenate([best, others[drawn]])]
        sides = np.concatenate([np.ones(len(best)), -np.ones(drawn.sum())])
        counts = np.concatenate([weights[best], weights[others[drawn]] / chances[drawn]])
        scores, units = _forward(batch, *parameters)
        right = _sigmoid(sides * scores)
        slopes = (-sides * counts * right * (1 - right) / (right + _WRONG_LABELS)).astype("f")
        inner = np.hstack([slopes[:, None], slopes[:, None] * parameters[1] * (1 - units**2)])
        gradients = [batch.T @ inner, units.T @ slopes + _DECAY * parameters[1]]
        gradients[0][:-1] += _DECAY * hidden[:-1] * np.array([1, *[4] * _HIDDEN])
        rate = _RATE * min(1, 2 * (1 - step / _STEPS))
        for parameter, gradient, (first, second) in zip(
            parameters, gradients, moments, strict=True
        ):
            first += 0.1 * (gradient - first)
            second += max(0.02, 1 / (step + 1)) * (gradient**2 - second)
            parameter -= rate * first / (np.sqrt(second) + 1e-8)
        hidden[hidden * directions < 0] = 0
        np.maximum(parameters[1], 0, out=parameters[1])
    return parameters


def _sigmoid(scores):
    return 1 / (1 + np.exp(-np.clip(scores, -30, 30)))
