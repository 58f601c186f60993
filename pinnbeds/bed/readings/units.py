"""The unit of a reading whose header states none, where the case rules out every other."""

import numpy as np

from pinnbeds.bed.case import WALL_NAMES, BedCase
from pinnbeds.io.tables import Table
from pinnbeds.io.tables.table import SI

_SLACK = 30.0
"""In K: far more than a reading's error, and far less than the gap between two scales."""
_AT_THE_WALL = 0.02
"""Of the bed's width."""


def scalar_unit(
    table: Table, key: str, case: BedCase, x: np.ndarray, y: np.ndarray, values: np.ndarray
) -> str:
    """The unit of the ``values`` of the column ``p`` or ``T`` at these points of the bed."""
    if not len(values):
        return SI[key]
    if key == "p" and not table.doubt(key) and _is_stated_drop(case, y, values):
        return "Pa"
    if key == "p" and case.fluid and np.allclose(values.min(), case.fluid.pressure or np.nan, rtol=0.2):
        return "Pa"
    if key == "p":
        raise table.unitless(key, "Pa", "the case does not tell Pa from mbar or kPa")
    if not table.doubt(key) and _is_kelvin(case, x, values):
        return "K"
    likely = "degC" if values.min() < min(_temperatures(case), default=273) - _SLACK else "K"
    raise table.unitless(key, likely, f"{values.min():.4g} to {values.max():.4g} could be K or degC")


def velocity_unit(table: Table, key: str, along: np.ndarray, inlet_speed: float) -> str:
    """The flow ``along`` the bed is the inlet's. In the next unit, ft/s, it would read 3.3 times that."""
    along = np.abs(along[np.isfinite(along)])
    if len(along) and 0.5 * inlet_speed < along.mean() < 3 * inlet_speed and not table.doubt(key):
        return "m/s"
    raise table.unitless(key, "m/s")


def _is_stated_drop(case: BedCase, y: np.ndarray, p: np.ndarray) -> bool:
    """The next usual unit to Pa is nearly ten times as large."""
    if not (case.data and case.data.pressure_drop) or np.ptp(y) < 1e-3 * case.bed.length:
        return False
    return bool(0.4 < abs(np.polyfit(y, p, 1)[0]) * case.bed.length / case.data.pressure_drop < 2.5)


def _temperatures(case: BedCase) -> list[float]:
    walls = [wall.temperature or wall.ambient for _, wall in case.walls if wall]
    return [T for T in (*walls, case.inlet and case.inlet.temperature) if T]


def _is_kelvin(case: BedCase, x: np.ndarray, T: np.ndarray) -> bool:
    """A bed has a held wall's temperature at that wall, and unheated it lies between its stated ones."""
    bed, known = case.bed, _temperatures(case)
    for name, at in zip(WALL_NAMES[bed.shape], bed.span, strict=True):
        wall, near = getattr(case.walls, name or "", None), np.abs(x - at) < _AT_THE_WALL * np.ptp(bed.span)
        if wall and wall.temperature and (np.abs(T[near] - wall.temperature) < _SLACK).any():
            return True
    heaters = [wall for _, wall in case.walls if wall and (wall.heat_flux or wall.power)]
    if (
        heaters
        or "heat_source" in case.sought
        or bed.heat_source
        or bed.unknown_ends
        or case.initial
        or not known
    ):
        return False
    scales = T, T + 273.15, (T + 459.67) / 1.8
    fits = [min(known) - _SLACK <= one.min() and one.max() <= max(known) + _SLACK for one in scales]
    return fits == [True, False, False]
