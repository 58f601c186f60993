"""What a logged history may have done between its scans, such as when exactly it stepped."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from pinnbeds.bed.transient.initial import patterns
from pinnbeds.io.stated import Curve, Stated
from pinnbeds.training.marching.pieces import noise

_FEWEST = 12
"""A shorter table was typed, and means what it says."""
_MOST_ERRORS = 6
_NEGLIGIBLE = 0.01
"""As a share of the history's range."""


def _doubts(curve: Curve) -> np.ndarray:
    """The standard error of each interval's mean.

    The part of an interval's change that its neighbours' slopes do not foretell came at an unknown time.
    """
    lengths = np.diff(curve.knots)
    slopes = np.diff(curve.values) / lengths
    before, after = np.r_[slopes[1], slopes[:-1]], np.r_[slopes[1:], slopes[-2]]
    surprise = (
        np.abs(slopes - np.clip(slopes, np.minimum(before, after), np.maximum(before, after))) * lengths
    )
    least = max(_NEGLIGIBLE * np.ptp(curve.values), 10 * noise(curve.knots, curve.values))
    return surprise * (surprise > least) / 12**0.5


def otherwise(history: Stated, end: float) -> Iterator[Stated]:
    """The history with one standard error after another in its means between scans, up to time ``end``."""
    if (curve := history.curve) is None or curve.axis != "time" or len(curve.knots) < _FEWEST:
        return
    doubts = _doubts(curve)
    gaps = np.flatnonzero(doubts * (curve.knots[:-1] < end))
    middles = (curve.knots[gaps] + curve.knots[gaps + 1]) / 2
    knots = np.insert(curve.knots, gaps + 1, middles)
    for pattern in patterns(len(gaps), _MOST_ERRORS):
        # The ends of an interval stay, so its middle must move further than its mean.
        moved = curve(middles) + pattern * doubts[gaps] * 3**0.5
        yield Stated(
            history,
            history.unit,
            history.accuracy,
            replace(curve, knots=knots, values=np.insert(curve.values, gaps + 1, moved)),
        )
