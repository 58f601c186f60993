"""A file's coordinates, in metres, and the axes that place them in the bed."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from pinnbeds.bed.case import BedSection
from pinnbeds.bed.readings.axes import Placement, choose_placement
from pinnbeds.bed.readings.fit import length_unit, require_fit, sample_fit
from pinnbeds.bed.readings.section import COORDINATES, DataSection
from pinnbeds.errors import InputError
from pinnbeds.io.tables import Table


def raw_coordinates(table: Table) -> tuple[dict[str, np.ndarray], list[str]]:
    """The coordinates, in metres where their unit is stated, and the keys of those where it is not."""
    present = [key for key in COORDINATES if key in table]
    if not present:
        raise table.missing("x", "coordinates (x and y, or r and z)")
    return {key: table.si(key, "m") for key in present}, [
        key for key in present if not table.columns[key].unit
    ]


def find_placement(table: Table, data: DataSection, bed: BedSection, needed: Collection[str]) -> Placement:
    """``needed`` holds those of the bed's x and y that the table must give."""
    present = [key for key in COORDINATES if key in table]
    placement = choose_placement(present, data, bed)
    across = "r" if "r" in present and bed.shape != "slab" else data.axes.across or "x"
    if "y" not in needed and present == [across[-1]]:
        placement = replace(placement, flow="", across=(across,))
    if "x" in needed and not placement.across:
        if "r" in present:
            raise InputError(
                f'{table.name}: has a radius, but the bed is a slab: set shape = "tube" under [bed]'
            )
        raise table.missing("y" if placement.flow[-1] == "x" else "x" if bed.shape == "slab" else "r")
    for key in placement.keys:
        if key not in table:
            raise table.missing(key)
    return placement


def locate(
    table: Table, rows: np.ndarray, data: DataSection, bed: BedSection, needed: Collection[str]
) -> tuple[dict[str, np.ndarray], Placement, dict[str, str]]:
    """Every row's coordinates, a placement under which ``rows`` fit the bed, and the units inferred."""
    coordinates, bare = raw_coordinates(table)
    placement = find_placement(table, data, bed, needed)
    for key in list(coordinates):
        if len(unplaced := rows[~np.isfinite(coordinates[key][rows])]):
            if key in placement.keys:
                fault = f"a reading has no {table.columns[key].header!r}"
                raise InputError(f"{table.place(unplaced[0])}: {fault}: fill it in, or remove the row")
            del coordinates[key]
    bare = [key for key in bare if key in coordinates]
    unit = table.columns[placement.keys[0]].unit or "m"
    if set(bare) & set(placement.keys):
        unit = length_unit(sample_fit(coordinates, rows, placement, bed), bare, table, data)
    coordinates |= {key: table.si(key, unit) for key in bare}
    require_fit(sample_fit(coordinates, rows, placement, bed), table, data)
    return coordinates, placement, dict.fromkeys(bare, unit)
