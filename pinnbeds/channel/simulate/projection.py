"""The pressure solve, which gives the velocity the divergence that heating demands.

The true operator holds the local density. With each plane's least density in its place, Fourier
transforms in x and z leave one tridiagonal system a mode. Momentum still receives the plain gradient of
the solution, so it is conserved, and the next stage's solve takes up the difference: the same recurrence as
the extrapolated splitting of Dodd and Ferrante.
"""

import numpy as np

from pinnbeds.channel.simulate.compiled import HALO, ONE, Padded, Real, Steps, kernel, span, wrap
from pinnbeds.channel.simulate.grid import StaggeredGrid

_MODES_AT_ONCE = 512


def wavenumbers(grid: StaggeredGrid) -> np.ndarray:
    """Minus the eigenvalues of the x-z Laplacian, for the real and imaginary parts of ``rfft2`` in turn."""
    nx, _, nz = grid.cells
    kx = 2 * nx / grid.length * np.sin(np.pi * np.fft.rfftfreq(nx))
    kz = 2 * nz / grid.width * np.sin(np.pi * np.fft.fftfreq(nz))
    return np.repeat(kx**2 + kz[:, None] ** 2, 2).astype(np.float32)


@kernel
def imbalance(
    low: int,
    high: int,
    steps: Steps,
    metrics: np.ndarray,
    relaxation: Real,
    u: Padded,
    v: Padded,
    w: Padded,
    phi: Padded,
    expansion: Padded,
    excess: Padded,
    out: Padded,
) -> None:
    """The divergence, less the thermal expansion and the relief of any drift from the equation of state."""
    sx, sy, sz = steps
    for j in range(low, high):
        rx, ry, rz = metrics[0, 0, j], metrics[1, 0, j], metrics[2, 0, j]
        below, above = metrics[1, 1, j], metrics[1, 1, j + 1]
        first, last = span(j, steps)
        for n in range(first, last):
            heating = (
                ((phi[n + sx] - phi[n]) - (phi[n] - phi[n - sx])) * rx * rx
                + ((phi[n + sy] - phi[n]) * above - (phi[n] - phi[n - sy]) * below) * ry
                + ((phi[n + sz] - phi[n]) - (phi[n] - phi[n - sz])) * rz * rz
            )
            divergence = (u[n + sx] - u[n]) * rx + (v[n + sy] - v[n]) * ry + (w[n + sz] - w[n]) * rz
            out[n] = divergence - expansion[n] * heating - relaxation * excess[n]


@kernel
def solve_modes(
    low: int,
    high: int,
    k2: np.ndarray,
    below: np.ndarray,
    above: np.ndarray,
    volume: np.ndarray,
    modes: np.ndarray,
) -> None:
    """Thomas's algorithm, in place, for columns ``low`` to ``high`` of ``modes``."""
    ny = len(modes)
    ratios = np.zeros((ny, _MODES_AT_ONCE), np.float32)
    for start in range(low, high, _MODES_AT_ONCE):
        first, count = np.uint64(start), np.uint64(min(_MODES_AT_ONCE, high - start))
        for m in range(count):
            # The mean's level is free: tie it to zero below the first cell.
            tie = above[0] if k2[first + m] == 0 else k2[first + m] * volume[0]
            ratios[0, m] = above[0] / (above[0] + tie)
            modes[0, first + m] /= -(above[0] + tie)
        for j in range(1, ny):
            for m in range(count):
                pivot = ONE / (above[j] + below[j] * (ONE - ratios[j - 1, m]) + k2[first + m] * volume[j])
                ratios[j, m] = above[j] * pivot
                modes[j, first + m] = (below[j] * modes[j - 1, first + m] - modes[j, first + m]) * pivot
        for j in range(ny - 2, -1, -1):
            for m in range(count):
                modes[j, first + m] += ratios[j, m] * modes[j + 1, first + m]


@kernel
def wrap_planes(low: int, high: int, steps: Steps, field: Padded) -> None:
    for j in range(low, high):
        wrap(field, j, steps)


@kernel
def correct(
    low: int,
    high: int,
    steps: Steps,
    metrics: np.ndarray,
    volume: np.ndarray,
    face_volume: np.ndarray,
    gain: Real,
    lead: Real,
    solution: Padded,
    u: Padded,
    v: Padded,
    w: Padded,
    pressure: Padded,
    impulse: Padded,
) -> None:
    """Correct the velocity. The next stage's ``impulse`` is this solution plus the pressure's push."""
    sx, sy, sz = steps
    for j in range(low, high):
        rx, rz = metrics[0, 1, j] * volume[j - HALO], metrics[2, 1, j] * volume[j - HALO]
        ry = metrics[1, 1, j] * face_volume[j - HALO]
        first, last = span(j, steps)
        for n in range(first, last):
            u[n] -= (solution[n] - solution[n - sx]) * rx
            v[n] -= (solution[n] - solution[n - sy]) * ry
            w[n] -= (solution[n] - solution[n - sz]) * rz
            pressure[n] += gain * solution[n]
            impulse[n] = solution[n] + lead * pressure[n]
        for field in (u, v, w, impulse):
            wrap(field, j, steps)
