"""A steady case's logs as conditions, each with the means of its scans."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from pinnbeds.bed.readings.logger.channels import Channel
from pinnbeds.bed.readings.logger.logged import (
    Logged,
    Trace,
    describe_logs,
    in_period,
    is_flow,
    kind_of,
    typed,
)
from pinnbeds.bed.readings.logger.rig import DROP, Instrument, Rig
from pinnbeds.bed.readings.logger.sensor_map import MAP_REMEDY, Sensor
from pinnbeds.bed.readings.logger.steady import Signals, UnsteadyError, find_conditions, joined, spikes
from pinnbeds.errors import InputError
from pinnbeds.io.case import Case
from pinnbeds.io.units import conversion

_PLACES = 1e-4
"""In metres. Logged positions that are closer than this are one."""
_ALIGN = "to match its rows with those of the other files"
_DRIFTS = (
    "the log is not steady: %s over these scans. Log until it settles, choose a steady part as "
    'data.period = ["1 h", "2 h"], or fit a transient with [initial]. If each row is a steady state of its '
    'own, set data.columns.time = ""'
)
_TWO_LEVELS = (
    "%s from one steady level to another, while no input of the case does: take the one that changed from "
    'its column, as flow_rate = { column = "Air (kg/h)" }, or choose one run with data.period or data.where'
)


@dataclass(frozen=True)
class _Scans:
    """The rows of all logs, one below the other, with a column for each instrument.

    The columns are the inputs, the readings, and then the logged positions. Temperatures are in K.
    """

    rig: Rig
    instruments: list[Instrument]
    values: np.ndarray
    source: np.ndarray
    row: np.ndarray

    def of(self, instrument: Instrument, rows: np.ndarray) -> np.ndarray:
        return self.values[rows, self._columns[id(instrument)]]

    @cached_property
    def _columns(self) -> dict[int, int]:
        return {id(one): column for column, one in enumerate(self.instruments)}

    def where(self, rows: np.ndarray) -> str:
        """As the lines of the files."""
        visits = np.split(rows, np.flatnonzero((np.diff(rows) > 1) | (np.diff(self.source[rows]) != 0)) + 1)
        first = self.rig.records[self.source[rows[0]]].log
        spans = []
        for visit in visits[:4]:
            log = self.rig.records[self.source[visit[0]]].log
            ends = dict.fromkeys(sorted(log.lines[self.row[visit[[0, -1]]]]))
            spans.append(" to ".join(map(str, ends)) + (f" of {log.name}" if log is not first else ""))
        more = f" and {len(visits) - 4} more" if len(visits) > 4 else ""
        return f"{first.name}: {first.sheet.line}{'s' * (len(rows) > 1)} {', '.join(spans)}{more}"


def read_states(case: Case, rig: Rig) -> list[Logged]:
    inputs = [one for key, one in rig.quantities.items() if key != DROP]
    readings = [one for key, one in rig.quantities.items() if key == DROP] + [one for _, one in rig.sensors]
    description, notes = describe_logs(rig)
    scans = _gathered(case, rig, inputs, readings, notes)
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


def _unit(rig: Rig, instrument: Instrument) -> str:
    if instrument in rig.movers.values():
        return "m"
    return "K" if instrument.is_in("K") else instrument.unit


def _gathered(
    case: Case, rig: Rig, inputs: list[Instrument], readings: list[Instrument], notes: list[str]
) -> _Scans:
    instruments, parts = [*inputs, *readings, *rig.movers.values()], []
    for source, record in enumerate(rig.records):
        own = [channel for one in readings for channel in one.channels if channel.record is record]
        holds_points = rig.holds_points(record)
        if not own and not (holds_points and inputs):
            continue
        if not (used := own or rig.used(record)):
            remedy = "give each file its own [[conditions]], or add the column"
            raise InputError(f"{record.log.name}: has no column {inputs[0].name!r}: {remedy}")
        base = max(used, key=lambda one: np.isfinite(one.values).sum())
        values = np.column_stack([_on_rows(rig, one, base, one not in readings) for one in instruments])
        is_read = holds_points | np.isfinite(values[:, len(inputs) : len(inputs) + len(readings)]).any(axis=1)
        if rig.data.period is not None:
            is_read &= in_period(rig, base.seconds("which data.period needs"))
        lacks = is_read & np.isnan(values[:, : len(inputs)]).any(axis=1)
        if lacks.any():
            name = inputs[np.isnan(values[lacks.argmax()]).argmax()].name
            if holds_points or lacks.sum() == is_read.sum():
                raise InputError(f"{record.log.place(lacks.argmax())}: has no {name!r}: fill in every row")
            notes.append(
                f"{record.log.place(lacks.argmax())}: has no {name!r}: {lacks.sum():,} such rows are left out"
            )
        rows = np.flatnonzero(is_read & ~lacks)
        rows = rows[::-1] if (_interval(base) or 0) < 0 else rows
        parts.append((values[rows], np.full(len(rows), source), rows))
    if not parts:
        raise case.error("data", f"names no reading: {MAP_REMEDY}, or a pressure_drop from its column")
    if not sum(len(rows) for *_, rows in parts):
        raise case.error("data", "no row holds a reading: check the columns, and data.period")
    return _Scans(rig, instruments, *(np.concatenate(column) for column in zip(*parts, strict=True)))


def _on_rows(rig: Rig, instrument: Instrument, base: Channel, is_needed: bool) -> np.ndarray:
    """Its values at the scans of ``base``. A channel with times of its own goes to the nearest scan."""
    found = np.full(len(base.values), np.nan)
    own = [channel for channel in instrument.channels if channel.record is base.record]
    for channel in own or instrument.channels * is_needed:
        values = instrument.values(channel, _unit(rig, instrument))
        if _is_beside(channel, base):
            found = values
            continue
        at, t = base.seconds(_ALIGN), channel.seconds(_ALIGN)
        order = np.argsort(at)[: np.isfinite(at).sum()]
        reach = abs(_interval(base) or 0.0)
        known = np.isfinite(values) & (t >= at[order[0]] - reach) & (t <= at[order[-1]] + reach)
        found[order[np.interp(t[known], at[order], np.arange(len(order))).round().astype(int)]] = values[
            known
        ]
    return _bridged(found, _unit(rig, instrument)) if is_needed else found


def _is_beside(channel: Channel, base: Channel) -> bool:
    """Whether each row of the two is one scan."""
    if channel.record is not base.record or channel.clock == base.clock:
        return channel.record is base.record
    try:
        return bool(np.array_equal(channel.seconds(_ALIGN), base.seconds(_ALIGN), equal_nan=True))
    except InputError:
        log = base.record.log
        if not np.array_equal(log.text(channel.clock or 0), log.text(base.clock or 0)):
            raise
        return True


def _bridged(values: np.ndarray, unit: str) -> np.ndarray:
    """In a log, an input was level over a gap if it is so on both sides."""
    known = np.flatnonzero(np.isfinite(values))
    if len(values) < 30 or len(known) in (0, len(values)):
        return values
    after = np.searchsorted(known, np.arange(len(values)))
    low, high = values[known[np.maximum(after - 1, 0)]], values[known[np.minimum(after, len(known) - 1)]]
    is_level = np.abs(high - low) <= (0.5 if unit == "K" else 0.02 * np.abs(low))
    return np.where(
        np.isnan(values) & is_level & (after > 0) & (after < len(known)), (low + high) / 2, values
    )


def _interval(channel: Channel) -> float | None:
    """The usual seconds from row to row, which are negative if the newest is first."""
    if channel.clock is None:
        return None
    try:
        steps = np.diff(channel.record.head.seconds(channel.clock))
    except InputError:  # steady rows need no times
        return None
    return float(np.median(steps)) if len(steps := steps[np.isfinite(steps)]) and steps.any() else None


def _conditions(scans: _Scans, inputs: int, readings: int) -> list[np.ndarray]:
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
        interval = abs(_interval(rig.used(rig.records[scans.source[part[0]]])[-1]) or 0) or None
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
def _signals(scans: _Scans, columns: list[int], inputs: int, rows: np.ndarray) -> Iterator[Signals]:
    """Those of the columns that these rows fill. What is found unsteady in them gets the files' own names."""
    columns = [column for column in columns if np.isfinite(scans.values[rows, column]).any()]
    instruments = [scans.instruments[column] for column in columns]
    values = np.asfortranarray(scans.values[np.ix_(rows, np.array(columns, int))])
    try:
        yield Signals(values, inputs, np.array([one.is_in("K") for one in instruments], bool))
    except UnsteadyError as fault:
        one, text = instruments[fault.column], _TWO_LEVELS if fault.settles else _DRIFTS
        change = f"{one.channels[0].header!r} changes by {abs(fault.change):.3g} {_unit(scans.rig, one)}"
        raise InputError(f"{scans.where(rows[fault.rows])}: {text % change}") from None


def _state(scans: _Scans, rows: np.ndarray, zero: dict[str, float]) -> Logged:
    rig = scans.rig
    notes: list[str] = []
    settings, noise = {}, {}
    for key, one in rig.quantities.items():
        factor, offset = conversion(one.unit, _unit(rig, one))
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


def _traces(
    scans: _Scans, rows: np.ndarray, sensor: Sensor, one: Instrument, notes: list[str]
) -> list[Trace]:
    """A mean for each place that the sensor was at."""
    rig, (kind, si) = scans.rig, kind_of(one)
    factor, offset = conversion(_unit(rig, one), si)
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
