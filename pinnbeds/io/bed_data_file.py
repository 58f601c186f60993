"""One file's readings, in SI and in the bed's frame."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pinnbeds.errors import InputError
from pinnbeds.io.bed_data_axes import Coordinates, Placement, choose_placement, in_bed
from pinnbeds.io.bed_data_fit import length_unit, require_downstream, require_fit, sample_fit
from pinnbeds.io.bed_data_section import COORDINATES, KINEMATIC_UNIT, MEASURED, DataSection, is_kinematic
from pinnbeds.io.bed_data_units import Clues
from pinnbeds.io.case import Case
from pinnbeds.io.tables import Table

if TYPE_CHECKING:
    from pinnbeds.io.bed_case import BedSection


@dataclass(frozen=True)
class Readings:
    """Arrays over the rows that lie in the bed. A row without a reading of a kind holds NaN there."""

    x: np.ndarray
    y: np.ndarray
    depth: np.ndarray | None
    values: dict[str, np.ndarray]
    accuracy: dict[str, np.ndarray]
    description: list[tuple[str, str]]
    notes: list[str]


def read_readings(table: Table, case: Case, data: DataSection, bed: "BedSection") -> Readings:
    measured = [key for key in MEASURED if key in table and np.isfinite(table.columns[key].values).any()]
    placement = find_placement(table, data, bed, taps=measured == ["p"])
    if not measured:
        raise table.missing("T", "readings of pressure, temperature or velocity")
    has_reading = table.valid & np.any([np.isfinite(table.columns[key].values) for key in measured], axis=0)
    rows = np.flatnonzero(has_reading)
    if not len(rows):
        raise InputError(f"{table.name}: every row is masked: export points that lie in the mesh")
    coordinates, inferred = _coordinates(table, rows, placement, data, bed)
    _require_one_time(table, rows, coordinates)
    x, y = placement.place(coordinates, bed)
    inside = in_bed(x, y, bed) & has_reading
    counts = {
        "in the bed": int(inside.sum()),
        "in the open sections": int((in_bed(x, y, bed, sections=True) & has_reading & ~inside).sum()),
        "outside": int((~in_bed(x, y, bed, sections=True) & has_reading).sum()),
        "masked by the exporter": int((~table.valid).sum()),
        "without a reading": int((table.valid & ~has_reading).sum()),
    }
    rows = np.flatnonzero(inside)
    x, y, coordinates = x[rows], y[rows], {key: values[rows] for key, values in coordinates.items()}
    factors = {key: {key: 1.0} for key in ("p", "T") if key in measured}
    factors |= placement.velocities(coordinates, bed, measured)
    clues = Clues(
        case, table, all(table.columns[key].unit is None for key in coordinates) and "m" in inferred.values()
    )
    values, accuracy = {}, {}
    for kind, parts in factors.items():
        for key in parts:
            raw = table.columns[key].values[rows]
            if table.columns[key].unit is None and (known := np.isfinite(raw)).any():
                inferred[key] = clues.unit(key, x[known], y[known], raw[known])
        values[kind] = sum(factor * _si(table, key, inferred, data)[rows] for key, factor in parts.items())
        if (key := f"{next(iter(parts))}_accuracy") in table:
            accuracy[kind] = _accuracy(table, key, rows, inferred, data)
        if len(known := np.flatnonzero(np.isfinite(values[kind]))):
            _require_physical(table, kind, values[kind][known], rows[known], y[known])
            some = known[:: 1 + len(known) // 20_000]
            require_downstream(sample_fit(coordinates, some, placement, bed), kind, values[kind][some], table)
    used = [
        *coordinates,
        *(key for parts in factors.values() for key in parts),
        *(k for k in table.columns if "_" in k),
    ]
    description = [
        ("data file", f"{table.name} ({table.format}, {len(table):,} rows)"),
        ("columns", ", ".join(_described(table, dict.fromkeys(used), inferred))),
        ("axes", str(placement)),
        ("points", ", ".join(f"{count:,} {where}" for where, count in counts.items() if count)),
    ]
    left_out = [f"{counts[where]:,} {where}" for where in list(counts)[1:4] if counts[where]]
    notes = [f"{table.name}: points left out: {', '.join(left_out)}"] if left_out else []
    if "p" in inferred and clues.in_metres:
        notes.append(
            f"{table.name}: the pressure has no unit, and was read as Pa: units.p under [data] states it"
        )
    return Readings(x, y, placement.depth(coordinates), values, accuracy, description, notes)


def find_placement(table: Table, data: DataSection, bed: "BedSection", taps: bool = False) -> Placement:
    """Pressure ``taps`` need no position across the flow."""
    present = [key for key in COORDINATES if key in table]
    if not present:
        raise table.missing("x", "coordinates (x and y, or r and z)")
    placement = choose_placement(present, data, bed)
    if not (placement.across or taps):
        across = "y" if placement.flow[-1] == "x" else "x" if bed.shape == "slab" else "r"
        if "r" in present:
            raise InputError(
                f'{table.name}: has a radius, but the bed is a slab: set shape = "tube" under [bed]'
            )
        raise table.missing(across)
    for axis in (placement.flow, *placement.across):
        if axis[-1] not in table:
            raise table.missing(axis[-1])
    return placement


def raw_coordinates(table: Table) -> tuple[dict[str, np.ndarray], list[str]]:
    """The coordinates, in metres where their unit is stated, and the keys of those where it is not."""
    filled = [key for key in COORDINATES if key in table]
    return {key: table.si(key, "m") for key in filled}, [key for key in filled if not table.columns[key].unit]


def _coordinates(
    table: Table, rows: np.ndarray, placement: Placement, data: DataSection, bed: "BedSection"
) -> tuple[Coordinates, dict[str, str]]:
    coordinates, bare = raw_coordinates(table)
    needed = [axis[-1] for axis in (placement.flow, *placement.across)]
    for key in list(coordinates):
        if len(unplaced := rows[~np.isfinite(coordinates[key][rows])]) and key in needed:
            header = table.columns[key].header
            raise InputError(
                f"{table.place(unplaced[0])}: a reading has no {header!r}: fill it in, or remove the row"
            )
        if len(unplaced):
            del coordinates[key]
    inferred = {}
    if bare := [key for key in bare if key in coordinates]:
        if set(bare) & set(needed):
            unit = length_unit(sample_fit(coordinates, rows, placement, bed), bare, table, data)
        else:
            unit = table.columns[needed[0]].unit or "m"
        inferred = dict.fromkeys(bare, unit)
        coordinates |= {key: table.si(key, unit) for key in bare}
    require_fit(sample_fit(coordinates, rows, placement, bed), table, data)
    return coordinates, inferred


def _require_one_time(table: Table, rows: np.ndarray, coordinates: Coordinates) -> None:
    """A probe may take its time from point to point, but one point at several times is a transient."""
    if "time" not in table or len(times := pd.unique(table.columns["time"].values[rows])) < 2:
        return
    if pd.DataFrame({key: values[rows] for key, values in coordinates.items()}).duplicated().mean() > 0.3:
        header, last = table.columns["time"].header, times[-1:].tolist()[0]
        raise InputError(
            f"{table.name}: the same points occur at {len(times)} times: for the last, "
            f"{table.settings.remedy(f'where.{header!r}', last, '')}, "
            'or columns.time = "" for repeated readings of a steady state'
        )


def _si(
    table: Table, key: str, inferred: dict[str, str], data: DataSection, difference: bool = False
) -> np.ndarray:
    column = table.columns[key]
    if not (key.startswith("p") and is_kinematic(column.unit or inferred.get(key))):
        return table.si(key, inferred.get(key), difference=difference)
    if data.density is None:
        raise InputError(
            f"{table.name}: column {column.header!r} is a kinematic pressure, in {KINEMATIC_UNIT}: "
            'set the solver\'s density, as density = "1.2 kg/m^3", under [data] in case.toml'
        )
    return column.values * data.density


def _accuracy(
    table: Table, key: str, rows: np.ndarray, inferred: dict[str, str], data: DataSection
) -> np.ndarray:
    of = key.removesuffix("_accuracy")
    accuracy = _si(table, key, {key: table.columns[of].unit or inferred.get(of, "")}, data, difference=True)[
        rows
    ]
    if (bad := (accuracy <= 0) & np.isfinite(table.columns[of].values[rows])).any():
        remedy = table.settings.remedy(f"columns.{key}", "", "")
        header = table.columns[key].header
        raise InputError(f"{table.place(rows[bad][0])}: {header!r} is not positive: correct it, or {remedy}")
    return accuracy


def _require_physical(table: Table, kind: str, values: np.ndarray, rows: np.ndarray, y: np.ndarray) -> None:
    if kind == "T" and values.min() <= 0:
        row, column = rows[np.argmax(values <= 0)], table.columns["T"]
        raise InputError(
            f"{table.place(row)}: {column.values[row]:g} in column {column.header!r} is not above absolute zero: "
            "correct the unit, or empty the cell"
        )
    if kind == "p" and 0 < np.ptp(values) < 0.01 * values.min():
        levels = len(np.unique(values[:: 1 + len(values) // 20_000]))
        if levels < 8 and len(np.unique(y[:: 1 + len(y) // 20_000])) > 10 * levels:
            raise InputError(
                f"{table.name}: rounding leaves the pressure only {levels} values: "
                "export it with more digits, or as a gauge pressure"
            )


def _described(table: Table, keys: dict[str, None], inferred: dict[str, str]) -> Iterator[str]:
    for key in keys:
        column = table.columns[key]
        unit = (
            f" in {column.unit}"
            if column.unit
            else f" in {inferred[key]} (inferred)"
            if key in inferred
            else ""
        )
        yield f"{key} = {column.header!r}{unit}"
