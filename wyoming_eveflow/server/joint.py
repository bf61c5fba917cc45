"""Whether one piece of audio carries on exactly where another ends."""

import numpy as np
import numpy.typing as npt

from ..audio import Samples

JOINT_SAMPLES = 256
_ORDER = 16
_NEEDED_EVIDENCE = 0.0
_ROUNDING_NOISE = 2.0**-30 / 12


def continues(before: Samples, after: Samples) -> bool:
    return evidence(before, after) > _NEEDED_EVIDENCE


def evidence(before: Samples, after: Samples) -> float:
    left = before[-JOINT_SAMPLES:].astype(np.float64)
    right = after[:JOINT_SAMPLES].astype(np.float64)
    if min(len(left), len(right)) < JOINT_SAMPLES or not (np.ptp(left) and np.ptp(right)):
        return -np.inf
    return _surprise(left) + _surprise(right) - _surprise(np.concatenate([left, right]))


def _surprise(signal: npt.NDArray[np.float64]) -> float:
    """The negative log-likelihood under the linear predictor that fits best (Burg's method)."""
    forward = backward = signal
    variance = float(np.mean(signal**2)) + _ROUNDING_NOISE
    total = 0.0
    for _ in range(_ORDER):
        total += np.log(variance) + forward[0] ** 2 / variance
        forward, backward = forward[1:], backward[:-1]
        power = forward @ forward + backward @ backward + 2 * len(forward) * _ROUNDING_NOISE
        reflection = float(2 * (forward @ backward) / power)
        forward, backward = forward - reflection * backward, backward - reflection * forward
        variance *= 1 - reflection**2
    return float(total + len(forward) * np.log(variance) + forward @ forward / variance) / 2
