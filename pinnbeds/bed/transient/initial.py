"""Where a transient starts and ends, and an initial state made of its first readings."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from pinnbeds.bed.model import Bed, Points
from pinnbeds.bed.readings.observations import Observations
from pinnbeds.io.case import Case

_MOST_ERRORS, _MOST_DOUBTS = 64, 12


def patterns(count: int, most: int) -> np.ndarray:
    """Rows that stand for so many independent errors: one each, or of very many, a few random mixtures."""
    return (
        np.eye(count)
        if count <= most
        else np.random.default_rng(0).choice([-1, 1], (most, count)) / most**0.5
    )


@dataclass(frozen=True, eq=False)
class FirstReadings:
    """A smooth field through some readings, and level beyond them."""

    points: Points
    values: np.ndarray
    extents: dict[str, float]
    """The bed's size along each axis."""
    sensors: tuple[str, ...]
    doubted: np.ndarray | None = None
    """Near each reading, the share of the way to another likely field: one that is straight, and goes on."""

    @cached_property
    def _axes(self) -> list[str]:
        return [axis for axis, where in self.points.items() if np.ptp(where) > 1e-3 * self.extents[axis]]

    def _scaled(self, points: Points) -> np.ndarray:
        return np.stack(np.broadcast_arrays(*(points[a] / self.extents[a] for a in self._axes)), axis=-1)

    def _through(self, values: np.ndarray, at: np.ndarray, smooth: bool = False) -> np.ndarray:
        from scipy.interpolate import PchipInterpolator, RBFInterpolator

        places, which = np.unique(self._scaled(self.points).round(9), axis=0, return_inverse=True)
        means = np.bincount(which.ravel(), values) / np.bincount(which.ravel())
        if len(self._axes) == 1:
            line = places[:, 0]
            return PchipInterpolator(line, means)(at[:, 0]) if smooth else np.interp(at[:, 0], line, means)
        spread = np.linalg.matrix_rank(places - places[0], tol=1e-3) == len(self._axes)
        # A whole simulated field is too much for one linear system.
        neighbours = 60 if len(places) > 2000 else None
        kernel = "thin_plate_spline" if smooth and spread else "linear"
        return RBFInterpolator(places, means, neighbours, kernel=kernel)(at)

    def __call__(self, points: Points) -> Any:
        if not self._axes:
            return float(self.values.mean())
        scaled, own = self._scaled(points), self._scaled(self.points)
        at, box = scaled.reshape(-1, len(self._axes)), (own.min(axis=0), own.max(axis=0))
        near = np.clip(at, *box)
        found = self._through(self.values, near, smooth=True)
        if self.doubted is not None:
            mirrored = np.clip(2 * near - at, *box)
            other = 2 * self._through(self.values, near) - self._through(self.values, mirrored)
            found += self._through(self.doubted, near) * (other - found)
        return found.reshape(scaled.shape[:-1])

    def doubts(self) -> Iterator["FirstReadings"]:
        """The state if it were otherwise between and beyond the readings, in one part after another."""
        if self._axes:
            order = np.lexsort(self._scaled(self.points).T)
            for part in np.array_split(order, min(len(order), _MOST_DOUBTS)):
                yield replace(self, doubted=1.0 * np.isin(np.arange(len(order)), part))

    def errors(self, accuracy: np.ndarray | float) -> Iterator[tuple[str, "FirstReadings"]]:
        """The state if one reading after another were ``accuracy`` higher, with its sensor's name."""
        count = len(self.values)
        names = self.sensors if count <= _MOST_ERRORS else ("",) * _MOST_ERRORS
        for name, pattern in zip(names, patterns(count, _MOST_ERRORS), strict=True):
            yield name, replace(self, values=self.values + pattern * accuracy)


def started(case: Case, bed: Bed, observations: Observations) -> tuple[Bed, Observations]:
    """The bed until the last reading. First readings that it starts from are no longer observations."""
    samples = observations.samples.get("T")
    if samples is None or samples.t is None or not samples.t.max() > 0:
        raise case.error("data", "a transient needs temperatures at later times: give the file a time column")
    if samples.t.min() < 0:
        raise case.error(
            "data", "some readings are from before time zero, when the bed has its initial state"
        )
    bed = replace(bed, duration=float(samples.t.max()))
    if bed.initial_temperature != "data":
        return bed, observations
    first = _first_scan(samples.t, samples.sensor)
    own = samples.taken(first)
    state = FirstReadings(
        bed.inside({"x": own.x, "y": own.y}),
        own.value,
        _extents(bed),
        tuple(map(str, own.sensor)) if own.sensor is not None else ("",) * len(own.value),
    )
    later = observations.samples | {"T": samples.taken(~first)}
    return replace(bed, initial_temperature=state), replace(observations, samples=later)


def recorded(bed: Bed, observations: Observations) -> dict[str, Any]:
    """What a summary must keep of a transient condition, besides its case. Nothing of a steady one."""
    if (state := bed.initial_temperature) is None:
        return {}
    first = (
        {axis: at.tolist() for axis, at in (state.points | {"T": state.values}).items()}
        if callable(state)
        else None
    )
    return {
        "duration": bed.duration,
        "time_zero": observations.zero,
        "first_readings": first,
    }


def resumed(bed: Bed, entry: Mapping[str, Any]) -> Bed:
    """The inverse of ``recorded``."""
    if first := entry["first_readings"]:
        points = {axis: np.array(first[axis]) for axis in bed.axes}
        state = FirstReadings(points, np.array(first["T"]), _extents(bed), ("",) * len(first["T"]))
        bed = replace(bed, initial_temperature=state)
    return replace(bed, duration=entry["duration"])


def _extents(bed: Bed) -> dict[str, float]:
    return {"x": bed.width, "y": bed.length}


def _first_scan(t: np.ndarray, sensor: np.ndarray | None) -> np.ndarray:
    """A logger may read its sensors one after another, so a scan lasts until one is read again."""
    if sensor is None:
        return t == t.min()
    order = np.argsort(t, kind="stable")
    again = np.setdiff1d(np.arange(len(t)), np.unique(sensor[order], return_index=True)[1])
    return (t == t.min()) | (t < t[order[again[0]]] if len(again) else False)
