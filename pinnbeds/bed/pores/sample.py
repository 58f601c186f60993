"""A solution as the points that an inversion reads."""

import numpy as np
import pandas as pd
from scipy.interpolate import interpn
from scipy.spatial import KDTree
from scipy.stats import qmc

from pinnbeds.bed.pores.grid import INNER, Field, PoreGrid, Vector, in_cells
from pinnbeds.bed.pores.packing import Packing
from pinnbeds.bed.pores.plan import PorePlan
from pinnbeds.bed.pores.solver import Solution


def _rounded(values: Vector, scale: float, digits: int) -> Vector:
    """To ``digits`` figures of ``scale``, which keeps the file small."""
    return np.round(values, digits - 1 - int(np.floor(np.log10(scale)))) + 0.0


def _in_gas(packing: Packing, points: Vector) -> np.ndarray:
    gas = np.ones(len(points), bool)
    for inside in KDTree(points).query_ball_point(packing.centres, packing.radii):
        gas[inside] = False
    return gas


def _at(grid: PoreGrid, field: Field, points: Vector) -> Vector:
    return interpn([grid.centres(axis) for axis in range(3)], field, points)


def _ghosted(field: Field) -> Field:
    return np.pad(field[INNER], 1, mode="edge")


def draw_samples(plan: PorePlan, solution: Solution) -> pd.DataFrame:
    """Temperature anywhere in the bed, pressure in its gas, and velocity over its whole outlet face."""
    grid, size, section = plan.grid, np.array(plan.size), plan.section
    # Halton points fill the bed more evenly than random ones, so their means are nearer the true means.
    inner = qmc.Halton(3, seed=section.seed).random(section.samples)
    face = np.insert(qmc.Halton(2, seed=section.seed).random(section.outlet_samples), 1, 1.0, axis=1)
    inner, face = (_rounded(unit * size, grid.spacing.min(), 2).clip(0, size) for unit in (inner, face))
    face[:, 1] = size[1]

    # A cell counts by its gas. A sliver between pebbles has a pressure that no flow ties to the rest.
    weight = _ghosted(1 - solution.geometry.solid) ** 2
    share = _at(grid, weight, inner)
    pressure = _at(grid, _ghosted(solution.pressure) * weight, inner) / np.maximum(share, 1e-9)
    pressure[~_in_gas(plan.packing, inner) | (share < 0.05)] = np.nan
    T = _at(grid, solution.temperature, inner)

    u, v = (_at(grid, _ghosted(in_cells(solution.velocity, axis)), face) for axis in (0, 1))
    speed = float(np.abs(solution.velocity[1, :, 0]).max())
    coordinates = ["x (m)", "y (m)", "z (m)"]
    in_bed, on_face = pd.DataFrame(inner, columns=coordinates), pd.DataFrame(face, columns=coordinates)
    in_bed["p (Pa)"] = _rounded(pressure, solution.pressure_drop, 5)
    in_bed["T (K)"] = _rounded(T, max(float(np.ptp(solution.temperature)), 1e-2), 5)
    if not len(face):
        return in_bed
    on_face["u (m/s)"], on_face["v (m/s)"] = _rounded(u, speed, 3), _rounded(v, speed, 3)
    return pd.concat([in_bed, on_face], ignore_index=True)
