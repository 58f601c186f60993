"""Velocity fields as PIV programs save them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pinnbeds.errors import InputError
from pinnbeds.io.tables import Source, Table, read_table
from pinnbeds.io.tables.quantities import PIXELS
from pinnbeds.io.units import si_unit


@dataclass(frozen=True)
class Frame:
    """One field, with an entry for each row of its file. An invalid vector is NaN in every component."""

    name: str
    x: np.ndarray
    y: np.ndarray
    u: np.ndarray
    v: np.ndarray
    w: np.ndarray | None
    length_unit: str | None
    """ "m" once converted, "px", or None where nothing states it."""
    velocity_unit: str | None
    """ "m/s" once converted, "m" for a displacement, "px" for pixels per any time, or None."""
    rows: np.ndarray
    """The positions of these entries among the file's rows, from 0."""


def read_frames(
    source: Source,
    *,
    columns: Mapping[str, str | int] | None = None,
    units: Mapping[str, str] | None = None,
    section: str | None = None,
) -> Iterator[Frame]:
    """The frames of one file: one, or one for each Tecplot zone or value in a frame or time column."""
    table = read_table(source, [*"xyuvw", "frame", "time"], columns=columns, units=units, section=section)
    for key in "xyuv":
        if key not in table:
            raise table.missing(key)
    (x, y), length_unit = _converted(table, "xy")
    velocity, velocity_unit = _converted(table, "uvw" if _has_w(table) else "uv")
    good = table.valid & np.isfinite(velocity).all(axis=0)
    u, v, *w = (np.where(good, component, np.nan) for component in velocity)
    groups = _groups(table)
    for number, rows in enumerate(groups, 1):
        name = table.name if len(groups) == 1 else f"{table.name}, frame {number}"
        third = w[0][rows] if w else None
        yield Frame(name, x[rows], y[rows], u[rows], v[rows], third, length_unit, velocity_unit, rows)


def _has_w(table: Table) -> bool:
    """Planar exports often fill a third component with zeros."""
    return "w" in table and bool(np.nan_to_num(table.columns["w"].values[table.valid]).any())


def _converted(table: Table, keys: str) -> tuple[list[np.ndarray], str | None]:
    found = [table.columns[key] for key in keys]
    kinds = {_kind(column.unit, keys) for column in found}
    if len(kinds) > 1:
        headers = " and ".join(repr(column.header) for column in found)
        raise InputError(f"{table.name}: {headers} are in different kinds of unit: state one for each")
    if (kind := kinds.pop()) in (None, PIXELS):
        return [column.values for column in found], kind
    return [table.si(key, to=kind) for key in keys], kind


def _kind(unit: str | None, keys: str) -> str | None:
    if unit in (None, "-"):
        return None
    return unit if unit == PIXELS else "m" if keys == "xy" or si_unit(unit) == "m" else "m/s"


def _groups(table: Table) -> list[np.ndarray]:
    for key in ("frame", "time"):
        if key in table:
            codes, labels = pd.factorize(table.columns[key].values, use_na_sentinel=False)
            if 1 < len(labels) <= len(table) / 4:  # a time for every row is no series of frames
                return np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])
    return [np.arange(len(table))]
