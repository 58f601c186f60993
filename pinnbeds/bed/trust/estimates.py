"""The unknowns with their errors, and whether the data determine them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from pinnbeds.bed.laws import PARAMETERS
from pinnbeds.bed.trust.review import Review
from pinnbeds.bed.trust.setup import Setup
from pinnbeds.bed.unknowns import typical
from pinnbeds.errors import UntrustedError
from pinnbeds.inference.assessment import Assessment
from pinnbeds.inference.estimate import Budget
from pinnbeds.inference.weak import UNDETERMINED, profile_interval

_MOST_PROFILED = 12
"""Conditions. A profile solves each some tens of times."""
_WIDEST = 20.0
"""The ratio of an interval's ends past which its middle is no value."""


@dataclass(frozen=True)
class Estimate:
    value: float
    std: float
    budget: dict[str, float]
    determined: bool
    interval: tuple[float | None, float | None] | None = None
    """From the profile likelihood, where the misfit is far from quadratic."""


def estimates(review: Review, budget: Budget, profiled: bool) -> dict[str, Estimate]:
    """``budget`` is in the units of the trained variables."""
    found = {}
    for name, n in review.sought.items():
        slope, share = review.slopes[n], review.relative[n] * budget.std[n]
        parts = {
            source: slope * error for source, error in budget.of(n).items() if error > 1e-3 * budget.std[n]
        }
        determined = not review.weak[n] and share < UNDETERMINED
        found[name] = Estimate(review.values()[name], slope * budget.std[n], parts, bool(determined))
        curved = share > UNDETERMINED / 2 if review.unknowns[n].scale is None else not determined
        if profiled and curved and len(review.rig.setups) <= _MOST_PROFILED:
            found[name] = _with_interval(found[name], review, n, budget)
    return found


def _with_interval(estimate: Estimate, review: Review, n: int, budget: Budget) -> Estimate:
    fit, sought = review.fit, list(review.sought.values())
    others = np.linalg.qr(fit.errors.whiten(np.delete(fit.slopes, sought, axis=1)))[0]

    def residuals(own: np.ndarray) -> np.ndarray:
        values = review.values(np.bincount(sought, own, len(review.theta)))
        white = fit.errors.whiten(fit.residual + review.rig.by_setup(lambda setup: setup.changed(values)))
        return white - others @ (others.T @ white)

    covariance = fit.estimator.root @ fit.estimator.root.T
    widening = max(budget.std[n], fit.fragility[n]) / covariance[n, n] ** 0.5
    room = review.room[:, sought]
    try:
        ends = profile_interval(
            residuals,
            np.zeros(len(sought)),
            sought.index(n),
            covariance[np.ix_(sought, sought)],
            room,
            widening,
        )
    except UntrustedError:
        return estimate
    low, high = (
        None if end is None else float(review.unknowns[n].value(review.theta[n] + end)) for end in ends
    )
    if low is None or high is None or not 0 < high < _WIDEST * low:
        return replace(estimate, determined=False, interval=None if ends == (None, None) else (low, high))
    std = max(high - estimate.value, estimate.value - low) / 1.96
    parts = {source: error * std / estimate.std for source, error in estimate.budget.items()}
    return Estimate(estimate.value, std, parts, True, (low, high))


def own_values(review: Review, names: Sequence[str]) -> dict[str, dict[str, dict[str, float]]]:
    """By parameter and condition: its value if only these were refitted, to that condition's temperatures."""
    rig, fit = review.rig, review.fit
    sizes = typical(rig.study, review.values())
    found: dict[str, dict[str, dict[str, float]]] = {}
    for setup, series, rows in rig.parts:
        acting = [name for name in names if PARAMETERS[name].acts(setup.condition.bed)]
        if series.kind != "T" or not 0 < len(acting) < len(rows):
            continue
        values = np.array([setup.solution.parameters.get(name, 0.0) for name in acting])
        scales = [value or PARAMETERS[name].scale(sizes) for name, value in zip(acting, values, strict=True)]
        columns, alone = [], Setup(setup.condition, setup.solution, [series])
        for name, value, scale in zip(acting, values, scales, strict=True):
            if (n := review.sought.get(name)) is None:
                columns.append(alone.changed({name: value + scale / 100}) * 100)
            else:
                columns.append(fit.slopes[rows, n] / review.slopes[n] * scale)
        quantity = replace(rig.quantity("T", rows), rows=np.arange(len(rows)))
        own = Assessment(fit.residual[rows], np.column_stack(columns), fit.errors.taken(rows), [quantity])
        for name, value, std in zip(acting, values + own.step * scales, own.budget.std * scales, strict=True):
            found.setdefault(name, {})[setup.condition.name] = {"value": float(value), "std": float(std)}
    return found
