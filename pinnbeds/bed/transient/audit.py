"""Whether a transient's readings hold the heat that the stated flow brought. It needs no fit."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np
from scipy.integrate import cumulative_trapezoid

from pinnbeds.bed import equations
from pinnbeds.bed.model import Bed, State
from pinnbeds.bed.parameters import Parameters
from pinnbeds.bed.readings.observations import Samples
from pinnbeds.bed.study import Condition, Study
from pinnbeds.bed.transient.course import Course, initial_temperature
from pinnbeds.bed.transient.energy import heat_content, integral
from pinnbeds.bed.trust import accuracies

_MOST_SCANS = 300
_SIGMAS = 3.0
_STOPPED = 0.02
"""The share of the highest flow below which it counts as none."""
_SCALING = ("bed.", "solid.", "fluid.heat_capacity", "inlet.mass_flux", "inlet.velocity", "inlet.flow_rate")
"""The inputs that the heat held or the heat brought is roughly in proportion to."""
Scan = tuple[float, np.ndarray, np.ndarray]
"""A time, the heights that were read, and their mean temperatures."""


@dataclass(frozen=True)
class Audit:
    """Heat per cross-section between the outermost readings, from the first scan to the one at ``time``."""

    time: float
    held: float
    brought: float
    allowed: tuple[float, float]
    """The least and most that ``held - brought`` could be, were the case right."""

    @property
    def excess(self) -> float:
        """How far the difference lies outside what is allowed; negative if within."""
        low, high = self.allowed
        return max(low - (self.held - self.brought), self.held - self.brought - high)

    def __str__(self) -> str:
        gained, moved = ("gained", "brought") if self.held > 0 else ("lost", "took")
        start = f"by {self.time:g} s the readings have {gained}"
        if self.held * self.brought <= 0:
            return f"{start} heat that the stated flow did not carry"
        return f"{start} {self.held / self.brought:.2f} times the heat that the stated flow {moved}"


def _means(keys: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    distinct, which = np.unique(keys, return_inverse=True)
    return distinct, np.bincount(which, values) / np.bincount(which)


def _scans(samples: Samples) -> Iterator[Scan]:
    assert samples.t is not None
    times, heights = np.unique(samples.t), np.unique(samples.y)
    few = times[np.unique(np.linspace(0, len(times) - 1, _MOST_SCANS).round().astype(int))]
    if len(samples.t) < 4 * len(heights) or len(heights) > _MOST_SCANS:  # profiles, each at its own heights
        yield from ((t, *_means(samples.y[samples.t == t], samples.value[samples.t == t])) for t in few)
        return
    logs = [_means(samples.t[samples.y == y], samples.value[samples.y == y]) for y in heights]
    few = few[(few >= max(log[0][0] for log in logs)) & (few <= min(log[0][-1] for log in logs))]
    for t, T in zip(few, np.transpose([np.interp(few, *log) for log in logs]), strict=True):
        yield t, heights, T


def _comparable(bed: Bed, samples: Samples, stop: float) -> list[Scan]:
    """The initial state and the scans before ``stop``, over the heights that they all span."""
    scans = [scan for scan in _scans(samples) if len(scan[1]) >= 3 and scan[0] < stop]
    if scans and scans[0][0] > 0:
        y = (
            np.unique(bed.initial_temperature.points["y"])
            if callable(bed.initial_temperature)
            else scans[0][1]
        )
        scans.insert(0, (0.0, y, initial_temperature(bed, {"y": y}) * np.ones_like(y)))
    if len(scans) < 2 or (low := max(y[0] for _, y, _ in scans)) >= (high := min(y[-1] for _, y, _ in scans)):
        return []
    return [
        (t, at := np.r_[low, y[(y > low) & (y < high)], high], np.array(np.interp(at, y, T)))
        for t, y, T in scans
    ]


def _along(y: np.ndarray, values: np.ndarray) -> tuple[float, float]:
    """The trapezoid rule, and its error: half the gap between those of the odd and of the even points."""
    odd, even = ([0, *range(first, len(y) - 1, 2), -1] for first in (1, 2))
    gap = np.trapezoid(values[odd], y[odd]) - np.trapezoid(values[even], y[even])
    return float(np.trapezoid(values, y)), abs(float(gap)) / 2


def _released(course: Course, parameters: Parameters, scans: list[Scan]) -> np.ndarray:
    """By the walls and the source, up to each scan."""
    times, scan = (
        np.array([t for t, _, _ in scans]),
        np.repeat(range(len(scans)), [len(y) for _, y, _ in scans]),
    )
    y, T = (np.concatenate(column) for column in list(zip(*scans, strict=True))[1:])
    s = State.of(course.at(times[scan]), parameters, {"y": y}, {"T": T}, {"T": {"y": 0.0}})
    sources = equations.HEAT.source(s) * np.ones_like(y)
    strips = (sources[1:] + sources[:-1]) / 2 * np.diff(y) * (np.diff(scan) == 0)
    return cumulative_trapezoid(np.bincount(scan[1:], strips), times, initial=0)


def audited(condition: Condition, study: Study) -> Audit | None:
    """The scan that fares worst, or None if no balance can be drawn up.

    It covers the time until the flow first stops or turns, in a bed that is uniform across.
    """
    bed, samples = condition.bed, condition.observations.samples["T"]
    if bed.stagnant or bed.axes != ("y",) or {"heat_capacity", "heat_source"} & study.bounds.keys():
        return None
    doubts = accuracies.doubted(condition, True)
    shares = [
        a.of(value := condition.inputs[key]) / value for key, a in doubts.items() if key.startswith(_SCALING)
    ]
    sensor = max(accuracies.THERMOMETER.size, 0 if samples.accuracy is None else samples.accuracy.max())
    return _audit(
        Course.of(bed), condition.given, study.bounds, samples, float(np.linalg.norm(shares)), sensor
    )


def _audit(
    course: Course,
    given: Parameters,
    unknowns: Collection[str],
    samples: Samples,
    share: float,
    sensor: float,
) -> Audit | None:
    """``share`` is the accuracy of flow over capacity, and ``sensor`` that of a temperature."""
    bed, fine = course.bed, np.union1d(np.linspace(0, course.bed.duration, 4097), course.breaks)
    flux = course.at(fine).mass_flux * np.ones_like(fine)
    moving = np.abs(flux) > _STOPPED * np.abs(flux).max()
    way = np.sign(flux[moving.argmax()])
    ended = np.maximum.accumulate(moving) & (~moving | (way * flux < 0))
    if not (scans := _comparable(bed, samples, fine[ended].min(initial=np.inf))):
        return None
    times, every = np.array([t for t, _, _ in scans]), np.concatenate([T for _, _, T in scans])
    content, enthalpy = (
        heat_content(equations.HEAT, bed, given, every),
        integral(bed.fluid.heat_capacity, every),
    )
    held, coarse = np.array([_along(y, content(T)) for _, y, T in scans]).T
    held, doubt = held - held[0], coarse + coarse[0]

    # Between two scans each end's temperature is only known to lie between its two readings.
    ends = np.array([T[[0, -1]] for _, _, T in scans])
    passed = np.diff(np.interp(times, fine, cumulative_trapezoid(flux, fine, initial=0)), prepend=0)
    changes = np.diff(enthalpy(ends), axis=0, prepend=enthalpy(ends[:1]))
    stated = _released(course, given, scans)
    brought = np.cumsum(passed * ((enthalpy(ends) - changes / 2) @ [1, -1])) + stated
    doubt += np.cumsum(np.abs(passed) * np.abs(changes).sum(axis=1) / 2) + np.abs(stated) / 5

    warmer = every.min() + 1e-6
    per_kelvin = (
        content(warmer) * np.ptp(scans[0][1]) + 2**0.5 * enthalpy(warmer) * np.cumsum(np.abs(passed))
    ) / 1e-6
    doubt += _SIGMAS * np.hypot(share * np.maximum.accumulate(np.abs(brought)), sensor * per_kelvin)

    # Conduction, and a solid that lags, each move the heat content times some length across both ends. That
    # length is unknown, but no front is steeper than its height over it.
    steepest = max(np.abs(np.diff(T) / np.diff(y)).max() for _, y, T in scans[1:])
    length = min(np.ptp(every) / max(steepest, 1e-9), bed.length)
    spread = way * length * ((content(ends) - content(ends[0])) @ [1, -1])
    least, most = np.minimum(spread, 0) - doubt, np.maximum(spread, 0) + doubt

    # A wall of unknown coefficient may have passed any heat, but only in the direction that it leans.
    walls = {name: 1.0 for name in unknowns if name.startswith("wall_")}
    leaning = np.diff(_released(course, {**given, **walls}, scans) - stated, prepend=0) if walls else 0 * held
    for bound, sign in ((least, -1), (most, 1)):
        bound[np.cumsum(np.maximum(sign * leaning, 0)) > 0.01 * np.cumsum(np.abs(leaning))] = sign * np.inf
    audits = [Audit(times[n], held[n], brought[n], (least[n], most[n])) for n in range(1, len(times))]
    worst = max(audits, key=lambda one: one.excess)
    return worst if worst.excess > 0 else max(audits, key=lambda one: abs(one.brought))
