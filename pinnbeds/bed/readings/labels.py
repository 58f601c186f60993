"""What a long table says beside its numbers: when, by which sensor, and in whose names and units."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from pinnbeds.bed.readings.axes import Placement
from pinnbeds.errors import InputError
from pinnbeds.io.tables import Log, Table
from pinnbeds.io.tables.cells import Cells
from pinnbeds.io.tables.quantities import LOSS, parse_header
from pinnbeds.io.units import si_unit


def read_times(table: Table, rows: np.ndarray) -> tuple[np.ndarray, bool]:
    """Every row's ``Log.seconds``, and whether a clock gave them. Each of ``rows`` must have a time."""
    if "time" not in table:
        raise table.missing("time")
    columns = [table.columns[key] for key in ("time", "date") if key in table]
    sheet = replace(table.sheet, headers=[column.header for column in columns])
    frame = pd.DataFrame(dict(enumerate(column.values for column in columns)), index=table.lines)
    log = Log(
        sheet, table.settings, [Cells(frame, sheet.headers, sheet.decimal, f"{sheet.name}: {sheet.line}")]
    )
    seconds = log.seconds(0, columns[0].unit)
    if log.is_clock(0) and len(columns) > 1 and log.is_date(1):
        seconds = seconds % 86400 + log.seconds(1)
    if len(lacking := rows[np.isnan(seconds[rows])]):
        fault = f"a row has no {columns[0].header!r}"
        raise InputError(f"{table.place(lacking[0])}: {fault}: fill it in, or remove the row")
    return seconds, log.is_clock(0) or log.is_date(0)


def sensor_names(table: Table, rows: np.ndarray) -> np.ndarray | None:
    """None unless every row names its sensor."""
    if "sensor" not in table:
        return None
    names = pd.Series(table.columns["sensor"].values[rows]).astype("string").fillna("").str.strip()
    return names.str.removesuffix(".0").to_numpy(str) if (names != "").all() else None


def is_loss(table: Table) -> bool:
    """Whether the column of pressures is named as a loss or another difference."""
    return "p" in table and bool(re.fullmatch(LOSS, parse_header(table.columns["p"].header).name))


def own_labels(table: Table, placement: Placement) -> dict[str, tuple[str, str]]:
    """The file's name and unit for x, y, t, p and T. An axis that was moved or turned keeps just its unit."""

    def label(key: str) -> tuple[str, str]:
        column = table.columns[key]
        name = parse_header(column.header).label
        return name if name.replace(" ", "").isalpha() else key, column.unit or ""  # not Points:0

    found = {name: label(key) for name, key in {"t": "time", "p": "p", "T": "T"}.items() if key in table}
    if is_loss(table):
        found["p"] = "p", found["p"][1]
    if axis := placement.flow:
        is_moved = axis[0] == "-" or placement.origin.get(axis)
        found["y"] = ("distance from the inlet", label(axis[-1])[1]) if is_moved else label(axis)
    if placement.across:
        axis, is_radius = placement.across[0], len(placement.across) == 2
        name = "r" if is_radius else "distance across" if axis[0] == "-" or placement.origin.get(axis) else ""
        found["x"] = (name, label(axis[-1])[1]) if name else label(axis)
    return {key: (name, unit) for key, (name, unit) in found.items() if si_unit(unit)}
