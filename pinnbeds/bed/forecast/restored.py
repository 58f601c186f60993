"""A stored fit's study, rebuilt from its results folder without the data files."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from pinnbeds.bed.laws import PARAMETERS
from pinnbeds.bed.readings.observations import Observations, Samples
from pinnbeds.bed.readings.section import DataSection
from pinnbeds.bed.stored import Stored
from pinnbeds.bed.study import Condition, Study
from pinnbeds.io.result import Result

NO_DATA = Observations({}, None, None, None, [], [], [])
_MOST_SENSORS = 100
"""Release 0.1.0 did not store whether readings were a field's. It took more than this to be."""


def bare_condition(stored: Stored, measured: Sequence[float] | None = None) -> Condition:
    """With no readings. ``measured`` is the range of temperatures over which the fluid's laws were made."""
    span = (measured[0], measured[1]) if measured else None
    return Condition(
        stored.name, stored.case, stored.settings, stored.bed, NO_DATA, False, [], span, None, 0.0
    )


def restored_study(result: Result, conditions: Sequence[Stored], most: int) -> Study:
    """With at most so many readings of each kind in each condition."""
    summary, table = result.summary, result.tables["observations"]
    largest = table.groupby(["condition", "kind"]).size().to_numpy().max(initial=0)
    measured = summary.get("data_kind", "measured" if largest <= _MOST_SENSORS else "") == "measured"
    found = []
    for stored in conditions:
        entry, data = summary["conditions"][stored.name], stored.settings.data or DataSection()
        own = (
            table[table["condition"].astype(str) == stored.name] if len(summary["conditions"]) > 1 else table
        )
        drop, position = data.pressure_drop, data.accuracy.position
        observations = replace(
            NO_DATA,
            samples={
                str(kind): _samples(rows.sample(min(most, len(rows)), random_state=0), data, measured)
                for kind, rows in own.groupby("kind")
                if kind in ("p", "T")
            },
            pressure_drop=None if drop is None else float(drop),
            pressure_drop_accuracy=(drop.accuracy if drop is not None else None)
            or data.accuracy.pressure_drop,
            measured=measured,
            position_accuracy=position.size if position else None,
        )
        bare = bare_condition(stored, entry["measured_temperatures"])
        found.append(replace(bare, observations=observations, drop=entry["apparent_pressure_drop"]))
    return Study(found, {name: PARAMETERS[name].bounds for name in summary["parameters"]})


def _samples(rows: pd.DataFrame, data: DataSection, measured: bool) -> Samples:
    x, y, value = (rows[key].to_numpy(float) for key in ("x", "y", "data"))
    accuracy, ones = getattr(data.accuracy, rows["kind"].iloc[0]), np.ones(len(rows))
    names = np.array([f"({a:.6f}, {b:.6f})" for a, b in zip(x, y, strict=True)])
    if "sensor" in rows:  # release 0.1.0 stored no names
        names = np.where(rows["sensor"].isna(), names, rows["sensor"].astype(str)).astype(str)
    return Samples(
        x,
        y,
        value,
        weight=ones,
        accuracy=np.abs(accuracy.of(value)) * ones if accuracy else None,
        source=np.zeros(len(rows), int),
        scans=ones,
        t=rows["t"].to_numpy(float) if "t" in rows else None,
        sensor=names if measured else None,
    )
