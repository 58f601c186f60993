"""Steady laminar flow: ``div(rho V) = 0`` and ``rho V.grad V = -grad p + div(mu grad V)``.

The state is one array of ``u, v, w, p``. The inlet's velocity sits in its ghost layer, and the outlet's
pressure is zero.
"""

import numpy as np
from numba import njit, prange

from pinnbeds.bed.pores.geometry import Geometry
from pinnbeds.bed.pores.grid import INNER, Field, PoreGrid, above, layer, on_faces
from pinnbeds.bed.pores.multigrid import Multigrid, Operator, gmres

STEPS = 16
"""Krylov vectors kept, which set the memory needed."""


@njit(cache=True, parallel=True)
def _push(push: Field, p: Field, axis: int, out: Field) -> None:
    """Add the pressure's force on the faces normal to ``axis``."""
    a, b, c = int(axis == 0), int(axis == 1), int(axis == 2)
    for plane in prange(p.shape[0] - 2):
        i = plane + 1
        for j in range(1, p.shape[1] - 1):
            upper = p[i + a, j + b, c:]
            for n in range(p.shape[2] - 2):
                out[i, j, n + 1] += push[i, j, n + 1] * (p[i, j, n + 1] - upper[n + 1])


@njit(cache=True, parallel=True)
def _inflow(carry: Field, u: Field, out: Field) -> None:
    """The net mass flow into each cell."""
    for plane in prange(out.shape[0] - 2):
        i = plane + 1
        for j in range(1, out.shape[1] - 1):
            for n in range(out.shape[2] - 2):
                k = n + 1
                out[i, j, k] = (
                    (carry[0, i - 1, j, k] * u[0, i - 1, j, k] - carry[0, i, j, k] * u[0, i, j, k])
                    + (carry[1, i, j - 1, k] * u[1, i, j - 1, k] - carry[1, i, j, k] * u[1, i, j, k])
                    + (carry[2, i, j, n] * u[2, i, j, n] - carry[2, i, j, k] * u[2, i, j, k])
                )


def carriers(grid: PoreGrid, density: Field) -> Field:
    """What turns each face's velocity into its mass flow."""
    carry = np.stack([on_faces(density, axis) * grid.area(axis) for axis in range(3)])
    carry[1, :, 0] = (density[:, :1] * grid.area(1))[:, 0]
    return carry


def _momentum(
    geometry: Geometry, no_slip: tuple[bool, bool], viscosity: Field, mass: Field, axis: int
) -> tuple[Operator, Field]:
    """The operator on one component of velocity, and the area on which the pressure pushes it."""
    grid = geometry.grid
    is_open = np.isfinite(geometry.friction[axis])
    if axis != 1:
        is_open[layer(axis, 0)] = is_open[layer(axis, -2)] = False
    mu, length = on_faces(viscosity, axis), on_faces(grid.width(axis), axis)
    sink = np.where(is_open, geometry.friction[axis], 0) * mu * (grid.area(axis) * length)
    conductance, flux = grid.zeros(3), grid.zeros(3)
    for side in range(3):
        if side == axis:
            shape = grid.area(axis) / np.where(
                above(grid.width(axis), axis) > 0, above(grid.width(axis), axis), np.inf
            )
        else:
            shape = grid.width(3 - axis - side) * length / grid.gap(side)
        link = on_faces(mu, side) * shape
        if side != axis:
            for end, held in zip((0, -2), (no_slip, (True, False), (False, False))[side], strict=True):
                link[layer(side, end)] *= held
        both = is_open & above(is_open, side)
        conductance[side], flux[side] = link * both, on_faces(mass[side], axis) * both
        link -= conductance[side]  # what is left ties an open face to a shut one
        sink += link
        sink[layer(side, slice(1, None))] += link[layer(side, slice(-1))]
    flux[1, :, -2] = 0  # nothing is known beyond the outlet
    push = geometry.drive[axis] * grid.area(axis) * is_open
    if axis != 0:
        for end, held in zip((1, -2), no_slip, strict=True):
            push[end] *= 2 / 3 if held else 1  # the drive beside a flat wall
    return Operator(conductance, flux, sink * is_open), push


class PoreFlow:
    """The equations linearised about a state, with given properties."""

    def __init__(
        self, geometry: Geometry, no_slip: tuple[bool, bool], density: Field, viscosity: Field, state: Field
    ) -> None:
        grid = geometry.grid
        self.carry = carriers(grid, density)
        mass = self.carry * state[:3]
        self.momentum, self.push = [], []
        darcy = Operator(grid.zeros(3), grid.zeros(3), grid.zeros())
        for axis in range(3):
            operator, push = _momentum(geometry, no_slip, viscosity, mass, axis)
            self.momentum.append(Multigrid(operator, grid))
            self.push.append(push)
            response = self.momentum[axis](push, darcy.conductance[axis], sweeps=2)
            np.multiply(response.clip(min=0), self.carry[axis], out=response)
        # Over many pores pressure obeys Darcy's law, with each face's response to a uniform gradient as its
        # permeability. Within a pore it balances viscous stress. The two inverses add (Cahouet and Chabard).
        self.darcy = Multigrid(darcy, grid)
        self.stress = grid.zeros()
        self.stress[INNER] = (viscosity / density)[INNER] / grid.volume[INNER]
        self.work = grid.zeros(3)
        # The pressure that counts as much as a unit of velocity. That in a sliver of gas counts for little.
        self.scale = 10 * viscosity.mean() / np.float32(grid.spacing.max()) / (1.02 - geometry.solid)

    def _error(self, state: Field, out: Field) -> Field:
        """Estimate what to add to ``state``. Both hold the pressure in units of ``scale``."""
        force, inflow, pressure = self.work
        _inflow(self.carry, state, inflow)
        self.darcy(inflow, out[3])
        out[3] += np.multiply(self.stress, inflow, out=pressure)
        np.multiply(state[3], self.scale, out=pressure)
        pressure += out[3]
        out[3] /= self.scale
        for axis, momentum in enumerate(self.momentum):
            force[...] = 0
            _push(self.push[axis], pressure, axis, force)
            momentum(momentum.operator.residual(state[axis], force, inflow), out[axis])
        return out

    def improve(self, state: Field, reduction: float) -> float:
        """Move ``state`` towards the solution, and return the relative size of the move."""
        state[3] /= self.scale
        error = self._error(state, np.zeros_like(state))
        step = gmres(lambda x, out: self._error(x, out), error, STEPS, reduction)
        state -= step
        change = max(np.linalg.norm(step[part]) / np.linalg.norm(state[part]) for part in (np.s_[:3], 3))
        state[3] *= self.scale
        return float(change)
