"""A user's table of points as one x-y plane."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from pinnbeds.errors import InputError
from pinnbeds.io.channel.plane import Plane
from pinnbeds.io.tables import Source, read_table
from pinnbeds.io.tables.quantities import QUANTITIES

_FEWEST_LINES = 3
_SPARSEST = 16
"""Nodes of the grid for each point that the table holds. Scattered points give far more."""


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
    gridded = rectangular(table.name, values.pop("x")[placed], values.pop("y")[placed], _FEWEST_LINES)
    fields = {key: gridded.filled(np.where(usable, field, np.nan)[placed]) for key, field in values.items()}
    u, v, T = fields["u"], fields["v"], fields["T"]
    return Plane(table.name, gridded.x, gridded.y, u, v, T, fields.get("w"), fields.get("rho"))


@dataclass(frozen=True, eq=False)
class Rectangle:
    """The lines of a rectangular grid, and the row and column of each of a table's points."""

    x: np.ndarray
    y: np.ndarray
    places: tuple[np.ndarray, np.ndarray]

    def filled(self, values: np.ndarray) -> np.ndarray:
        """From ``(..., points)`` to ``(..., len(y), len(x))``, with NaN where there is no finite value."""
        field = np.full((*values.shape[:-1], len(self.y), len(self.x)), np.nan)
        field[..., *self.places] = np.where(np.isfinite(values), values, np.nan)
        return field


def rectangular(name: str, x: np.ndarray, y: np.ndarray, fewest_lines: int) -> Rectangle:
    (x, column), (y, row) = _lines(x), _lines(y)
    if min(len(x), len(y)) < fewest_lines or len(x) * len(y) > _SPARSEST * len(row):
        raise InputError(
            f"{name}: its {len(row)} points have {len(x)} positions along the flow and {len(y)} across: "
            f"export them on a rectangular grid of at least {fewest_lines} by {fewest_lines}"
        )
    if np.bincount(row * len(x) + column).max() > 1:
        raise InputError(f"{name}: some points (x, y) occur twice: save one plane and one instant a file")
    return Rectangle(x, y, (row, column))


def _lines(coordinate: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct positions, merging those that differ by rounding, and each point's index among them."""
    distinct, inverse = np.unique(coordinate, return_inverse=True)
    line = np.r_[0, np.cumsum(np.diff(distinct) > 1e-5 * np.ptp(distinct))][inverse]
    return np.bincount(line, coordinate) / np.bincount(line), line
