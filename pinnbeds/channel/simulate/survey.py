"""What each time step needs to know about every x-z plane, from one pass over the fields."""

from typing import NamedTuple

import numpy as np

from pinnbeds.channel.simulate.compiled import HALF, HALO, Padded, Steps, kernel, span


class Survey(NamedTuple):
    """One value a plane: four means, and two extremes."""

    rho: np.ndarray
    rho_h: np.ndarray
    rho_u: np.ndarray
    excess: np.ndarray
    least_rho: np.ndarray
    crossings: np.ndarray
    """The most cells that any fluid crosses in unit time."""


@kernel
def survey_planes(
    low: int,
    high: int,
    steps: Steps,
    metrics: np.ndarray,
    u: Padded,
    v: Padded,
    w: Padded,
    rho: Padded,
    rho_h: Padded,
    excess: Padded,
    out: np.ndarray,
) -> None:
    """Fill ``out``, shaped ``(6, ny)``, in the order of ``Survey``, with sums in place of the means."""
    sx, row, halo = np.uint64(1), steps[2], np.uint64(HALO)
    for j in range(low, high):
        rx, ry, rz = metrics[0, 0, j], metrics[1, 0, j], metrics[2, 0, j]
        first, last = span(j, steps)
        mass = enthalpy = momentum = overfill = 0.0
        # Positive floats order as their bits do, and the extremes of integers vectorise.
        least, most = np.float32(np.inf).view(np.int32), np.int32(0)
        for start in range(first, last, row):
            for n in range(start + halo, start + row - halo):
                mass += rho[n]
                enthalpy += rho_h[n]
                momentum += HALF * (rho[n] + rho[n - sx]) * u[n]
                overfill += excess[n]
                least = min(least, np.float32(rho[n]).view(np.int32))
                crossings = abs(u[n]) * rx + abs(v[n]) * ry + abs(w[n]) * rz
                most = max(most, np.float32(crossings).view(np.int32))
        extremes = np.float64(np.int32(least).view(np.float32)), np.float64(np.int32(most).view(np.float32))
        for i, value in enumerate((mass, enthalpy, momentum, overfill, extremes[0], extremes[1])):
            out[i, j - HALO] = value
