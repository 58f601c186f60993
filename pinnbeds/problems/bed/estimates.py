"""The unknowns with their standard errors, and whether the data determine them."""

from dataclasses import dataclass

import numpy as np

from pinnbeds.problems.bed.substitution import Substitution
from pinnbeds.problems.bed.tiles import DENSE, pattern, tiles
from pinnbeds.training import uncertainty
from pinnbeds.training.formulation import Term
from pinnbeds.training.levenberg_marquardt import Fit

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
    terms = fit.misfit.terms
    owners, changes = [], []
    for number, check in enumerate(checks):
        changes += [c.series.weight * (c.solver - c.network) for c in check.comparisons]
        if len(terms) > len(changes) and terms[len(changes)].name == "prior":
            changes.append(np.zeros(len(terms[len(changes)].x)))
        owners += [number] * (len(changes) - len(owners))
    correlated = any(
        len(term.x) >= DENSE and pattern(tiles(term.x, term.y, 8), block[:, 0]) > 0
        for term, block in zip(terms, fit.misfit.blocks, strict=True)
    )
    sides = (8, 4, 3) if correlated else (8,)
    partitions: list[uncertainty.Partition] = [[_tiles(term, side) for term in terms] for side in sides]
    partitions.append(
        [
            np.full(len(term.x), owner) if len(term.x) >= DENSE else None
            for term, owner in zip(terms, owners, strict=True)
        ]
    )
    errors = uncertainty.estimate(fit.misfit, partitions)
    shifts, names, found = errors.shift(changes), [u.name for u in fit.unknowns], {}
    for n, (unknown, theta) in enumerate(zip(fit.unknowns, fit.theta, strict=True)):
        value, slope = unknown.value(theta), unknown.slope(theta)
        size = max(abs(value), 0.1 * (unknown.scale or 0.0))
        at = [
            side
            for side, b in zip(("min", "max"), unknown.bounds, strict=True)
            if abs(value - b) < 1e-6 * size
        ]
        found[unknown.name] = Estimate(
            value=float(value),
            std=float(slope * np.linalg.norm([errors.std[n], errors.fragility[n] / 2, shifts[n]])),
            size=float(size),
            determined=bool(slope * max(errors.std[n], errors.fragility[n]) < _UNDETERMINED * size),
            shift=float(slope * shifts[n]),
            bound=at[0] if at else None,
            correlation=dict(zip(names, errors.correlation[n].tolist(), strict=True)),
        )
    return found


def _tiles(term: Term, side: int) -> np.ndarray | None:
    return tiles(term.x, term.y, side) if len(term.x) >= DENSE else None
