"""A condition's sensors in the bed's frame."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pinnbeds.bed.case import BedSection
from pinnbeds.bed.readings.axes import Placement, in_bed
from pinnbeds.bed.readings.labels import own_labels
from pinnbeds.bed.readings.logger.logged import Logged, Trace
from pinnbeds.bed.readings.logger.rig import Rig
from pinnbeds.bed.readings.logger.sensor_map import SensorMap
from pinnbeds.bed.readings.positions import locate
from pinnbeds.bed.readings.samples import Samples, joined
from pinnbeds.bed.readings.section import COORDINATES, DataSection
from pinnbeds.errors import InputError
from pinnbeds.io.stated import read_accuracy
from pinnbeds.io.tables import Settings, read_with
from pinnbeds.io.tables.table import SI, listed
from pinnbeds.io.units import conversion


@dataclass(frozen=True)
class Placed:
    samples: dict[str, Samples]
    placement: Placement
    labels: dict[str, tuple[str, str]]
    notes: list[str]


def place_sensors(
    logged: Logged, data: DataSection, bed: BedSection, needed: Collection[str]
) -> Placed | None:
    rig, samples, labels = logged.rig, {}, {}
    outside: list[str] = []
    if not (rig.sensor_map and logged.traces):
        return None
    for kind in dict.fromkeys(sorted(trace.kind for trace in logged.traces)[::-1]):
        traces = [trace for trace in logged.traces if trace.kind == kind]
        points = _points(traces, rig.sensor_map)
        known = (kind, bed, data.axes, data.origin, tuple(needed), *(at.tobytes() for at in points.values()))
        if known not in rig.kept:
            rig.kept[known] = located(points, rig.sensor_map, data, bed, ("y",) if kind == "p" else needed)
            if kind == "p" and traces[0].t is None:
                _require_falling(logged.rig, traces, rig.kept[known][1])
        x, y, placement, axes = rig.kept[known]
        every = replace(joined([_samples(trace, data, rig.sensor_map) for trace in traces]), x=x, y=y)
        inside = in_bed(x, y, bed)
        outside += [] if every.sensor is None or inside.all() else np.unique(every.sensor[~inside]).tolist()
        if inside.any():
            samples[kind] = every.taken(inside)
        unit = next(one.unit for sensor, one in rig.sensors if sensor is traces[0].sensor)
        labels[kind] = (kind, unit)
        labels |= axes
    notes = [f"{rig.sensor_map.name}: not in the bed, and left out: {listed(outside, 20)}"] if outside else []
    return Placed(samples, placement, labels, notes)


def _points(traces: list[Trace], sensor_map: SensorMap) -> dict[str, np.ndarray]:
    keys = list(dict.fromkeys(key for trace in traces for key in trace.place))
    for trace in traces:
        if lacking := [key for key in keys if key not in trace.place and trace.kind == "T"]:
            raise InputError(f"{sensor_map.name}: sensor {trace.sensor.name} has no {lacking[0]}: fill it in")
    return {
        key: np.concatenate([trace.place.get(key, trace.value * np.nan) for trace in traces]) for key in keys
    }


def located(
    points: dict[str, np.ndarray],
    sensor_map: SensorMap,
    data: DataSection,
    bed: BedSection,
    needed: Collection[str],
) -> tuple[np.ndarray, np.ndarray, Placement, dict[str, tuple[str, str]]]:
    """As a table of points in the map's own units would be."""
    units = {key: sensor_map.units.get(key, "m") for key in points}
    frame = pd.DataFrame(
        {f"{key} ({unit})": points[key] / conversion(unit, "m")[0] for key, unit in units.items()}
    )
    table = read_with(frame, COORDINATES, Settings())
    table = replace(table, sheet=replace(table.sheet, name=sensor_map.name))
    coordinates, placement, _ = locate(table, np.arange(len(table)), data, bed, needed)
    return *placement.place(coordinates, bed), placement, own_labels(table, placement)


def _require_falling(rig: Rig, traces: list[Trace], y: np.ndarray) -> None:
    """Judged over the whole log, since one condition may have no flow."""
    means = {
        sensor.name: np.nanmean(one.values(one.channels[0], "Pa"))
        for sensor, one in rig.sensors
        if one.is_in("Pa") and np.isfinite(one.channels[0].values).any()
    }
    p = np.array([means.get(trace.sensor.name, trace.value[0]) for trace in traces])
    if np.ptp(y) and np.ptp(p) and np.corrcoef(y, p)[0, 1] > 0.8:
        raise InputError(
            f"{rig.records[traces[0].source].log.name}: the pressure rises along the flow: check the "
            "sensors' positions and axes.flow, or give the loss over the whole bed as data.pressure_drop"
        )


def _samples(trace: Trace, data: DataSection, sensor_map: SensorMap) -> Samples:
    """Not yet placed."""
    sensor, ones = trace.sensor, np.ones(len(trace.value))
    try:
        stated = read_accuracy(sensor.accuracy, SI[trace.kind]) if sensor.accuracy else None
        if stated and stated.relative and trace.kind == "T":
            raise ValueError(f"{sensor.accuracy!r} is ambiguous: give it in K")
    except ValueError as fault:
        raise InputError(f"{sensor_map.name}: the accuracy of {sensor.name}: {fault}") from None
    stated = stated or getattr(data.accuracy, trace.kind)
    accuracy = np.abs(stated.of(trace.value)) * ones if stated else None
    source, names = np.full(len(ones), trace.source), np.full(len(ones), sensor.name)
    return Samples(
        ones, ones, trace.value, ones, accuracy, source, trace.scans * ones, trace.t, names, trace.scatter
    )
