"""A user's table of points as one x-y plane."""

from collections.abc import Mapping

import numpy as np

from pinnbeds.errors import InputError
from pinnbeds.io.channel.plane import Plane
from pinnbeds.io.tables import Source, read_table
from pinnbeds.io.tables.quantities import QUANTITIES

_FEWEST_LINES = 3


def table_plane(
    source: Source, columns: Mapping[str, str] | None, units: Mapping[str, str] | None, section: str | None
) -> Plane:
    """Rows may come in any order. Headers without a unit are SI."""
    table = read_table(source, [*"xyuvw", "T", "rho"], columns=columns, units=units, section=section)
    keys = ["x", "y", "u", "v", "T", *(key for key in ("w", "rho") if key in table)]
    values = {key: table.si(key, assume=None if table.doubt(key) else QUANTITIES[key].si) for key in keys}
    placed = np.isfinite(values["x"]) & np.isfinite(values["y"])
    usable = placed & table.valid
    if empty := [key for key in keys if not np.isfinite(values[key][usable]).any()]:
        raise InputError(f"{table.name}: no valid value of {empty[0]}: check that column")
    x, column = grid_lines(values.pop("x")[placed])
    y, row = grid_lines(values.pop("y")[placed])
    if min(len(x), len(y)) < _FEWEST_LINES or len(x) * len(y) > 4 * len(row):
        raise InputError(
            f"{table.name}: its {len(row)} points have {len(x)} values of x and {len(y)} of y, so they are "
            "not a rectangular x-y grid: export the plane on one"
        )
    if len(np.unique(row * len(x) + column)) < len(row):
        raise InputError(
            f"{table.name}: some points (x, y) occur twice: save one plane and one instant a file"
        )
    fields = {key: np.full((len(y), len(x)), np.nan) for key in values}
    for key, field in fields.items():
        field[row, column] = np.where(usable & np.isfinite(values[key]), values[key], np.nan)[placed]
    u, v, T = fields["u"], fields["v"], fields["T"]
    return Plane(table.name, x, y, u, v, T, fields.get("w"), fields.get("rho"))


def grid_lines(coordinate: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct positions, merging those that differ by rounding, and each point's index among them."""
    distinct, inverse = np.unique(coordinate, return_inverse=True)
    line = np.r_[0, np.cumsum(np.diff(distinct) > 1e-5 * np.ptp(distinct))][inverse]
    return np.bincount(line, coordinate) / np.bincount(line), line
