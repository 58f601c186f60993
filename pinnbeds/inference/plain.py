"""Errors and a verdict for a fit whose readings have no more than an accuracy each."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from pinnbeds.inference.assessment import RESOLUTION, Assessment
from pinnbeds.inference.errors import Errors
from pinnbeds.inference.quantity import Quantity
from pinnbeds.inference.weak import UNDETERMINED, inseparable, tied_groups

GROSS = 0.05
"""A pattern in the misfit of this share of the readings' range is a wrong model, whatever their accuracy."""


@dataclass(frozen=True)
class Observed:
    name: str
    residual: np.ndarray
    slopes: np.ndarray
    """Shape (readings, unknowns), with the equations kept satisfied."""
    places: np.ndarray
    """Shape (readings, coordinates)."""
    value: np.ndarray
    """The readings, or anything with their range."""
    accuracy: float | None = None


@dataclass(frozen=True)
class Judgement:
    std: np.ndarray
    correlation: np.ndarray
    determined: np.ndarray
    reasons: list[str]

    @property
    def covariance(self) -> np.ndarray:
        return self.correlation * np.outer(self.std, self.std)


def judge(observed: Sequence[Observed], values: Mapping[str, float]) -> Judgement:
    """The fit is taken to weight each quantity by its accuracy, or else by its own scatter."""
    names, sizes = list(values), np.array([abs(value) or 1.0 for value in values.values()])
    quantities, noises, start = [], [], 0
    for one in observed:
        count, scale = len(one.residual), np.ptp(one.value) or np.abs(one.value).max() or 1.0
        places = (one.places - one.places.min(axis=0)) / (np.ptp(one.places, axis=0) + 1e-300)
        noise = max(one.accuracy or np.sqrt(np.mean(one.residual**2)), RESOLUTION * scale)
        rows, start, ones = np.arange(start, start + count), start + count, np.ones(count)
        stated = one.accuracy and one.accuracy / scale
        known: dict[str, Any] = {"stated": stated, "least_noise": noise, "calibrated": True} if stated else {}
        quantities.append(Quantity(one.name, rows, scale * ones, places, 0 * ones, **known))
        noises.append(noise * ones)
    slopes = np.vstack([one.slopes for one in observed]) * sizes
    residual = np.concatenate([one.residual for one in observed])
    fit = Assessment(residual, slopes, Errors(np.concatenate(noises)), quantities)
    determined = fit.budget.std < UNDETERMINED
    reasons = list(_misfits(fit))
    for group in tied_groups(fit.budget.correlation, np.flatnonzero(~determined).tolist()):
        tied = {names[n]: values[names[n]] for n in group}
        text = inseparable(tied, fit.budget.covariance[np.ix_(group, group)])
        reasons.append(f"{text}: add readings that depend on it, or fix a value")
    return Judgement(fit.budget.std * sizes, fit.budget.correlation, determined, reasons)


def _misfits(fit: Assessment) -> Iterator[str]:
    beyond = [quantity.name for quantity in fit.beyond_stated()]
    for quantity in fit.quantities:
        if quantity.name in beyond or fit.pattern(quantity) > GROSS:
            miss = np.sqrt(np.mean(fit.residual[quantity.rows] ** 2))
            yield (
                f"the model cannot fit {quantity.name}, missing by {miss:.3g} rms: "
                "check the equations, their conditions and the data"
            )
