"""What a logged history may have done between its scans, such as when exactly it stepped."""

from collections.abc import Iterator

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


def step_times(curve: Curve) -> np.ndarray:
    """The middle of each interval that is in doubt. A piece must end there, for a step to be sudden."""
    middles = (curve.knots[1:] + curve.knots[:-1]) / 2
    return middles[_doubts(curve) > 0] if len(curve.knots) >= _FEWEST else middles[:0]


def _gaps(history: Stated, end: float) -> tuple[Curve, np.ndarray] | None:
    """A logged history's curve, and its intervals that are in doubt and begin before time ``end``."""
    if (curve := history.curve) is None or curve.axis != "time" or len(curve.knots) < _FEWEST:
        return None
    gaps = np.flatnonzero(_doubts(curve) * (curve.knots[:-1] < end))
    return (curve, gaps) if len(gaps) else None


def _through(history: Stated, curve: Curve, knots: np.ndarray, values: np.ndarray) -> Stated:
    places = np.searchsorted(curve.knots, knots)
    more = Curve(curve.axis, np.insert(curve.knots, places, knots), np.insert(curve.values, places, values))
    return Stated(history, history.unit, history.accuracy, more)


def otherwise(history: Stated, end: float) -> Iterator[Stated]:
    """The history with one standard error after another in its means between scans."""
    if found := _gaps(history, end):
        curve, gaps = found
        middles, doubts = (curve.knots[gaps] + curve.knots[gaps + 1]) / 2, _doubts(curve)[gaps]
        for pattern in patterns(len(gaps), _MOST_ERRORS):
            # The ends of an interval stay, so its middle must move further than its mean.
            yield _through(history, curve, middles, curve(middles) + pattern * doubts * 3**0.5)


def sudden(history: Stated, end: float) -> Stated | None:
    """The history if its steps took no time. That error is the same at every step, and so adds up."""
    if (found := _gaps(history, end)) is None:
        return None
    curve, gaps = found
    ends = np.column_stack([gaps, gaps + 1])
    knots = curve.knots[ends] @ [[0.501, 0.499], [0.499, 0.501]]
    return _through(history, curve, knots.ravel(), curve.values[ends].ravel())
