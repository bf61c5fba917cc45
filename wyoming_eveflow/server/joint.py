"""Whether one piece of audio carries on exactly where another ends.

Sound is largely predictable from its last two milliseconds. So if the pieces belong together,
the samples on each side of the joint are likelier given the other side than on their own.
"""

import math

import numpy as np
import numpy.typing as npt
from numpy.lib.stride_tricks import sliding_window_view

from ..audio import Samples

Array = npt.NDArray[np.float64]

_JOINT_SAMPLES = 320
_ORDER = 32
_LEVEL_SAMPLES = 128
# Errors follow Student's t, since each pulse of the vocal folds is an outlier.
_DEGREES_OF_FREEDOM = 5
# Below this many nats the sound is nearly white noise, which any other would seem to continue.
_LEAST_PREDICTABILITY = 1.5
# How the three signs are weighed follows a logistic regression on true and false joints.
_USUAL_PREDICTABILITY = 2.0
_UNLIKENESS_WEIGHT = 0.88
_ROUNDING_NOISE = 2.0**-30 / 12  # of 16-bit samples


def continues(before: Samples, after: Samples) -> bool:
    """False too where the audio can't tell, as in silence."""
    left = before[-_JOINT_SAMPLES:].astype(np.float64)
    right = after[:_JOINT_SAMPLES].astype(np.float64)
    if min(len(left), len(right)) < _JOINT_SAMPLES:
        return False
    if not (np.ptp(left[-_LEVEL_SAMPLES:]) and np.ptp(right[:_LEVEL_SAMPLES])):
        return False
    shared = _whitener(left, right)
    predictability = np.log(shared[-1, -1] / shared.diagonal()).sum()
    if predictability < _LEAST_PREDICTABILITY:
        return False
    evidence = (_forwards(left, right, shared) + _forwards(right[::-1], left[::-1], shared)) / 2
    support = math.asinh(evidence / 2) + math.log(predictability / _USUAL_PREDICTABILITY)
    return support >= _UNLIKENESS_WEIGHT * math.log(_unlikeness(left, right))


def _unlikeness(left: Array, right: Array) -> float:
    """How badly each side's model predicts the other. Two rooms can hum alike, so 1 at least."""
    errors = [_errors(one, _whitener(other)) for one, other in ((left, right), (right, left))]
    return max(1, sum(math.log(np.mean(error**2) + 1e-9) for error in errors))


def _forwards(past: Array, future: Array, shared: Array) -> float:
    """The log of how much likelier the past makes the first samples of the future."""
    own = _whitener(future)
    start, near = future[:_ORDER], future[:_LEVEL_SAMPLES]
    across = _errors(np.concatenate([past[-_ORDER:], start]), shared)
    joined = _log_likelihood(across, shared[-1, -1], _errors(near, shared))
    alone = _log_likelihood(own[:-1, :-1] @ start, own.diagonal()[:-1], _errors(near, own))
    return joined - alone


def _whitener(*signals: Array) -> Array:
    """Row n gives the scaled error of predicting a sample from the n before it."""
    windows = np.concatenate([sliding_window_view(signal, _ORDER + 1) for signal in signals])
    covariance = windows.T @ windows / len(windows)
    both_ways = (covariance + covariance[::-1, ::-1]) / 2
    floor = max(_ROUNDING_NOISE, 1e-12 * both_ways[0, 0])
    whitener: Array = np.linalg.inv(np.linalg.cholesky(both_ways + floor * np.eye(_ORDER + 1)))
    return whitener


def _errors(signal: Array, whitener: Array) -> Array:
    errors: Array = sliding_window_view(signal, _ORDER + 1) @ whitener[-1]
    return errors


def _log_likelihood(errors: Array, gains: Array, typical_errors: Array) -> float:
    spread = max(float(np.sqrt(np.mean(typical_errors**2))), 1e-9)
    misfit = (_DEGREES_OF_FREEDOM + 1) / 2 * np.log1p((errors / spread) ** 2 / _DEGREES_OF_FREEDOM)
    return float((np.log(gains / spread) - misfit).sum())
