"""The fluid on one isobar, tabulated against enthalpy, in which it is smooth even near the critical point."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.integrate import cumulative_trapezoid
from scipy.interpolate import CubicSpline

from pinnbeds.io.channel.conditions import FluidInChannel
from pinnbeds.physics import realgas

_KNOTS = 1025


@dataclass(frozen=True, eq=False)
class Medium:
    """Properties at even steps of the enthalpy from 0 to 1."""

    volume: np.ndarray
    viscosity: np.ndarray
    potential: np.ndarray
    """Kirchhoff's integral of the conductivity over temperature, whose gradient is minus the heat flux."""

    @cached_property
    def table(self) -> np.ndarray:
        """For each interval, the three properties at its start and their rises."""
        values = np.column_stack([self.volume, self.viscosity, self.potential])
        return np.hstack([values[:-1], np.diff(values, axis=0)]).astype(np.float32)

    @cached_property
    def diffusivity(self) -> np.ndarray:
        """The faster of the diffusion of momentum and of heat."""
        thermal = np.gradient(self.potential) * (len(self.potential) - 1)
        return np.maximum(self.viscosity, thermal) * self.volume


def at_enthalpy(values: np.ndarray, h: np.ndarray) -> np.ndarray:
    return np.interp(h, np.linspace(0, 1, len(values)), values)


@dataclass(frozen=True, eq=False)
class Scales:
    """The SI value of each of the solver's units, and the temperatures of the medium's knots."""

    length: float
    velocity: float
    density: float
    enthalpy: float
    temperatures: np.ndarray

    @property
    def time(self) -> float:
        return self.length / self.velocity

    @property
    def stress(self) -> float:
        return self.density * self.velocity**2

    @property
    def heat_flux(self) -> float:
        return self.density * self.velocity * self.enthalpy


def real_medium(case: FluidInChannel, reynolds: float) -> tuple[Medium, Scales]:
    fluid, P, channel = case.fluid.substance, case.fluid.pressure, case.channel
    cold, hot = (float(realgas.density(fluid, T, P)) for T in (channel.cold_wall, channel.hot_wall))
    rho = np.geomspace(cold, hot, 8 * _KNOTS)
    state = realgas.properties(fluid, rho, realgas.temperature(fluid, rho, P))
    potential = cumulative_trapezoid(state["kappa"], state["T"], initial=0)
    h = state["h"]
    columns = CubicSpline(h, [state["T"], 1 / rho, state["mu"], potential], axis=1)
    T, volume, mu, potential = columns(np.linspace(h[0], h[-1], _KNOTS))
    half = channel.height / 2
    scales = Scales(half, float(reynolds * mu[0] / (cold * half)), cold, float(h[-1] - h[0]), T)
    return Medium(volume * cold, mu / (mu[0] * reynolds), potential / (scales.heat_flux * half)), scales
