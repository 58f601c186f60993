"""Fluids that flow through a bed: properties as functions of temperature at the working pressure."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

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
