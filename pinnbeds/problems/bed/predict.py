"""A trained bed at new points."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pinnbeds.errors import InputError
from pinnbeds.io.bed_case import BedCase
from pinnbeds.io.bed_conditions import read_bed, with_local_density
from pinnbeds.io.bed_data import read_points
from pinnbeds.io.case import Case, suggestion
from pinnbeds.io.result import Result
from pinnbeds.problems.bed.data_terms import UNITS
from pinnbeds.problems.bed.paper_network import PaperNetwork
from pinnbeds.problems.bed.trained import Trained, within


def predict(
    result: Result, sources: Sequence[Path | pd.DataFrame], condition: object = None, **others: Any
) -> Iterator[pd.DataFrame]:
    """Points outside the bed get empty cells."""
    if others:
        raise InputError(f"{next(iter(others))}: a packed bed's only option is condition")
    names = list(result.summary["conditions"])
    name = names[0] if condition is None and len(names) == 1 else str(condition or "")
    if name not in names:
        raise InputError(
            f"condition: name one that was fitted, as --set condition=NAME: {suggestion(name, names)}"
        )
    stored = result.summary["conditions"][name]
    case = Case(Path("summary.json"), (("summary.json", stored["case"]),))
    settings = case.validate(BedCase)
    bed = read_bed(case, settings, stored["measured_temperatures"])
    bed = with_local_density(case, settings, bed, stored["apparent_pressure_drop"] or 0.0)
    bed = replace(bed, reference_temperature=stored["reference_temperature"])
    arrays = within(result.model, str(names.index(name)))
    network = (
        PaperNetwork.restore(arrays) if settings.training.method == "paper" else Trained.restore(bed, arrays)
    )
    has_pressure = result.summary["verification"]["pressure_drop"]["model"] is not None
    kinds = ("p", "T", "u", "v") if has_pressure else ("T", "u", "v")

    for source in sources:
        x, y = read_points(source, settings.data, settings.bed)
        within_bed = (np.abs(x - np.mean(bed.span)) <= 0.5001 * bed.width) & (
            np.abs(y / bed.length - 0.5) <= 0.5001
        )
        if len(x) and not within_bed.any():
            raise InputError(
                f"{source if isinstance(source, Path) else 'points'}: no point lies in the bed, which spans "
                f"{bed.span[0]:g} to {bed.span[1]:g} m across and 0 to {bed.length:g} m along: check units"
            )
        table = {"r (m)" if bed.radial else "x (m)": x, "y (m)": y}
        found = network.at(x[within_bed], y[within_bed], *kinds, "rho")
        for kind, unit in (UNITS | {"rho": "kg/m^3"}).items():
            if kind in found:
                table[f"{kind} ({unit})"] = column = np.full(len(x), np.nan)
                column[within_bed] = found[kind]
        yield pd.DataFrame(table)
