"""Mass and enthalpy, both in flux form, and the properties that follow from them."""

import numpy as np

from pinnbeds.channel.simulate.compiled import (
    ONE,
    ZERO,
    Offset,
    Padded,
    Real,
    Steps,
    inlined,
    kernel,
    span,
    wrap,
)

StageWeights = tuple[Real, Real, Real]
"""The share of the fluid that stays, the weight of this stage's rate, and its weight in the next stage."""

_THIRD, _SIXTH, _TINY = np.float32(1 / 3), np.float32(1 / 6), np.float32(1e-30)


@inlined
def advanced(carried: Real, rate: Real, stage: StageWeights) -> tuple[Real, Real]:
    """One stage of low-storage Runge-Kutta: the new value, and what the next stage starts from."""
    value = stage[0] * (carried + stage[1] * rate)
    return value, value + stage[0] * stage[2] * rate


@inlined
def _upper_share(speed: Real, below: Real, jump: Real, above: Real) -> Real:
    """The upper cell's weight in a face's value: third-order upwind, with Koren's limiter."""
    ratio = (below if speed > ZERO else above) * jump / (jump * jump + _TINY)
    downwind = _THIRD + _SIXTH * ratio
    downwind = ratio if ratio < downwind else downwind
    downwind = downwind if downwind < ONE else ONE
    downwind = downwind if downwind > ZERO else ZERO
    return downwind if speed > ZERO else ONE - downwind


@inlined
def _fluxes(
    speed: Real, rho: Padded, rho_h: Padded, phi: Padded, n: Offset, s: Offset, gap: Real
) -> tuple[Real, Real]:
    """Mass and enthalpy through the low face of cell ``n``.

    Both take the same blend of the two cells, so the face's state stays close to the isobar.
    """
    jump = phi[n] - phi[n - s]
    share = _upper_share(speed, phi[n - s] - phi[n - s - s], jump, phi[n + s] - phi[n])
    mass = speed * (rho[n - s] + share * (rho[n] - rho[n - s]))
    return mass, speed * (rho_h[n - s] + share * (rho_h[n] - rho_h[n - s])) - jump * gap


@kernel
def transport(
    low: int,
    high: int,
    steps: Steps,
    metrics: np.ndarray,
    stage: StageWeights,
    u: Padded,
    v: Padded,
    w: Padded,
    phi: Padded,
    rho: Padded,
    rho_h: Padded,
    carried_rho: Padded,
    carried_rho_h: Padded,
    new_rho: Padded,
    new_rho_h: Padded,
    flux_x: Padded,
    flux_y: Padded,
    flux_z: Padded,
) -> None:
    """Advance density and enthalpy, and keep the mass fluxes, which also carry momentum."""
    sx, sy, sz = steps
    for j in range(low, high):
        rx, ry, rz = metrics[0, 0, j], metrics[1, 0, j], metrics[2, 0, j]
        below, above = metrics[1, 1, j], metrics[1, 1, j + 1]
        first, last = span(j, steps)
        for n in range(first, last):
            mx0, hx0 = _fluxes(u[n], rho, rho_h, phi, n, sx, rx)
            mx1, hx1 = _fluxes(u[n + sx], rho, rho_h, phi, n + sx, sx, rx)
            my0, hy0 = _fluxes(v[n], rho, rho_h, phi, n, sy, below)
            my1, hy1 = _fluxes(v[n + sy], rho, rho_h, phi, n + sy, sy, above)
            mz0, hz0 = _fluxes(w[n], rho, rho_h, phi, n, sz, rz)
            mz1, hz1 = _fluxes(w[n + sz], rho, rho_h, phi, n + sz, sz, rz)
            flux_x[n], flux_y[n], flux_z[n] = mx0, my0, mz0
            rate = (mx0 - mx1) * rx + (my0 - my1) * ry + (mz0 - mz1) * rz
            new_rho[n], carried_rho[n] = advanced(carried_rho[n], rate, stage)
            rate = (hx0 - hx1) * rx + (hy0 - hy1) * ry + (hz0 - hz1) * rz
            new_rho_h[n], carried_rho_h[n] = advanced(carried_rho_h[n], rate, stage)
        for field in (new_rho, new_rho_h, flux_x, flux_y, flux_z):
            wrap(field, j, steps)


@kernel
def look_up(
    low: int,
    high: int,
    steps: Steps,
    table: np.ndarray,
    rho: Padded,
    rho_h: Padded,
    mu: Padded,
    phi: Padded,
    expansion: Padded,
    excess: Padded,
) -> None:
    """``expansion`` is dv/dh. ``excess`` is the share by which a cell's fluid would overfill it."""
    intervals = np.float32(len(table))
    for j in range(low, high):
        first, last = span(j, steps)
        for n in range(first, last):
            # The division and the bounds vectorise here; a table look-up runs faster when scalar.
            phi[n] = rho_h[n] / rho[n] * intervals
            bounded = phi[n] if phi[n] > ZERO else ZERO
            mu[n] = np.floor(bounded if bounded < intervals - ONE else intervals - ONE)
        for n in range(first, last):
            i, along = np.uint32(mu[n]), phi[n] - mu[n]
            excess[n] = rho[n] * (table[i, 0] + along * table[i, 3]) - ONE
            expansion[n] = table[i, 3] * intervals
            mu[n] = table[i, 1] + along * table[i, 4]
            phi[n] = table[i, 2] + along * table[i, 5]
        wrap(mu, j, steps)
        wrap(phi, j, steps)
