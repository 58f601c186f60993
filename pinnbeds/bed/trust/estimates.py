"""The unknowns with their standard errors, and whether the data determine them."""

from dataclasses import dataclass
from itertools import compress

import numpy as np

from pinnbeds.bed.trust.substitution import Substitution
from pinnbeds.bed.trust.tiles import DENSE, pattern, tiles
from pinnbeds.training import uncertainty
from pinnbeds.training.formulation import Term
from pinnbeds.training.levenberg_marquardt import Fit
from pinnbeds.training.misfit import Misfit

_UNDETERMINED = 0.3
"""The relative error past which a value says next to nothing."""


@dataclass(frozen=True)
class Estimate:
    value: float
    std: float
    size: float
    """What relative errors are relative to: the value, unless that may be zero."""
    determined: bool
    shift: float
    """How far the value would move if the solver's fields took the network's place."""
    bound: str | None
    correlation: dict[str, float]


def estimates(fit: Fit, checks: list[Substitution]) -> dict[str, Estimate]:
    errors = uncertainty.estimate(fit.misfit, _partitions(fit.misfit))
    changes = (c.series.weight * (c.solver - c.network) for check in checks for c in check.comparisons)
    shifts = errors.shift(
        [np.zeros(term.count) if term.name == "prior" else next(changes) for term in fit.misfit.terms]
    )
    doubt = max(
        check.condition.pressure_doubt / (check.condition.bed.working_pressure or 1) for check in checks
    )
    names, found = [unknown.name for unknown in fit.unknowns], {}
    for n, (unknown, theta) in enumerate(zip(fit.unknowns, fit.theta, strict=True)):
        value, slope = unknown.value(theta), unknown.slope(theta)
        size = max(abs(value), unknown.small)
        at = [
            side
            for side, b in zip(("min", "max"), unknown.bounds, strict=True)
            if abs(value - b) < 1e-6 * size
        ]
        parts = [slope * errors.std[n], slope * errors.fragility[n] / 2, slope * shifts[n]]
        parts.append(doubt * value if unknown.name in ("permeability", "forchheimer") else 0.0)
        found[unknown.name] = Estimate(
            value=float(value),
            std=float(np.linalg.norm(parts)),
            size=float(size),
            determined=bool(slope * np.hypot(errors.std[n], errors.fragility[n]) < _UNDETERMINED * size),
            shift=float(slope * shifts[n]),
            bound=at[0] if at else None,
            correlation=dict(zip(names, errors.correlation[n].tolist(), strict=True)),
        )
    return found


def _plane(term: Term) -> tuple[np.ndarray, np.ndarray]:
    places = list(term.points.values())
    return places[0], places[-1]


def _partitions(misfit: Misfit) -> list[uncertainty.Partition]:
    """Clusters within which the misfit may be correlated: whole conditions, and tiles of the bed."""
    dense = [term.count >= DENSE for term in misfit.terms]
    correlated = any(
        pattern(tiles(*_plane(term), 8), block[:, 0]) > 0
        for term, block in compress(zip(misfit.terms, misfit.blocks, strict=True), dense)
    )
    clusters = [[np.full(term.count, model) for term, model in zip(misfit.terms, misfit.models, strict=True)]]
    clusters += [
        [tiles(*_plane(t), side) for t in misfit.terms] for side in ((8, 4, 3) if correlated else (8,))
    ]
    return [[labels if many else None for labels, many in zip(each, dense, strict=True)] for each in clusters]
