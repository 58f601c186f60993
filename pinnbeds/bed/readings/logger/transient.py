"""A transient's logs as histories."""

from itertools import pairwise
from typing import Any

import numpy as np

from pinnbeds.bed.readings.logger.channels import Channel
from pinnbeds.bed.readings.logger.history import bin_means, bin_scatter, straight_bins
from pinnbeds.bed.readings.logger.logged import (
    Logged,
    Trace,
    describe_logs,
    first_scan,
    in_period,
    is_flow,
    kind_of,
    typed,
)
from pinnbeds.bed.readings.logger.rig import Instrument, Rig
from pinnbeds.bed.readings.logger.sensor_map import Sensor
from pinnbeds.errors import InputError
from pinnbeds.io.case import Case

_ELAPSED = 1e8
"""Seconds. A larger time is a date."""


def read_histories(case: Case, rig: Rig) -> Logged:
    zero = _zero(case, rig)
    settings = {key: _history(case, rig, key, zero) for key in rig.quantities}
    traces = [trace for sensor, one in rig.sensors if (trace := _trace(rig, sensor, one, zero))]
    description, notes = describe_logs(rig)
    last = max((trace.t[-1] for trace in traces if trace.t is not None), default=0.0)
    for key in rig.quantities:
        notes += _gaps(case, rig, key, zero, last)
    description.append(("time", "from the first scan that is used" if zero else "as the log counts it"))
    return Logged(
        rig, settings, traces, rig.records[0].log.name, zero=zero, description=description, notes=notes
    )


def _gaps(case: Case, rig: Rig, key: str, zero: float, last: float) -> list[str]:
    """A history must reach as far as the readings, which end at ``last``. A gap within it gets a note."""
    t = _scans(rig, rig.quantities[key], zero)[0]
    if len(t) < 2:
        return []
    steps, slack = np.diff(t), 0.01 * max(last, t[-1])
    if max(t[0] - 2 * steps[0], last - t[-1] - 2 * steps[-1]) > slack:
        covers = f"{t[0]:g} to {t[-1]:g} s, but the sensors run from 0 to {last:g} s"
        raise case.error(key, f"its column covers only {covers}: choose their common part with data.period")
    widest = steps.argmax()
    is_gap = steps[widest] > slack + 3 * np.median(steps)
    return [
        f"{key} has no value from {t[widest]:g} to {t[widest + 1]:g} s, and is interpolated there"
    ] * bool(is_gap)


def time_zero(case: Case, first: float, is_clock: bool) -> float:
    """A clock has no zero of its own, and nor has a bed whose initial state is the ``first`` readings."""
    initial = case.document["initial"]
    from_readings = isinstance(initial, dict) and initial.get("temperature") == "data"
    return first if is_clock or first > _ELAPSED or from_readings else 0.0


def _zero(case: Case, rig: Rig) -> float:
    """Elapsed times keep their own zero, unless the log says nothing of the inputs since then."""
    first = first_scan(rig)
    if rig.data.period is not None:
        return first + rig.data.period[0]
    channel = rig.instruments[0].channels[0]
    times = np.unique(channel.seconds("")[:100])
    is_unlogged = bool(rig.quantities) and not 0 <= first <= 2 * np.nanmin(np.diff(times), initial=np.inf)
    return first if is_unlogged else time_zero(case, first, channel.record.log.is_clock(channel.clock or 0))


def _scans(
    rig: Rig, instrument: Instrument, zero: float, unit: str | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Every reading in order of time."""
    parts = []
    for channel in instrument.channels:
        t, values = channel.seconds("which a transient needs"), instrument.values(channel, unit)
        if not rig.holds_points(channel.record):
            _require_order(channel, t)
        known = np.isfinite(values) & in_period(rig, t) & (t >= zero)
        parts.append((t[known] - zero, values[known]))
    spans = sorted((t.min(), t.max()) for t, _ in parts if len(t))
    if any(later[0] < earlier[1] for earlier, later in pairwise(spans)):
        raise InputError(
            f"{instrument.channels[0].record.log.name}: other files hold {instrument.name!r} over the same "
            "times: give each run its own [[conditions]] with its data.file"
        )
    t, values = (np.concatenate(column) for column in zip(*parts, strict=True))
    order = np.argsort(t, kind="stable")
    return t[order], values[order]


def _require_order(channel: Channel, t: np.ndarray) -> None:
    rows = np.flatnonzero(np.isfinite(t) & np.isfinite(channel.values))
    if len(rows) < 2:
        return
    steps = np.diff(t[rows]) * (1 if (np.diff(t[rows]) >= 0).mean() >= 0.5 else -1)
    if (steps < 0).any():
        raise InputError(
            f"{channel.record.log.place(rows[1:][steps < 0][0])}: the time goes back by "
            f"{-steps[steps < 0][0]:g} s: correct a clock that was set, or put each run in its own file"
        )


def _history(case: Case, rig: Rig, key: str, zero: float) -> dict[str, Any] | str:
    instrument = rig.quantities[key]
    t, values = _scans(rig, instrument, zero)
    if not len(t):
        raise case.error(key, "its column has no value in data.period: correct the period")
    same = np.concatenate([[0], np.flatnonzero(np.diff(t)) + 1, [len(t)]])
    t, values = t[same[:-1]], bin_means(same, values)
    edges = straight_bins(t, values)
    t, values = bin_means(edges, t), bin_means(edges, values)
    if is_flow(key):  # a meter's noise about zero is no flow in either direction
        values[np.abs(values) < 0.005 * np.abs(values).max()] = 0
    accuracy = {"accuracy": rig.accuracies[key]} if key in rig.accuracies else {}
    if not np.ptp(values):
        return " +- ".join([typed(values[0], instrument.unit), *map(str, accuracy.values())])
    table = {"time": [f"{one:.12g} s" for one in t], "value": [typed(one, instrument.unit) for one in values]}
    return {"column": None, "unit": None} | table | accuracy


def _trace(rig: Rig, sensor: Sensor, instrument: Instrument, zero: float) -> Trace | None:
    kind, si = kind_of(instrument)
    t, values = _scans(rig, instrument, zero, si)
    if not len(t):
        return None
    moves = any(isinstance(at, str) and at for at in sensor.place.values())
    edges = np.arange(len(t) + 1) if moves else straight_bins(t, values)
    times = bin_means(edges, t)
    place = {
        key: np.interp(times, *_scans(rig, rig.movers[at], zero, "m"))
        if isinstance(at, str)
        else np.full(len(times), at)
        for key, at in sensor.place.items()
        if at != ""
    }
    source = rig.records.index(instrument.channels[0].record)
    scatter = bin_scatter(edges, t, values)
    return Trace(sensor, kind, source, place, bin_means(edges, values), np.diff(edges), scatter, times)
