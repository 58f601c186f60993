"""Momentum in flux form, with central differences that conserve kinetic energy."""

import numpy as np

from pinnbeds.channel.simulate.compiled import (
    HALF,
    HALO,
    ONE,
    Offset,
    Padded,
    Real,
    Steps,
    inlined,
    kernel,
    span,
    wrap,
)
from pinnbeds.channel.simulate.scalars import StageWeights, advanced


@inlined
def _normal(u: Padded, flux: Padded, mu: Padded, n: Offset, s: Offset, size: Real) -> Real:
    """The flux along the component's own direction, at the centre of cell ``n``.

    The isotropic part of the viscous stress is left inside the pressure.
    """
    return (
        HALF * HALF * (flux[n] + flux[n + s]) * (u[n] + u[n + s]) - (mu[n] + mu[n]) * (u[n + s] - u[n]) * size
    )


@inlined
def _shear(
    u: Padded,
    other: Padded,
    flux: Padded,
    mu: Padded,
    n: Offset,
    s: Offset,
    t: Offset,
    gaps: tuple[Real, Real],
    share: Real,
) -> Real:
    """The flux along the step ``t``, at the low edge of the face that holds ``u[n]``."""
    carried = (flux[n - s] + share * (flux[n] - flux[n - s])) * HALF * (u[n] + u[n - t])
    viscosity = HALF * HALF * (mu[n] + mu[n - s] + mu[n - t] + mu[n - s - t])
    return carried - viscosity * ((other[n] - other[n - s]) * gaps[0] + (u[n] - u[n - t]) * gaps[1])


@kernel
def accelerate(
    low: int,
    high: int,
    steps: Steps,
    metrics: np.ndarray,
    stage: StageWeights,
    axes: tuple[int, int, int],
    force: Real,
    u: Padded,
    v: Padded,
    w: Padded,
    flux_u: Padded,
    flux_v: Padded,
    flux_w: Padded,
    mu: Padded,
    impulse: Padded,
    new_rho: Padded,
    carried: Padded,
    new_u: Padded,
) -> None:
    """Advance the component ``u``, which lies along ``axes[0]``; ``v`` and ``w`` lie along the other two."""
    a, b, c = axes
    s, t, r = steps[a], steps[b], steps[c]
    for j in range(max(low, HALO + 1) if a == 1 else low, high):  # the wall's own face never moves
        gap, share = metrics[a, 1, j], metrics[a, 2, j]
        size, size_below, size_v, size_w = (
            metrics[a, 0, j],
            metrics[a, 0, j - 1],
            metrics[b, 0, j],
            metrics[c, 0, j],
        )
        v0, v1 = (gap, metrics[b, 1, j]), (gap, metrics[b, 1, j + 1])
        w0, w1 = (gap, metrics[c, 1, j]), (gap, metrics[c, 1, j + 1])
        first, last = span(j, steps)
        for n in range(first, last):
            along = _normal(u, flux_u, mu, n - s, s, size_below) - _normal(u, flux_u, mu, n, s, size)
            by_v = _shear(u, v, flux_v, mu, n, s, t, v0, share) - _shear(
                u, v, flux_v, mu, n + t, s, t, v1, share
            )
            by_w = _shear(u, w, flux_w, mu, n, s, r, w0, share) - _shear(
                u, w, flux_w, mu, n + r, s, r, w1, share
            )
            pushed = carried[n] - (impulse[n] - impulse[n - s]) * gap
            value, carried[n] = advanced(pushed, force + along * gap + by_v * size_v + by_w * size_w, stage)
            new_u[n] = value / (share * new_rho[n] + (ONE - share) * new_rho[n - s])
        wrap(new_u, j, steps)
