"""Conjugate heat: ``rho cp V.grad T = div(lambda grad T) + source``, with the source in the pebbles.

The state is the temperature above the inlet's. Its ghost layers hold the walls' temperatures.
"""

import numpy as np

from pinnbeds.bed.model import Bed
from pinnbeds.bed.pores.geometry import Geometry
from pinnbeds.bed.pores.grid import INNER, Field, PoreGrid, on_faces
from pinnbeds.bed.pores.multigrid import Multigrid, Operator, gmres

STEPS = 16


def start(grid: PoreGrid, bed: Bed) -> Field:
    rise = grid.zeros()
    for ghost, wall in zip((0, -1), bed.walls, strict=True):
        if wall.temperature is not None:
            rise[ghost, grid.centres(1) > 0] = wall.temperature - bed.inlet_temperature
    return rise


def temperature(rise: Field, bed: Bed) -> Field:
    """The whole field, with ghosts that hold the temperature on each boundary."""
    T = np.pad(rise[INNER], 1, mode="edge")
    T[:, 0] = 0
    for ghost, wall in zip((0, -1), bed.walls, strict=True):
        if wall.temperature is not None:
            T[ghost, :, 1:-1] = rise[ghost, :, 1:-1]
    T[..., 0], T[..., -1] = T[..., 1], T[..., -2]
    return T + np.float32(bed.inlet_temperature)


def _conductivity(geometry: Geometry, gas: Field, solid: float, axis: int) -> Field:
    """Along the line between two centres, gas and solid conduct partly in series and partly in parallel.

    The two are weighted by the squared gradients that they meet on a sphere in a uniform field, averaged over
    the field's direction. That gives the line its true dissipation, at any ratio of conductivities.
    """
    part, cosine2 = geometry.link_solid[axis], geometry.series[axis]
    parallel = gas + part * (solid - gas)
    series = gas * solid / (solid + part * (gas - solid))
    across, along = cosine2 * (solid / series) ** 2, 1 - cosine2
    return (across * series + along * parallel) / (across + along)


class PoreHeat:
    """The equation with given properties and mass flows. ``power`` is that of all the pebbles."""

    def __init__(
        self, geometry: Geometry, bed: Bed, solid: float, power: float, gas: Field, capacity_flow: Field
    ) -> None:
        self.grid = grid = geometry.grid
        links = grid.zeros(3)
        for axis in range(3):
            links[axis] = _conductivity(geometry, on_faces(gas, axis), solid, axis)
            links[axis] *= grid.area(axis) / grid.gap(axis)
        links[1, :, -2] = links[2, ..., 0] = links[2, ..., -2] = capacity_flow[1, :, -2] = 0
        self.inlet = links[1, :, 0].copy()
        # Gas enters at the ghost's temperature, not a mean of two.
        links[1, :, 0] += capacity_flow[1, :, 0] / 2
        self.source = geometry.solid * grid.volume
        self.source *= np.float32(power / (self.source.sum(dtype=float) or 1))
        in_bed = (grid.centres(1) > 0) & (grid.centres(1) < bed.length)
        for face, cell, wall in zip((0, -2), (1, -2), bed.walls, strict=True):
            if wall.temperature is None:
                links[0, face] = 0
                self.source[cell, in_bed] += wall.heat_flux * grid.area(0)[0, in_bed]
        self.operator = Operator(links, capacity_flow, grid.zeros())

    def improve(self, rise: Field, reduction: float) -> float:
        """Move ``rise`` towards the solution, and return the size of the move relative to its range."""
        cycle, work, nothing = Multigrid(self.operator, self.grid), self.grid.zeros(), self.grid.zeros()
        error = cycle(self.operator.residual(rise, self.source, work), self.grid.zeros())
        step = gmres(
            lambda x, out: cycle(self.operator.residual(x, nothing, work), out), error, STEPS, reduction
        )
        rise -= step
        return float(np.abs(step).max() / (np.ptp(rise) or 1))

    def conducted_out(self, rise: Field) -> tuple[float, float, float]:
        """The heat conducted out through the left wall, the right wall and the inlet, in W."""
        links = self.operator.conductance
        left, right = links[0, 0] * (rise[1] - rise[0]), links[0, -2] * (rise[-2] - rise[-1])
        return left.sum(dtype=float), right.sum(dtype=float), (self.inlet * rise[:, 1]).sum(dtype=float)
