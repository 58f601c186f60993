"""What the logs hold for one condition."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from pinnbeds.bed.readings.logger.channels import Record, is_about_a_channel, without_unit
from pinnbeds.bed.readings.logger.rig import DROP, Instrument, Rig
from pinnbeds.bed.readings.logger.sensor_map import Sensor
from pinnbeds.io.tables.table import listed
from pinnbeds.io.units import si_unit

FLOWS = ("velocity", "mass_flux", "flow_rate")


@dataclass(frozen=True)
class Trace:
    """One sensor's readings in SI: means over scans, as in ``Samples``."""

    sensor: Sensor
    kind: str
    source: int
    place: dict[str, np.ndarray]
    value: np.ndarray
    scans: np.ndarray
    scatter: np.ndarray
    t: np.ndarray | None = None


@dataclass(frozen=True)
class Logged:
    rig: Rig
    settings: dict[str, Any]
    """By dotted key, what takes the place of each ``{ column = ... }``."""
    traces: list[Trace]
    origin: str
    """Where the settings were read, for messages."""
    rows: dict[int, np.ndarray] = field(default_factory=dict)
    """Its own, in each source that holds points of several conditions."""
    noise: dict[str, str] = field(default_factory=dict)
    zero: float = 0.0
    """The logs' time at the start of a transient."""
    description: list[tuple[str, str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def kind_of(instrument: Instrument) -> tuple[str, str]:
    """A sensor's kind of reading, and its SI unit."""
    return ("T", "K") if instrument.is_in("K") else ("p", "Pa")


def typed(value: float, unit: str) -> str:
    return f"{value:.10g} {unit}".strip()


def is_flow(key: str) -> bool:
    return key.removeprefix("inlet.") in FLOWS


def labels_of(rig: Rig) -> dict[str, tuple[str, str]]:
    """The logs' own names and units, as ``Observations.labels`` holds them."""
    if "labels" not in rig.kept:
        names = {
            "pressure_drop" if key == DROP else "flow": one
            for key, one in rig.quantities.items()
            if key == DROP or is_flow(key)
        }
        labels = {key: (without_unit(one.name), one.unit) for key, one in names.items()}
        channel = rig.instruments[0].channels[0]
        if (clock := channel.clock) is not None and not (log := channel.record.log).is_clock(clock):
            unit = log.unit(clock) or rig.data.units.get("time")
            labels |= {"t": ("time", unit)} if unit and si_unit(unit) == "s" else {}
        rig.kept["labels"] = labels
    return dict(rig.kept["labels"])


def in_period(rig: Rig, seconds: np.ndarray) -> np.ndarray:
    if rig.data.period is None:
        return np.isfinite(seconds)
    start, end = first_scan(rig) + np.array(rig.data.period)
    return (seconds >= start) & (seconds <= end)


def first_scan(rig: Rig) -> float:
    if "first" not in rig.kept:
        channels = [channel for one in rig.instruments for channel in one.channels]
        rig.kept["first"] = min(np.nanmin(channel.seconds("which the case needs")) for channel in channels)
    return float(rig.kept["first"])


def describe_logs(rig: Rig) -> tuple[list[tuple[str, str]], list[str]]:
    """Lines for ``check``, and notes for the run."""
    lines = [
        line for record in rig.records if not rig.holds_points(record) for line in _described(rig, record)
    ]
    lines += [(key, f"from {one.channels[0].header!r} in {one.unit}") for key, one in rig.quantities.items()]
    if rig.sensor_map:
        matched = [f"{sensor.name} = {one.channels[0].header!r} in {one.unit}" for sensor, one in rig.sensors]
        lines.append(("sensors", ", ".join(matched)))
    notes = []
    for channel in dict.fromkeys(channel for record in rig.records for channel in rig.used(record)):
        where = f"{channel.record.log.name}: column {channel.header!r}"
        if np.isnan(channel.values).all():
            notes.append(f"{where} has no readings, and is left out")
        elif channel.marked:
            notes.append(
                f"{where}: {channel.marked:,} cells mark an open circuit or an error, and are left out"
            )
    if rig.sensor_map:
        unused = [
            header
            for record in rig.records
            if not rig.holds_points(record)
            for header in _unused(rig, record, "K")
        ]
        notes += [f"temperatures with no position in the sensor map are left out: {listed(unused)}"] * bool(
            unused
        )
    return lines, notes


def _unused(rig: Rig, record: Record, si: str | None = None) -> list[str]:
    """The headers that nothing reads, or just those of readings in one SI unit."""
    log, used = record.log, {channel.column for channel in rig.used(record)} | {*record.clocks}
    return [
        header
        for column, header in enumerate(log.headers)
        if header and column not in used
        if not si
        or ("\ufffd" not in header and si_unit(log.unit(column)) == si and not is_about_a_channel(header))
    ]


def _described(rig: Rig, record: Record) -> list[tuple[str, str]]:
    log = record.log
    ignored = _unused(rig, record)
    lines = [("data file", f"{log.name} (a column for each instrument, {len(log):,} rows)")]
    return lines + [("ignored columns", listed(ignored, 20))] * bool(ignored)
