"""One file's readings, in SI and in the bed's frame."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from pinnbeds.bed.build import read_bed
from pinnbeds.bed.case import BedCase, BedSection
from pinnbeds.bed.readings import checks
from pinnbeds.bed.readings.axes import Placement, in_bed, sign
from pinnbeds.bed.readings.fit import sample_fit
from pinnbeds.bed.readings.footers import count_footers
from pinnbeds.bed.readings.labels import is_loss, own_labels, read_times, sensor_names
from pinnbeds.bed.readings.positions import locate, raw_coordinates
from pinnbeds.bed.readings.runs import require_one_run
from pinnbeds.bed.readings.section import KINEMATIC_UNIT, MEASURED, DataSection, is_kinematic
from pinnbeds.bed.readings.units import scalar_unit, velocity_unit
from pinnbeds.bed.readings.weights import at_most_judged
from pinnbeds.errors import InputError
from pinnbeds.io.case import Case
from pinnbeds.io.tables import Table
from pinnbeds.io.tables.table import listed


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
    placement: Placement
    t: np.ndarray | None
    """In a transient, seconds as ``Log.seconds`` counts them."""
    is_clock: bool
    sensor: np.ndarray | None
    labels: dict[str, tuple[str, str]]
    """As ``Observations.labels``."""


def read_readings(
    table: Table,
    case: Case,
    data: DataSection,
    bed: BedSection,
    rows: np.ndarray | None = None,
    needed: Collection[str] | None = None,
) -> Readings:
    """Of all the table's rows, or of those that one condition has. ``needed`` is ``BedCase.coordinates``."""
    settings, is_transient = case.validate(BedCase), "initial" in case.document
    whole, size, footers = table, len(table), count_footers(table)
    table = table.taken(slice(size - footers) if rows is None else rows[rows < size - footers])
    measured = [key for key in MEASURED if key in table and np.isfinite(table.columns[key].values).any()]
    has_reading = _with_readings(table, measured)
    rows, needed = np.flatnonzero(has_reading), needed or settings.coordinates
    needed = {"y"} if measured == ["p"] else {*needed, *(["y"] if "p" in measured else [])}
    coordinates, placement, inferred = locate(table, rows, data, bed, needed)
    t, is_clock = read_times(table, rows) if is_transient else (None, False)
    if not is_transient:
        checks.require_one_time(table, rows, coordinates)
    require_one_run(table, rows, coordinates, [] if is_transient else measured)
    x, y = placement.place(coordinates, bed)
    rows = np.flatnonzero(in_bed(x, y, bed) & has_reading)
    within = int((in_bed(x, y, bed, sections=True) & has_reading).sum())
    x, y, coordinates = x[rows], y[rows], {key: values[rows] for key, values in coordinates.items()}

    signs = dict.fromkeys((key for key in ("p", "T") if key in measured), 1)
    if "p" in signs and is_loss(table):
        signs["p"] = _sign_of_loss(whole, table.taken(rows), placement.flow)
    factors: dict[str, dict] = {key: {key: factor} for key, factor in signs.items() if factor}
    factors |= placement.velocities(coordinates, bed, measured, data.columns)
    used = list(dict.fromkeys(key for parts in factors.values() for key in parts))
    for key in (key for key in used if table.columns[key].unit is None):
        if key in ("p", "T"):
            known = np.isfinite(raw := table.columns[key].values[rows])
            inferred[key] = scalar_unit(table, key, settings, x[known], y[known], raw[known])
        else:
            along = np.ravel([table.columns[part].values[rows] for part in factors.get("v", ())])
            inferred[key] = velocity_unit(table, key, along, read_bed(case, settings).inlet_velocity)
    table = replace(
        table, columns=table.columns | {k: replace(table.columns[k], unit=u) for k, u in inferred.items()}
    )

    values, accuracy = {}, {}
    for kind, parts in factors.items():
        values[kind] = np.sum([factor * _si(table, key, data)[rows] for key, factor in parts.items()], axis=0)
        known = np.flatnonzero(np.isfinite(values[kind]))
        if (key := f"{next(iter(parts))}_accuracy") in table:
            accuracy[kind] = _si(table, key, data)[rows]
            checks.require_positive(table, key, accuracy[kind][known], rows[known], "a positive accuracy")
            used.append(key)
        if kind == "T":
            checks.require_positive(table, "T", values["T"][known], rows[known], "above absolute zero")
        elif kind == "u" and "v" not in factors:
            speed = read_bed(case, settings).inlet_velocity
            checks.require_cross_flow(table, next(iter(parts)), values["u"][known], speed)
        elif check := {"p": checks.require_pressure, "v": checks.require_velocity}.get(kind):
            some = at_most_judged(known)
            check(table, sample_fit(coordinates, some, placement, bed), values[kind][some])

    counts = {
        "in the open sections": within - len(rows),
        "outside": has_reading.sum() - within,
        "masked by the exporter": (~table.valid).sum(),
        "of statistics under the readings": footers,
    }
    left_out = [f"{count:,} {where}" for where, count in counts.items() if count]
    description = [
        ("data file", f"{table.name} ({table.format}, {size:,} rows)"),
        ("columns", ", ".join(_described(table, key, key in inferred) for key in (*coordinates, *used))),
        ("axes", str(placement)),
        ("points", ", ".join([f"{len(rows):,} in the bed", *left_out])),
    ]
    sensor = sensor_names(table, rows)
    used += (["time", "date"] if is_transient else []) + ([] if sensor is None else ["sensor"])
    read = {table.columns[key].header for key in (*coordinates, *used) if key in table}
    if ignored := [header for header in table.sheet.headers if header and header not in read]:
        description.insert(2, ("ignored columns", listed(ignored, 20)))
    notes = [f"{table.name}: points left out: {', '.join(left_out)}"] if left_out else []
    empty = [table.columns[key].header for key in MEASURED if key in table and key not in measured]
    notes += [f"{table.name}: column {header!r} has no values" for header in empty]
    depth, t, labels = placement.depth(coordinates), t if t is None else t[rows], own_labels(table, placement)
    return Readings(x, y, depth, values, accuracy, description, notes, placement, t, is_clock, sensor, labels)


def _sign_of_loss(whole: Table, own: Table, flow: str) -> int:
    """A difference of pressures is taken either way round, and the whole table shows which.

    Zero if it does not vary along the bed in a condition's ``own`` rows: it is then the whole bed's drop.
    """

    def trend(table: Table) -> float:
        y, p = sign(flow) * table.columns[flow[-1]].values, table.columns["p"].values
        known = np.isfinite(y + p)
        return checks.correlation(y[known], p[known]) if known.any() else 0.0

    return -int(np.sign(trend(whole))) if abs(trend(own)) > 0.5 else 0


def _with_readings(table: Table, measured: list[str]) -> np.ndarray:
    if not measured:
        raw_coordinates(table)  # the graver fault, if both are missing
        raise table.missing("T", "readings of pressure, temperature or velocity")
    found = table.valid & np.any([np.isfinite(table.columns[key].values) for key in measured], axis=0)
    if not found.any():
        raise InputError(f"{table.name}: every row is masked: export points that lie in the mesh")
    return found


def _si(table: Table, key: str, data: DataSection) -> np.ndarray:
    """An accuracy without a unit has that of its reading."""
    column, reading = table.columns[key], key.removesuffix("_accuracy")
    unit = column.unit or table.columns[reading].unit
    if not (reading == "p" and is_kinematic(unit)):
        return table.si(key, unit, difference=key != reading)
    if data.density is None:
        raise InputError(
            f"{table.name}: column {column.header!r} is a kinematic pressure, in {KINEMATIC_UNIT}: "
            'set the solver\'s density, as density = "1.2 kg/m^3", under [data] in case.toml'
        )
    return column.values * data.density


def _described(table: Table, key: str, inferred: bool) -> str:
    column = table.columns[key]
    unit = f" in {column.unit}" if column.unit else ""
    return f"{key} = {column.header!r}{unit}{' (inferred)' if inferred else ''}"
