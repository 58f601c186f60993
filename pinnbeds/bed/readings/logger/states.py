"""A steady case's logs as conditions, each with the means of its scans."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from pinnbeds.bed.readings.logger.logged import (
    Logged,
    Trace,
    describe_logs,
    is_flow,
    kind_of,
    typed,
)
from pinnbeds.bed.readings.logger.rig import DROP, Instrument, Rig
from pinnbeds.bed.readings.logger.scans import Scans, column_unit, gathered, scan_interval
from pinnbeds.bed.readings.logger.sensor_map import Sensor
from pinnbeds.bed.readings.logger.signals import Signals, UnsteadyError, spikes
from pinnbeds.bed.readings.logger.steady import find_conditions, joined
from pinnbeds.errors import InputError
from pinnbeds.io.case import Case
from pinnbeds.io.units import conversion

_PLACES = 1e-4
"""In metres. Logged positions that are closer than this are one."""
_DRIFTS = (
    "the log is not steady: %s over these scans. Log until it settles, choose a steady part as "
    'data.period = ["1 h", "2 h"], or fit a transient with [initial]. If each row is a steady state of its '
    'own, set data.columns.time = ""'
)
_TWO_LEVELS = (
    "%s from one steady level to another, while no input of the case does: take the one that changed from "
    'its column, as flow_rate = { column = "Air (kg/h)" }, or choose one run with data.period or data.where'
)


def read_states(case: Case, rig: Rig) -> list[Logged]:
    inputs = [one for key, one in rig.quantities.items() if key != DROP]
    readings = [one for key, one in rig.quantities.items() if key == DROP] + [one for _, one in rig.sensors]
    description, notes = describe_logs(rig)
    scans = gathered(case, rig, inputs, readings, notes)
    found = _conditions(scans, len(inputs), len(readings))
    used = np.zeros(len(scans.values), bool)
    used[np.concatenate(found)] = True
    if not used.all():
        left = f"{(~used).sum():,} of {len(used):,} scans lie outside the steady stretches, and are left out"
        notes.append(f"{left} ({scans.where(np.flatnonzero(~used))})")
    zero = {
        key: 0.005 * np.abs(scans.of(one, used)).max() for key, one in rig.quantities.items() if is_flow(key)
    }
    states = _tared([_state(scans, rows, zero) for rows in found], notes)
    states = [state for state in states if state.traces or state.rows or state.settings.get(DROP)] or states
    first = replace(states[0], description=description + states[0].description, notes=notes + states[0].notes)
    return [first, *states[1:]]


def _tared(states: list[Logged], notes: list[str]) -> list[Logged]:
    """With no flow, pressure sensors show their zeros, and any hydrostatic head. Those are subtracted."""

    def taps(state: Logged) -> dict[str, float]:
        return {trace.sensor.name: float(trace.value[0]) for trace in state.traces if trace.kind == "p"}

    def is_still(state: Logged) -> bool:
        return any(is_flow(key) and text.split()[0] == "0" for key, text in state.settings.items())

    zeros = next((taps(state) for state in states if is_still(state) and taps(state)), {})
    if not zeros or any(taps(state).keys() - zeros.keys() for state in states):
        return states
    notes.append("each pressure sensor's reading at no flow is taken as its zero")
    return [
        replace(
            state,
            traces=[
                replace(trace, value=trace.value - zeros.get(trace.sensor.name, 0.0))
                for trace in state.traces
                if not (trace.kind == "p" and is_still(state))
            ],
        )
        for state in states
    ]


def _conditions(scans: Scans, inputs: int, readings: int) -> list[np.ndarray]:
    """Each file is judged by itself, and so is each stay of a probe that rests at its places."""
    rig, rows, columns = scans.rig, np.arange(len(scans.values)), [*range(inputs + readings)]
    moving = [one for sensor, one in rig.sensors if rig.movers.keys() & sensor.place.values()]
    fixed = [column for column in columns if scans.instruments[column] not in moving]
    travel = np.abs(np.diff(scans.values[:, inputs + readings :], axis=0))
    moves = np.flatnonzero((travel > 5 * _PLACES).any(axis=1)) + 1
    rests = len(moves) < len(rows) / 3
    parts = np.split(rows, np.union1d(np.flatnonzero(np.diff(scans.source)) + 1, moves[: len(moves) * rests]))
    if len(moves) and rests:  # without the scans in which it is on its way
        parts = [part for part in parts if 10 * len(part) >= max(map(len, parts))]
    found, faults = [], []
    for part in parts:
        interval = abs(scan_interval(rig.used(rig.records[scans.source[part[0]]])[-1]) or 0) or None
        try:
            with _signals(scans, columns if rests else fixed, inputs, part) as signals:
                found.append([part[own] for own in find_conditions(signals, interval)])
        except InputError as fault:
            faults.append(fault)
    if not found:
        raise faults[0]
    if len(found) == 1:
        return found[0]
    with _signals(scans, fixed, inputs, rows) as signals:
        return joined(signals, found)


@contextmanager
def _signals(scans: Scans, columns: list[int], inputs: int, rows: np.ndarray) -> Iterator[Signals]:
    """Those of the columns that these rows fill. A drift in them is told in the files' own names."""
    columns = [column for column in columns if np.isfinite(scans.values[rows, column]).any()]
    instruments = [scans.instruments[column] for column in columns]
    values = np.asfortranarray(scans.values[np.ix_(rows, np.array(columns, int))])
    try:
        yield Signals(values, inputs, np.array([one.is_in("K") for one in instruments], bool))
    except UnsteadyError as fault:
        one, text = instruments[fault.column], _TWO_LEVELS if fault.settles else _DRIFTS
        change = (
            f"{one.channels[0].header!r} changes by {abs(fault.change):.3g} {column_unit(scans.rig, one)}"
        )
        raise InputError(f"{scans.where(rows[fault.rows])}: {text % change}") from None


def _state(scans: Scans, rows: np.ndarray, zero: dict[str, float]) -> Logged:
    rig = scans.rig
    notes: list[str] = []
    settings, noise = {}, {}
    for key, one in rig.quantities.items():
        factor, offset = conversion(one.unit, column_unit(rig, one))
        values = scans.of(one, rows)
        values = (
            (_without_spikes(values, 0.0, one.name, notes) - offset) / factor
            if key == DROP
            else (values - offset) / factor
        )
        mean, count, scatter = _summary(values)
        error = scatter / max(count, 1) ** 0.5
        # A meter at rest shows its noise, or a little under zero.
        if key in zero and abs(mean) <= zero[key] and (mean < 0 or mean < 4 * error):
            mean, error = 0.0, 0.0
        accuracy = f" +- {rig.accuracies[key]}" if key in rig.accuracies else ""
        settings[key] = typed(mean, one.unit) + accuracy if count else None
        if error > 1e-10 * abs(mean):
            noise[key] = f"{error:.4g} {one.unit}".strip()
    traces = [trace for sensor, one in rig.sensors for trace in _traces(scans, rows, sensor, one, notes)]
    sources = [
        source
        for source, record in enumerate(rig.records)
        if rig.holds_points(record) and rig.quantities.keys() - {DROP}
    ]
    own = {source: np.sort(scans.row[rows][scans.source[rows] == source]) for source in sources}
    origin = scans.where(rows)
    description = [("rows", f"{len(rows):,} ({origin})")]
    return Logged(rig, settings, traces, origin, own, noise, description=description, notes=notes)


def _without_spikes(values: np.ndarray, least: float, name: str, notes: list[str]) -> np.ndarray:
    """A spike departs by ``least``, or else by a twentieth of the value, and far more than the scatter."""
    values = values[np.isfinite(values)]
    if (is_spike := spikes(values, least or 0.05 * abs(values.sum()) / max(len(values), 1))).any():
        notes.append(f"{is_spike.sum():,} of {len(values):,} scans of {name} are spikes, and are left out")
    return values[~is_spike]


def _summary(values: np.ndarray) -> tuple[float, int, float]:
    """The mean, the count and the standard deviation."""
    count = len(values)
    return (
        float(values.mean()) if count else np.nan,
        count,
        float(values.std(ddof=1)) if count > 1 else np.nan,
    )


def _traces(scans: Scans, rows: np.ndarray, sensor: Sensor, one: Instrument, notes: list[str]) -> list[Trace]:
    """A mean for each place that the sensor was at."""
    rig, (kind, si) = scans.rig, kind_of(one)
    factor, offset = conversion(column_unit(rig, one), si)
    fixed = {key: at for key, at in sensor.place.items() if not isinstance(at, str)}
    logged = {key: rig.movers[at] for key, at in sensor.place.items() if isinstance(at, str) and at}
    stays = [rows]
    for mover in logged.values():
        stays = [part for stay in stays for part in _by_place(stay, scans.of(mover, stay))]
    traces = []
    for stay in stays:
        values = _without_spikes(scans.of(one, stay), 2.0 if kind == "T" else 0.0, sensor.name, notes)
        mean, count, scatter = _summary(values)
        if count:
            at = fixed | {key: scans.of(mover, stay).mean() for key, mover in logged.items()}
            columns = (np.array([number]) for number in (mean * factor + offset, count, scatter * factor))
            place = {key: np.array([value]) for key, value in at.items()}
            traces.append(Trace(sensor, kind, rig.records.index(one.channels[0].record), place, *columns))
    return traces


def _by_place(rows: np.ndarray, at: np.ndarray) -> list[np.ndarray]:
    order = np.argsort(at, kind="stable")[: np.isfinite(at).sum()]
    gaps, far = np.diff(at[order]) > _PLACES, np.diff(at[order] // (10 * _PLACES)) > 0
    parts = np.split(order, np.flatnonzero(gaps) + 1)
    if any(np.ptp(at[part]) > 10 * _PLACES for part in parts if len(part)):  # it never rests
        parts = np.split(order, np.flatnonzero(gaps | far) + 1)
    return [np.sort(rows[part]) for part in parts]
