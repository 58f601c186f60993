"""Unknowns that the data hardly determine: their likelihood intervals, and what is determined of them."""

from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np
import scipy.optimize
from scipy.sparse.csgraph import connected_components

UNDETERMINED = 0.3
"""The relative error past which a value says next to nothing."""
_TIED = 0.95
_REACH = 8.0


def profile_interval(
    residuals: Callable[[np.ndarray], np.ndarray],
    best: np.ndarray,
    unknown: int,
    covariance: np.ndarray,
    bounds: np.ndarray,
    widening: float = 1.0,
) -> tuple[float | None, float | None]:
    """Where chi-squared, with the others refitted, has risen by ``(1.96 widening)^2``. None if nowhere.

    ``residuals`` gives the whitened ones for any unknowns, and ``bounds`` has shape (2, unknowns).
    """
    others, least = np.arange(len(best)) != unknown, np.sum(residuals(best) ** 2)
    target, valley = 1.96 * widening, covariance[unknown] / covariance[unknown, unknown]

    def refitted(start: np.ndarray) -> tuple[np.ndarray, float]:
        def given(rest: np.ndarray) -> np.ndarray:
            trial = start.copy()
            trial[others] = rest
            return residuals(trial)

        def slopes(rest: np.ndarray) -> np.ndarray:
            return scipy.optimize.approx_fprime(rest, given, 1e-3).reshape(-1, len(rest))

        if not others.any():
            return start, np.sum(residuals(start) ** 2)
        fit = scipy.optimize.least_squares(
            given, start[others], slopes, bounds[:, others], "dogbox", 0.02, 1e-3, x_scale=1.0, max_nfev=8
        )
        start[others] = fit.x
        return start, 2 * fit.cost

    def end(sign: int) -> float | None:
        room = min(abs(bounds[int(sign > 0), unknown] - best[unknown]), _REACH)
        inside, outside, last, slope = (0.0, 0.0), None, best, valley
        distance = min(target * covariance[unknown, unknown] ** 0.5, 1.0, room)
        for _ in range(8):
            if not (move := best[unknown] + sign * distance - last[unknown]):
                return None
            point, squares = refitted(np.clip(last + move * slope, *bounds))
            slope, last, z = (point - last) / move, point, np.sqrt(max(squares - least, 0))
            if abs(z / target - 1) < 0.03:
                break
            inside, outside = ((distance, z), outside) if z < target else (inside, (distance, z))
            if outside:
                distance = np.interp(target, (inside[1], outside[1]), (inside[0], outside[0]))
            elif distance == room:
                return None
            else:
                distance = min(distance * min(1.1 * target / (z + 1e-9), 3), room)
        return float(best[unknown] + sign * distance)

    return end(-1), end(1)


def tied_groups(correlation: np.ndarray, among: Sequence[int]) -> Iterator[list[int]]:
    """Those ``among`` the unknowns, in groups that the data cannot tell apart."""
    count, labels = connected_components(np.abs(correlation[np.ix_(among, among)]) > _TIED)
    for label in range(count):
        yield [n for n, own in zip(among, labels, strict=True) if own == label]


def inseparable(values: Mapping[str, float], relative: np.ndarray) -> str:
    """Say that these are undetermined, and name the product of their powers that is determined, if any.

    ``relative`` is the covariance of their logarithms.
    """
    if len(values) == 1:
        return f"{next(iter(values))} is undetermined by these data"
    text = f"{' and '.join(values)} are undetermined, since the data cannot tell them apart"
    variances, directions = np.linalg.eigh(relative)
    largest = np.abs(directions[:, 0]).max()
    powers, error = (directions[:, 0] / largest).round(2), abs(variances[0]) ** 0.5 / largest
    if error > UNDETERMINED or min(values.values()) <= 0 or np.count_nonzero(powers) < 2:
        return text
    powers *= np.sign(powers[powers != 0][0])
    product = "".join(
        (" / " if power < 0 else " * ") + name + ("" if abs(power) == 1 else f"^{abs(power):g}")
        for name, power in zip(values, powers, strict=True)
        if power
    )
    value = np.prod(np.array(list(values.values())) ** powers)
    size = f"{value:.3g} +- {100 * error:.2g} % in SI units"
    return f"{text} (near the fit they fix only {product[3:]}, at {size})"
