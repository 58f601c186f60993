"""What a bed's pressure readings show before any fit: its drop, and the level of a crop."""

import numpy as np

from pinnbeds.bed.model import Bed
from pinnbeds.bed.readings.observations import Samples

_LEAST_SHARE = 0.05
"""Of its bed's drop, that a crop is taken to hold."""


def apparent_drop(p: Samples | None, length: float) -> float | None:
    """By a straight line, with a zero of its own for each file."""
    if p is None:
        return None
    counts = np.maximum(np.bincount(p.source), 1)
    y, value = (column - (np.bincount(p.source, column) / counts)[p.source] for column in (p.y, p.value))
    if np.ptp(y) < 1e-3 * length:
        return None
    return float(abs(y @ value) / (y @ y) * length) or None


def pressure_excess(bed: Bed, p: Samples | None, drop: float, placed: bool) -> tuple[float, float]:
    """``Bed.pressure_excess`` and its standard error. ``placed`` is whether the case gives ``pressure_at``.

    The working pressure is that of the whole bed, and a crop stops short of where it holds. Its readings
    show by how much if they are absolute, or counted from the whole bed's outlet where that is the place.
    """
    at, working = bed.pressure_at, bed.working_pressure
    if working is None:
        return 0.0, 0.0
    doubt = 0.0 if placed else drop / 4  # the inlet and the outlet are then two errors away
    if at not in bed.unknown_ends and not (at == "mean" and bed.unknown_ends):
        return 0.0, doubt
    if p is not None:
        place = {"inlet": 0.0, "mean": 0.5, "outlet": 1.0}[at]
        level = float(np.mean(p.value + drop * (p.y / bed.length - place)))
        low, high = drop * ((place - 1) / _LEAST_SHARE - 0.1), drop * (place / _LEAST_SHARE + 0.1)
        if low < level - working < high:
            return level - working, drop / 20
        if at == "outlet" and low < level < min(high, working / 2):
            return level, float(np.hypot(level, drop)) / 4  # their zero could be elsewhere
    return 0.0, drop
