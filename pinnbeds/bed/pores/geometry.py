"""Where the pebbles' surfaces cut the grid, as coefficients of the discrete equations.

The velocity unknown is the mean over a whole face, zero in the solid, so the discrete continuity equation is
exact. Near a surface a velocity component is ``a f + b g``, where ``f`` and ``g`` vanish on the surface and
have Laplacians 0 and 1. A face's ``friction`` and ``drive`` are the two numbers for which

    (seven-point Laplacian - friction) u = drive * (true Laplacian of u)

holds for the face means of both functions: shear flow and pressure-driven flow are then exact, wherever the
surface lies.
"""

from dataclasses import dataclass

import numpy as np
from numba import njit

from pinnbeds.bed.pores.grid import Field, PoreGrid, Vector
from pinnbeds.bed.pores.packing import Packing

_POINTS = 4
"""Quadrature points along each side of a face."""
_SHUT = 0.004
"""A face is shut when the mean of ``f`` is below this many cells."""


@dataclass(frozen=True)
class Geometry:
    grid: PoreGrid
    solid: Field
    """The solid fraction of each cell."""
    link_solid: Field
    """The solid fraction of the line that joins the centres either side of each face."""
    series: Field
    """The squared cosine between that line and the surface's normal: 1 where gas and solid are in series."""
    friction: Field
    """In 1/m^2, and infinite on a shut face."""
    drive: Field


@njit(cache=True, fastmath=True)
def _fraction(x: float, y: float, z: float, radius: float, h: Vector) -> float:
    """The solid fraction of a cell at ``x, y, z`` from a pebble's centre, by a ramp in each eighth."""
    ramp = (h[0] + h[1] + h[2]) / 6
    radius -= ramp**2 / (12 * radius)  # the ramp would add volume on a convex surface
    total = 0.0
    for a in (-0.25, 0.25):
        for b in (-0.25, 0.25):
            for c in (-0.25, 0.25):
                r = np.sqrt((x + a * h[0]) ** 2 + (y + b * h[1]) ** 2 + (z + c * h[2]) ** 2)
                total += min(max(0.5 + (radius - r) / ramp, 0.0), 1.0)
    return total / 8


@njit(cache=True, fastmath=True)
def _face_means(x: float, y: float, z: float, radius: float, side: Vector) -> tuple[float, float]:
    """The means of ``f`` and ``g`` over a face, whose ``side`` along its normal is zero."""
    f = g = 0.0
    for m in range(_POINTS):
        for n in range(_POINTS):
            a, b = (m + 0.5) / _POINTS - 0.5, (n + 0.5) / _POINTS - 0.5
            across = a if side[0] == 0 else b
            r = np.sqrt((x + a * side[0]) ** 2 + (y + across * side[1]) ** 2 + (z + b * side[2]) ** 2)
            if r > radius:
                f += radius * (r - radius) / r
                g += (r - radius) ** 2 * (r + 2 * radius) / (6 * r)
    return f / _POINTS**2, g / _POINTS**2


@njit(cache=True)
def _cut_cells(first: Vector, radius: float, h: Vector, solid: Field) -> None:
    """Add one pebble to cells of which the first is centred at ``first`` from the pebble's centre."""
    for i, j, k in np.ndindex(solid.shape):
        x, y, z = first[0] + i * h[0], first[1] + j * h[1], first[2] + k * h[2]
        r = np.sqrt(x * x + y * y + z * z)
        if r < radius + h[0]:
            solid[i, j, k] += 1.0 if r < radius - h[0] else _fraction(x, y, z, radius, h)


@njit(cache=True)
def _cut_links(
    first: Vector, radius: float, h: Vector, axis: int, ends: Vector, solid: Field, series: Field
) -> None:
    """``ends`` are the grid's own along ``axis``, where a line is half as long."""
    for i, j, k in np.ndindex(solid.shape):
        at = (first[0] + i * h[0], first[1] + j * h[1], first[2] + k * h[2])
        squared = radius**2 - at[(axis + 1) % 3] ** 2 - at[(axis + 2) % 3] ** 2
        if squared > 0:
            half = np.sqrt(squared)
            low, high = max(at[axis] - h[axis] / 2, ends[0]), min(at[axis] + h[axis] / 2, ends[1])
            part = max(min(high, half) - max(low, -half), 0.0) / max(high - low, h[axis] / 2)
            solid[i, j, k] += part
            series[i, j, k] += part * squared / radius**2


@njit(cache=True)
def _cut_faces(first: Vector, radius: float, h: Vector, axis: int, friction: Field, drive: Field) -> None:
    side = h.copy()
    side[axis] = 0
    nx, ny, nz = friction.shape
    f, g = np.zeros((nx + 2, ny + 2, nz + 2)), np.zeros((nx + 2, ny + 2, nz + 2))
    distance = np.empty(f.shape)
    for i, j, k in np.ndindex(f.shape):
        x, y, z = first[0] + (i - 1) * h[0], first[1] + (j - 1) * h[1], first[2] + (k - 1) * h[2]
        distance[i, j, k] = (np.sqrt(x * x + y * y + z * z) - radius) / h[0]
        if -1 < distance[i, j, k] < 3:
            means = _face_means(x, y, z, radius, side)
            if means[0] > _SHUT * h[0]:
                f[i, j, k], g[i, j, k] = means
    for a, b, c in np.ndindex(friction.shape):
        i, j, k = a + 1, b + 1, c + 1
        if distance[i, j, k] > 1.6:
            continue
        if f[i, j, k] == 0:
            friction[a, b, c] = np.inf
            continue
        wall = np.maximum(_laplacian(f, i, j, k, h) / f[i, j, k], 0.0)
        friction[a, b, c] += wall
        drive[a, b, c] += _laplacian(g, i, j, k, h) - wall * g[i, j, k] - 1


@njit(cache=True)
def _laplacian(f: Vector, i: int, j: int, k: int, h: Vector) -> float:
    twice = 2 * f[i, j, k]
    return (
        (f[i - 1, j, k] + f[i + 1, j, k] - twice) / h[0] ** 2
        + (f[i, j - 1, k] + f[i, j + 1, k] - twice) / h[1] ** 2
        + (f[i, j, k - 1] + f[i, j, k + 1] - twice) / h[2] ** 2
    )


def cut(grid: PoreGrid, packing: Packing) -> Geometry:
    """Lay the pebbles on the grid. Their effects add where a face is near several."""
    h = grid.spacing
    solid = grid.zeros()
    link_solid, series, friction, drive = grid.zeros(3), grid.zeros(3), grid.zeros(3), grid.zeros(3) + 1
    # Where cell 0 would be centred if all cells were even.
    origin = np.array([0, grid.edges[1][grid.even.start - 1] - (grid.even.start - 1) * h[1], 0]) - h / 2
    lowest, highest = [0, grid.even.start - 1, 0], [grid.shape[0], grid.even.stop, grid.shape[2]]
    for centre, radius in zip(packing.centres, packing.radii, strict=True):
        low = np.clip(np.floor((centre - radius - origin) / h - 2).astype(int), lowest, highest)
        high = np.clip(np.ceil((centre + radius - origin) / h + 2).astype(int), lowest, highest)
        box, first = tuple(map(slice, low, high)), origin + low * h - centre
        _cut_cells(first, radius, h, solid[box])
        for axis, shift in enumerate(np.diag(h / 2)):
            ends = grid.edges[axis][[0, -1]] - centre[axis]
            _cut_links(first + shift, radius, h, axis, ends, link_solid[axis][box], series[axis][box])
            _cut_faces(first + shift, radius, h, axis, friction[axis][box], drive[axis][box])
    series /= np.maximum(link_solid, 1e-9)
    return Geometry(grid, solid.clip(max=1), link_solid.clip(max=1), series, friction, drive.clip(min=0.1))
