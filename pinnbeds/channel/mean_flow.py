"""The channel's mean profiles from an eddy viscosity, in milliseconds.

They are good to about a tenth, so they never give a temperature. They size a simulation's grid, and tell
how the profile moves when a wall, the pressure or the flow does.
"""

from dataclasses import dataclass

import numpy as np
from scipy.integrate import cumulative_trapezoid

from pinnbeds.channel.isobar import Isobar

_KARMAN, _DAMPING = 0.41, 17.0
"""Of Johnson and King's eddy viscosity, here in semi-local wall units."""
_CORE = 0.08
"""The eddy viscosity far from the walls, in units of the friction velocity and the half-height."""
_TURBULENT_PRANDTL = 0.9
_NODES, _PASSES = 161, 80


@dataclass(frozen=True, eq=False)
class MeanFlow:
    y: np.ndarray
    T: np.ndarray
    bulk_velocity: float
    friction_reynolds: np.ndarray
    """At the cold and the hot wall, on the half-height."""


def mean_flow(
    isobar: Isobar,
    height: float,
    *,
    bulk_velocity: float | None = None,
    friction_reynolds: float = 100.0,
    flux_ratio: float = 1.0,
) -> MeanFlow:
    """At a bulk velocity, or else at the cold wall's friction Reynolds number.

    ``flux_ratio`` is the cold wall's heat flux over the hot wall's. All the fluid cools alike to supply it.
    """
    y = height * (1 - np.cos(np.linspace(0, np.pi, _NODES))) / 2
    distance, half = np.array([y, height - y]), height / 2
    table = 1 / isobar.volume, isobar.viscosity, np.gradient(isobar.potential, isobar.h)

    def integral(values: np.ndarray) -> np.ndarray:
        return cumulative_trapezoid(values, y, initial=0)

    h = np.interp(y, [0, height], isobar.h[[0, -1]])
    stress = np.full(2, (friction_reynolds * isobar.viscosity[0] / half) ** 2 * isobar.volume[0])
    for _ in range(_PASSES):
        rho, mu, conduction = (np.interp(h, isobar.h, values) for values in table)
        friction = np.sqrt(stress[:, None] * rho)
        near = _KARMAN * distance * friction * np.expm1(-distance * friction / mu / _DAMPING) ** 2
        core = _CORE * half * np.sqrt(stress.mean() * rho)
        eddy = core * np.tanh(near.min(axis=0) / core)

        # The stress falls linearly from the cold wall, as far as no slip at the hot one needs.
        even, sloped = integral(1 / (mu + eddy)), integral(y / height / (mu + eddy))
        fall = even[-1] / sloped[-1]
        speed = integral(rho * stress[0] * (even - fall * sloped))[-1] / (mass := integral(rho))[-1]
        cold = stress[0] * (bulk_velocity / speed if bulk_velocity else 1)
        stress = np.sqrt(stress * cold * [1, fall - 1])

        flux = flux_ratio + (1 - flux_ratio) * mass / mass[-1]
        rise = integral(flux / (conduction + eddy / _TURBULENT_PRANDTL))
        h += (isobar.h[0] + np.ptp(isobar.h) * rise / rise[-1] - h) / 2
    reynolds = half * np.sqrt(stress / isobar.volume[[0, -1]]) / isobar.viscosity[[0, -1]]
    return MeanFlow(y, np.interp(h, isobar.h, isobar.T), float(speed), reynolds)
