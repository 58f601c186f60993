"""Pseudo-boiling, and the three supercritical regimes (Masclans et al. 2023, section 3.3)."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from pinnbeds.physics.realgas import ideal
from pinnbeds.physics.realgas.peng_robinson import density, enthalpy, heat_capacities, temperature
from pinnbeds.physics.realgas.substances import Substance

REGIMES = ("liquid-like", "two-phase-like", "gas-like")
_LIQUID = 0.75
"""The reduced temperature at which the liquid's asymptote touches the isobar."""


@dataclass(frozen=True)
class Regimes:
    """The temperatures at which pseudo-boiling starts, peaks and ends."""

    onset: float
    pseudo_boiling: float
    end: float

    def classify(self, T: np.ndarray) -> np.ndarray:
        """Indices into ``REGIMES``."""
        return np.digitize(T, (self.onset, self.end))


@cache
def regimes(fluid: Substance, P: float) -> Regimes:
    """Banuti's construction: the tangent to h(T) at the peak of cp meets a liquid's and a gas's line.

    Beyond about ten times the critical pressure the peak has faded and nothing pseudo-boils. All three
    temperatures are then that of the critical density, which parts liquid-like from gas-like.
    """

    def tangent(T: float) -> tuple[float, float]:
        rho = density(fluid, T, P)
        return float(enthalpy(fluid, rho, T)), float(heat_capacities(fluid, rho, T)[0])

    Tc = fluid.critical_temperature
    if (peak := _heat_capacity_peak(fluid, P)) is not None:
        h_peak, cp_peak = tangent(peak)

        def crossing(T: float, h: float, cp: float) -> float:
            return peak + (h + cp * (peak - T) - h_peak) / (cp_peak - cp)

        onset = crossing(_LIQUID * Tc, *tangent(_LIQUID * Tc))
        end = crossing(Tc, float(ideal.enthalpy(fluid, Tc)), float(ideal.heat_capacity(fluid, Tc)))
        if _LIQUID * Tc < onset < peak < end:
            return Regimes(onset, peak, end)
    divide = float(temperature(fluid, fluid.critical_density, P))
    return Regimes(divide, divide, divide)


def _heat_capacity_peak(fluid: Substance, P: float) -> float | None:
    low, high = 0.95 * fluid.critical_temperature, 2 * fluid.critical_temperature
    for _ in range(3):  # each pass narrows the bracket a hundredfold
        T = np.linspace(low, high, 201)
        cp = heat_capacities(fluid, density(fluid, T, P), T)[0]
        peaks = np.flatnonzero((cp[1:-1] >= cp[:-2]) & (cp[1:-1] > cp[2:]))
        if not peaks.size:
            return None
        low, high = T[peaks[0]], T[peaks[0] + 2]
    return float(low + high) / 2
