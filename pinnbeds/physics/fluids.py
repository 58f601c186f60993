"""Fluids that flow through a bed: properties as functions of temperature at the working pressure."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

Law = Callable[[Any], Any]


@dataclass(frozen=True)
class Fluid:
    """SI property laws. A ``gas`` has a density proportional to the local pressure."""

    density: Law
    viscosity: Law
    conductivity: Law
    heat_capacity: Law
    gas: bool
    limits: tuple[float, float] = (0.0, float("inf"))
    """The temperatures between which the laws hold."""


def helium(pressure: float) -> Fluid:
    """Wang et al. (2024), Table 3, which takes the pressure in MPa."""
    p = pressure / 1e6
    return Fluid(
        density=lambda T: 480.19 * p / T,
        viscosity=lambda T: 0.4646e-6 * T**0.66,
        conductivity=lambda T: 0.1448 * (T / 273) ** 0.68 * (1 + 2.5e-3 * p**1.17 * (T / 273) ** -1.85),
        heat_capacity=lambda T: 5200.0,
        gas=True,
    )


def chebyshev(terms: Sequence[Any], s: Any) -> Any:
    """Clenshaw's sum of a Chebyshev series."""
    twice, last, before = 2 * s, 0.0, 0.0
    for term in terms[:0:-1]:
        last, before = twice * last - before + term, last
    return s * last - before + terms[0]


def fitted(sample: Callable[[np.ndarray], np.ndarray], low: float, high: float) -> tuple[Law, float]:
    """A positive, smooth law through ``sample(T)``, level outside [low, high], and its relative error."""
    nodes = np.polynomial.chebyshev.chebpts2(65)
    logs = np.log(sample(low + (high - low) * (nodes + 1) / 2))
    for degree in range(2, 25):
        terms = np.polynomial.chebyshev.chebfit(nodes, logs, degree).tolist()
        error = float(np.abs(chebyshev(terms, nodes) - logs).max())
        if error < 3e-5:
            break

    def law(T: Any) -> Any:
        s = (2 * T - low - high) / (high - low)
        clipped = (((s + 1) ** 2 + 1e-10) ** 0.5 - ((s - 1) ** 2 + 1e-10) ** 0.5) / 2
        return math.e ** chebyshev(terms, clipped)

    return law, error
