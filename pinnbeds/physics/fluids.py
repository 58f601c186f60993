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
    """Wang et al. (2024), Table 3, which takes the pressure in MPa.

    The paper gives no range. Within this one the laws are within 7 % of CoolProp's reference equations.
    """
    p = pressure / 1e6
    return Fluid(
        density=lambda T: 480.19 * p / T,
        viscosity=lambda T: 0.4646e-6 * T**0.66,
        conductivity=lambda T: 0.1448 * (T / 273) ** 0.68 * (1 + 2.5e-3 * p**1.17 * (T / 273) ** -1.85),
        heat_capacity=lambda T: 5200.0,
        gas=True,
        limits=(60 + 20 * p, 1800.0),
    )


def chebyshev(terms: Sequence[Any], s: Any) -> Any:
    """Clenshaw's sum of a Chebyshev series."""
    twice, last, before = 2 * s, 0.0, 0.0
    for term in terms[:0:-1]:
        last, before = twice * last - before + term, last
    return s * last - before + terms[0]


def fitted(sample: Callable[[np.ndarray], np.ndarray], low: float, high: float) -> tuple[Law, float]:
    """A positive, smooth law through ``sample(T)``, level outside [low, high], and its relative error.

    Its logarithm is a Chebyshev series in T^(-1/4). That spreads out the cold end, where properties
    change fastest, so that about ten terms span a whole phase.
    """
    cold, hot = low**-0.25, high**-0.25
    nodes = np.polynomial.chebyshev.chebpts2(65)
    values = sample((hot + (cold - hot) * (nodes + 1) / 2) ** -4)
    if not (np.isfinite(values).all() and values.min() > 0):
        raise ValueError("a property has no value in part of the range")
    basis = np.polynomial.chebyshev.chebvander(nodes, len(nodes) - 1)
    series = np.linalg.solve(basis, np.log(values))
    errors = np.abs(np.cumsum(basis * series, axis=1) - np.log(values)[:, None]).max(axis=0)
    degree = next((n for n in range(1, 32) if errors[n] < 5e-5), 32)
    terms = series[: degree + 1].tolist()

    def law(T: Any) -> Any:
        clipped = (((T - low) ** 2 + 1e-8) ** 0.5 - ((T - high) ** 2 + 1e-8) ** 0.5 + (low + high)) / 2
        return math.e ** chebyshev(terms, (2 * clipped**-0.25 - (cold + hot)) / (cold - hot))

    return law, float(errors[degree])
