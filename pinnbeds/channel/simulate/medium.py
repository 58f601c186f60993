"""The fluid's isobar in the solver's units."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pinnbeds.channel.isobar import Isobar


@dataclass(frozen=True, eq=False)
class Medium:
    """Properties at even steps of the enthalpy from 0 to 1."""

    volume: np.ndarray
    viscosity: np.ndarray
    potential: np.ndarray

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


def real_medium(isobar: Isobar, height: float, reynolds: float) -> tuple[Medium, Scales]:
    half, cold, mu = height / 2, float(1 / isobar.volume[0]), isobar.viscosity
    scales = Scales(half, float(reynolds * mu[0] / (cold * half)), cold, float(np.ptp(isobar.h)), isobar.T)
    potential = isobar.potential / (scales.heat_flux * half)
    return Medium(isobar.volume * cold, mu / (mu[0] * reynolds), potential), scales
