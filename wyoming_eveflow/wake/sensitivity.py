"""How a phrase's sensitivity sets the score that it must reach. It is the same for every phrase."""

DEFAULT_SENSITIVITY = 0.5
#: From sensitivity 0 to 1, in nats: wide enough that either end is plainly too much.
_RANGE = 8.0


def threshold_at(sensitivity: float) -> float:
    return _RANGE * (DEFAULT_SENSITIVITY - sensitivity)


def sensitivity_for(threshold: float) -> float:
    """The inverse of `threshold_at`. Beyond 0 to 1, no sensitivity gives that threshold."""
    return DEFAULT_SENSITIVITY - threshold / _RANGE


#: A score that wakes at any sensitivity.
SURE = threshold_at(0)
#: The lowest score that is reported: a little below what the highest sensitivity accepts.
NEAR_MISS = threshold_at(1) - 3
