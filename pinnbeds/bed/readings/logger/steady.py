"""Which rows of a table are repeated scans of one steady state.

In a *table of conditions* the inputs change from each row to the next, and equal inputs make a condition.
Otherwise the rows are scans. A *hold* is a run of scans over which the inputs stay level, and its steady
*stretch* is its last part, at least a third, over which nothing drifts. A *log* is scanned without pause, so
it also shows the bed on its way from one state to the next.
"""

import numpy as np
import pandas as pd

from pinnbeds.bed.readings.logger.hold import Hold, hold_start
from pinnbeds.bed.readings.logger.signals import LONG, Signals, UnsteadyError, column_means

SETTLING = 600.0
"""Seconds. Temperatures that were read closer together than this are a log."""


def find_conditions(signals: Signals, interval: float | None) -> list[np.ndarray]:
    """The rows of each steady condition. ``interval`` is the usual time from row to row, if known."""
    inputs = signals.values[:, : signals.inputs]
    is_log = bool(len(signals.thermometers) and interval is not None and interval < SETTLING)
    if is_log or not _is_table(signals):
        return joined(signals, [[rows] for rows in _stretches(signals, is_log)])
    groups = pd.DataFrame(inputs).assign(one=0).groupby([*range(signals.inputs), "one"], sort=False)
    return sorted((_at_one_level(signals, [*rows[:, None]]) for rows in groups.indices.values()), key=min)


def _is_table(signals: Signals) -> bool:
    """Whether most rows differ from the last by more than noise could, or by the steps of a sweep."""
    inputs = signals.values[:, : signals.inputs]
    steps = np.diff(inputs, axis=0)
    if not len(steps) or (np.abs(steps) <= signals.most_noise(inputs[1:])).all(axis=1).mean() < 0.45:
        return True
    if len(steps) < 4:
        return False
    persists = (steps[1:] * steps[:-1] > 0).mean(axis=0) > 0.75  # noise keeps its sign a third of the time
    deliberate = (np.abs(steps) > 0.3 * signals.drift(inputs[1:])).mean(axis=0) > 0.5
    warming = signals.kelvin[: signals.inputs] & bool(len(signals.thermometers))
    return bool((persists & deliberate & ~warming).any())


def _stretches(signals: Signals, is_log: bool) -> list[np.ndarray]:
    end = taken = len(signals.values)
    edges = [end]
    while edges[-1]:
        edges.append(hold_start(signals, edges[-1]))
    longest = int(-np.diff(edges).min())
    found: list[np.ndarray] = []
    unsteady = Hold(signals, 0, 0, 0)
    while end:
        hold = Hold(signals, hold_start(signals, end), end, taken)
        if (rows := hold.stretch(is_log or longest >= LONG, longest)) is not None:
            found.append(rows)
            end = taken = int(rows[0])
            continue
        if hold.end - hold.start > unsteady.end - unsteady.start:
            unsteady = hold
        end = hold.start
    if not found:
        raise unsteady.fault()
    return found[::-1]


def joined(signals: Signals, parts: list[list[np.ndarray]]) -> list[np.ndarray]:
    """The conditions of several parts of a log, with those at the same inputs made one."""
    groups: list[list[np.ndarray]] = []
    levels = np.empty((0, signals.inputs))
    for part in parts:
        earlier = len(groups)
        for rows in part:
            level = signals.values[rows, : signals.inputs].mean(axis=0)
            distance = (np.abs(levels[:earlier] - level) / signals.drift(level)).max(axis=1, initial=0)
            if earlier and distance.min() <= 0.5:
                groups[distance.argmin()].append(rows)
            else:
                groups.append([rows])
                levels = np.vstack([levels, level])
    return [_at_one_level(signals, group) for group in groups]


def _at_one_level(signals: Signals, visits: list[np.ndarray]) -> np.ndarray:
    """Rows that were gathered from several places for their equal inputs must agree in temperature."""
    rows = np.sort(np.concatenate(visits))
    if len(visits) < 2 or not len(columns := signals.thermometers):
        return rows
    levels = np.array([column_means(signals.values[visit]) for visit in visits])
    change = np.nan_to_num(np.fmax.reduce(levels) - np.fmin.reduce(levels))
    if (excess := (change - signals.most_noise(column_means(levels)))[columns]).max() > 0:
        column = int(columns[excess.argmax()])
        raise UnsteadyError(rows, column, float(change[column]), settles=True)
    return rows
