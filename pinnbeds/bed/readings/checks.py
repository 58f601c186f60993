"""Readings that no steady bed gives, refused with their likely cause."""

import numpy as np
import pandas as pd

from pinnbeds.bed.readings.axes import Coordinates
from pinnbeds.bed.readings.fit import Fit
from pinnbeds.errors import InputError
from pinnbeds.io.tables import Table


def require_one_time(table: Table, rows: np.ndarray, coordinates: Coordinates) -> None:
    """A probe may take its time from point to point, but one point at several times is a transient."""
    if "time" not in table or len(times := pd.unique(table.columns["time"].values[rows])) < 2:
        return
    if pd.DataFrame({key: values[rows] for key, values in coordinates.items()}).duplicated().mean() > 0.3:
        remedy = table.settings.remedy(f"where.{table.columns['time'].header!r}", times[-1:].tolist()[0], "")
        raise InputError(
            f"{table.name}: the same points occur at {len(times)} times: for the last, {remedy}, "
            'columns.time = "" for repeated readings of a steady state, or add [initial] to fit a transient'
        )


def require_positive(table: Table, key: str, values: np.ndarray, rows: np.ndarray, what: str) -> None:
    if (bad := values <= 0).any():
        row, column = rows[bad.argmax()], table.columns[key]
        cell = f"{column.values[row]:g} in column {column.header!r}"
        raise InputError(
            f"{table.place(row)}: {cell} is not {what}: correct it or its unit, or empty the cell"
        )


def require_velocity(table: Table, fit: Fit, v: np.ndarray) -> None:
    if len(v) > 1 and np.mean(v < 0) > 0.9:
        raise _turn(table, "the velocity points against the flow", _reversed(fit.placement.flow))


def require_cross_flow(table: Table, key: str, u: np.ndarray, inlet_speed: float) -> None:
    """A lone column U is often the speed along the flow. Between two walls the flow across is far slower."""
    if len(u) and abs(u.mean()) > 0.7 * inlet_speed + 3 * u.std() / np.sqrt(len(u)):
        header, remedy = table.columns[key].header, table.settings.remedy(f"columns.{key}", "", "")
        raise InputError(
            f"{table.name}: column {header!r} is read as the velocity across the flow, but averages "
            f"{u.mean():.3g} m/s: if it is along the flow, name it as columns.axial; or else {remedy}"
        )


def require_pressure(table: Table, fit: Fit, p: np.ndarray) -> None:
    """``fit`` holds the points of ``p``."""
    if len(p) < 5:
        return
    flow, y, levels = fit.placement.flow, fit.points[1], len(np.unique(p))
    if 0 < np.ptp(p) < 0.01 * p.min() and levels < 8 and len(np.unique(y)) > 10 * levels:
        raise InputError(
            f"{table.name}: rounding leaves the pressure only {levels} values: "
            "export it with more digits, or as a gauge pressure"
        )
    along = correlation(y, p)
    if along > max(0.8, 2 / np.sqrt(len(p))):
        raise _turn(table, "the pressure rises along the flow", _reversed(flow))
    for key in fit.coordinates.keys() - {"r"}:
        trend = correlation(fit.coordinates[key], p)
        if abs(trend) > 0.9 and abs(along) < 0.5 and len(p) >= 20:
            raise _turn(
                table, f"the pressure changes along {key}, not {flow}", key if trend < 0 else f"-{key}"
            )


def _reversed(axis: str) -> str:
    return axis[-1] if axis[0] == "-" else f"-{axis}"


def _turn(table: Table, fault: str, flow: str) -> InputError:
    remedy = table.settings.remedy("axes.flow", flow, "")
    return InputError(f"{table.name}: {fault}: {remedy}, and origin.{flow[-1]} to the inlet face's position")


def correlation(position: np.ndarray, p: np.ndarray) -> float:
    return float(np.corrcoef(position, p)[0, 1]) if np.ptp(position) > 1e-12 and np.ptp(p) > 0 else 0.0
