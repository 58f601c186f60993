"""A sweep as one table, a row a case."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from pinnbeds.bed.correlations import kozeny_carman, zehner_schluender
from pinnbeds.report.text import Table, measured, words

CORRELATIONS = {
    "permeability": ("kozeny_carman", "Kozeny-Carman"),
    "conductivity": ("zehner_schluender", "Zehner-Schlünder"),
}
"""For an unknown, the column of its textbook estimate and that estimate's name."""
_OPERATING = {
    "velocity": ("inlet_velocity", "m/s"),
    "temperature": ("inlet_temperature", "K"),
    "mean_temperature": ("mean_temperature", "K"),
}


def sweep_table(outcomes: Sequence[dict[str, Any]]) -> pd.DataFrame:
    """The ``attrs`` hold the columns' ``units`` and the names of the ``unknowns``."""
    cells = [list(_numbers(outcome["summary"])) for outcome in outcomes]
    units = {column: unit for row in cells for column, _, unit in row}
    numbers = pd.DataFrame([{column: value for column, value, _ in row} for row in cells], dtype=float)
    before = [
        {"case": outcome["name"], "status": outcome["status"], "converged": outcome["status"] == "verified"}
        | outcome["varied"]
        for outcome in outcomes
    ]
    after = [
        {
            "seconds": outcome["summary"].get("timings", {}).get("total"),
            "skipped": outcome["skipped"],
            "reason": outcome["reason"],
        }
        for outcome in outcomes
    ]
    table = pd.concat([pd.DataFrame(before), numbers, pd.DataFrame(after)], axis=1)
    unknowns = dict.fromkeys(
        name for outcome in outcomes for name in outcome["summary"].get("parameters", {})
    )
    table.attrs = {"units": units, "unknowns": list(unknowns)}
    return table


def brief(table: pd.DataFrame) -> Table:
    """Each case's unknowns with their standard errors."""
    unknowns, units = table.attrs["unknowns"], table.attrs["units"]
    header = [f"{words(name).capitalize()} ({units[name]})".removesuffix(" ()") for name in unknowns]
    rows = [
        [row["case"], row["status"] + (", unchanged" if row["skipped"] else "")]
        + [" ± ".join(filter(None, measured(row[name], row[f"{name}_std"]))) for name in unknowns]
        for row in table.to_dict("records")
    ]
    return Table(["Case", "Status", *header], rows)


def _numbers(summary: dict[str, Any]) -> Iterator[tuple[str, float | None, str]]:
    """Each numeric column of one case, with its value and unit."""
    operating = {key: value for key, value in summary.get("operating", {}).items() if value is not None}
    for key, (column, unit) in _OPERATING.items():
        if key in operating:
            yield column, operating[key], unit
    for name, entry in summary.get("parameters", {}).items():
        yield name, entry.get("value"), entry.get("unit") or ""
        yield f"{name}_std", entry.get("std"), entry.get("unit") or ""
    for name, entry in summary.get("verification", {}).items():
        for side in ("model", "data"):
            if isinstance(entry, dict) and isinstance(entry.get(side), int | float):
                yield f"{name}_{side}", entry[side], entry.get("unit") or ""
    if {"porosity", "pebble_diameter"} <= set(operating):
        yield "kozeny_carman", kozeny_carman(operating["porosity"], operating["pebble_diameter"]), "m^2"
    phases = "porosity", "fluid_conductivity", "pebble_conductivity"
    if set(phases) <= set(operating):
        yield "zehner_schluender", zehner_schluender(*(operating[key] for key in phases)), "W/(m K)"
