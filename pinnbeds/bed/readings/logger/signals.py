"""The columns of a steady log, with their noise and the drift that does not matter."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

TEMPERATURE_DRIFT = 0.005
"""Of the span of all the temperatures. It moves a fitted parameter by about as much."""
DRIFT = 0.01
"""Of the value of anything else."""
_LEAST_DRIFT = 0.1
_MOST_NOISE = 3.0
"""In K: a larger change between two scans is no noise."""
LONG = 10
"""Scans. Nobody types so many for one condition, so they too make a log."""
_MEDIAN_TO_STD = 1.4826


class UnsteadyError(ValueError):
    """The signal ``column`` changes by ``change`` over ``rows``, more than noise explains."""

    def __init__(self, rows: np.ndarray, column: int, change: float, settles: bool = False) -> None:
        super().__init__(column)
        self.rows, self.column, self.change, self.settles = rows, column, change, settles


@dataclass(frozen=True)
class Signals:
    """A column for each input and then for each reading. Only the readings may have gaps."""

    values: np.ndarray
    inputs: int
    kelvin: np.ndarray
    """Which columns are temperatures, in K."""

    @cached_property
    def thermometers(self) -> np.ndarray:
        return np.flatnonzero(self.kelvin[self.inputs :]) + self.inputs

    @cached_property
    def _floor(self) -> np.ndarray:
        low, high = np.fmin.reduce(self.values), np.fmax.reduce(self.values)
        floor = 0.1 * DRIFT * np.maximum(-low, high)
        if self.kelvin.any():
            # With no thermometer in the bed, a temperature only sets the fluid's properties.
            span = high[self.kelvin].max() - (low[self.kelvin].min() if len(self.thermometers) else 0.0)
            floor[self.kelvin] = max(TEMPERATURE_DRIFT * span, _LEAST_DRIFT)
        return np.maximum(floor, 1e-300)

    @cached_property
    def _digit(self) -> np.ndarray:
        """The step of a last digit that flickers."""
        digits = []
        for column, values in enumerate(self.values.T):
            steps = np.abs(np.diff(values)[:-1][values[2:] == values[:-2]])
            steps = steps[
                (steps > 0) & (steps < (_MOST_NOISE if self.kelvin[column] else 0.1 * abs(values).max()))
            ]
            digits.append(1.01 * steps.min() if len(steps) > 2 else 0.0)
        return np.array(digits)

    def drift(self, level: np.ndarray) -> np.ndarray:
        """The change that does not matter, for the first columns at this ``level``."""
        first = slice(level.shape[-1])
        share = np.where(self.kelvin[first], 0.0, DRIFT)
        return np.maximum(self._floor[first] + share * np.abs(level), self._digit[first])

    def most_noise(self, level: np.ndarray) -> np.ndarray:
        first = slice(level.shape[-1])
        others = 10 * (self._floor[first] + DRIFT * np.abs(level))
        return np.where(self.kelvin[first], _MOST_NOISE + 2 * self._floor[first], others)

    def noise(self, start: int, end: int, columns: int | None = None) -> np.ndarray:
        """Of one scan near these rows. First differences see through steps, and second through drift."""
        start = max(min(start, end - 30), end - 2000, 0)
        block = self.values[start : max(end, start + 30), :columns]
        most = self.most_noise(np.fmax.reduce(np.abs(block)))
        steps = [np.diff(values[np.isfinite(values)]) for values in block.T]
        steps = [
            np.where(np.abs(step) <= limit, step, np.nan) for step, limit in zip(steps, most, strict=True)
        ]
        found = []
        for changes, variance in ((steps, 2), ([np.diff(step) for step in steps], 6)):
            typical = np.array([_median_size(change) for change in changes])
            if columns is None and len(alike := self.thermometers):  # few scans tell each one's noise poorly
                pooled = _median_size(np.concatenate([changes[column] for column in alike]))
                typical[self.kelvin] = np.fmax(typical[self.kelvin], pooled)
            found.append(_MEDIAN_TO_STD * typical / variance**0.5)
        noise = np.fmax(np.fmin(*found), self._digit[:columns] / 2)
        # The rows nearby may be at higher flows, whose noise is larger.
        return np.fmin(noise, self.most_noise(self.values[end - 1, :columns]) / 3)


def spikes(values: np.ndarray, least: float) -> np.ndarray:
    """Among steady scans, those that lie over ``least`` from the rest and far outside their scatter."""
    if len(values) < LONG:
        return np.zeros(len(values), bool)
    departure = np.abs(values - np.median(values))
    return departure > least + 10 * _MEDIAN_TO_STD * np.median(departure)


def _median_size(values: np.ndarray) -> float:
    """On the high side by about twice its standard error."""
    values = np.abs(values[np.isfinite(values)])
    return float(np.median(values) * (1 + 2 / len(values) ** 0.5)) if len(values) else np.nan


def column_means(block: np.ndarray) -> np.ndarray:
    counts = np.isfinite(block).sum(axis=0)
    return np.nansum(block, axis=0) / np.where(counts, counts, np.nan)
