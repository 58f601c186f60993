"""The fluid between the walls' temperatures, at the channel's pressure."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.integrate import cumulative_trapezoid
from scipy.interpolate import CubicSpline

from pinnbeds.io.channel.conditions import FluidInChannel
from pinnbeds.physics import realgas

_KNOTS = 1025


@dataclass(frozen=True, eq=False)
class Isobar:
    """Properties at even steps of the enthalpy, in which they are smooth even near the critical point."""

    h: np.ndarray
    T: np.ndarray
    volume: np.ndarray
    viscosity: np.ndarray
    potential: np.ndarray
    """Kirchhoff's integral of the conductivity over temperature, whose gradient is minus the heat flux."""

    @classmethod
    def of(cls, case: FluidInChannel) -> Self:
        fluid, P, channel = case.fluid.substance, case.fluid.pressure, case.channel
        cold, hot = (float(realgas.density(fluid, T, P)) for T in (channel.cold_wall, channel.hot_wall))
        rho = np.geomspace(cold, hot, 8 * _KNOTS)
        state = realgas.properties(fluid, rho, realgas.temperature(fluid, rho, P))
        potential = cumulative_trapezoid(state["kappa"], state["T"], initial=0)
        columns = CubicSpline(state["h"], [state["T"], 1 / rho, state["mu"], potential], axis=1)
        h = np.linspace(state["h"][0], state["h"][-1], _KNOTS)
        return cls(h, *columns(h))

    def at(self, T: np.ndarray, values: np.ndarray) -> np.ndarray:
        """One of the tabulated properties, at these temperatures."""
        return np.interp(T, self.T, values)
