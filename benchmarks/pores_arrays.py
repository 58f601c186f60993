"""Drag and conductivity of simple cubic arrays of spheres, against their published values.

python benchmarks/pores_arrays.py
"""

import numpy as np

from pinnbeds.bed.model import Bed, Wall
from pinnbeds.bed.pores import heat
from pinnbeds.bed.pores.geometry import cut
from pinnbeds.bed.pores.grid import PoreGrid, build_grid
from pinnbeds.bed.pores.packing import Packing
from pinnbeds.bed.pores.solver import Setup, solve
from pinnbeds.physics.fluids import Fluid

ZICK_HOMSY = {0.027: 2.008, 0.064: 2.810, 0.125: 4.292, 0.216: 7.442, 0.343: 15.4, 0.45: 28.1, 0.5236: 42.1}
UNIT_FLUID = Fluid(*[lambda T: 1.0] * 4, gas=False)


def _sphere(fraction, resolution):
    """The radius in an array of period 1, and the cells in half a period."""
    radius = (3 * fraction / (4 * np.pi)) ** (1 / 3)
    return radius, round(resolution / radius / 4)


def drag(fraction, resolution):
    """F / (6 pi mu a U) on the middle one of three spheres, between planes of symmetry."""
    radius, cells = _sphere(fraction, resolution)
    spheres = Packing(np.array([[0, y, 0] for y in (0.5, 1.5, 2.5)]), np.full(3, radius))
    geometry = cut(build_grid((0.5, 3, 0.5), (2, 2), 0.5 / cells, 2 / cells), spheres)
    bed = Bed((0, 0.5), 3, UNIT_FLUID, 1e-3, 300, (Wall(), Wall()))
    pressure = solve(geometry, Setup(bed, (False, False), 1, 0)).pressure[1:-1, :, 1:-1]
    gas = 1 - geometry.solid[1:-1, :, 1:-1]
    before, after = np.interp([1, 2], geometry.grid.centres(1), np.average(pressure, (0, 2), gas))
    return (before - after) / (6 * np.pi * radius * bed.mass_flux)


def conductivity(fraction, ratio, resolution):
    """Over the gas's, from an eighth of a sphere between two isothermal planes."""
    radius, cells = _sphere(fraction, resolution)
    grid = PoreGrid((np.linspace(0, 0.5, cells + 1),) * 3, np.full(3, 0.5 / cells), slice(1, cells + 1))
    geometry = cut(grid, Packing(np.zeros((1, 3)), np.array([radius])))
    bed = Bed((0, 0.5), 0.5, UNIT_FLUID, 0, 300, (Wall(301), Wall(300)))
    equation = heat.PoreHeat(geometry, bed, ratio, 0, grid.zeros() + 1, grid.zeros(3))
    equation.operator.conductance[1, :, 0] = 0  # the inlet becomes a plane of symmetry too
    rise = heat.start(grid, bed)
    equation.improve(rise, 1e-5)
    return 2 * equation.conducted_out(rise)[1]


def rayleigh(fraction, ratio):
    """With the coefficient of the octupole term as later corrected."""
    octupole = 1.305 * (ratio - 1) / (ratio + 4 / 3) * fraction ** (10 / 3)
    return 1 + 3 * fraction / ((ratio + 2) / (ratio - 1) - fraction - octupole)


if __name__ == "__main__":
    resolutions = (8, 12, 24)
    print("Error at", resolutions, "cells across a sphere")
    for fraction, published in ZICK_HOMSY.items():
        errors = (f"{drag(fraction, n) / published - 1:+8.2%}" for n in resolutions)
        print(f"drag          solid {fraction:<7}            {published:7.3f}", *errors)
    for ratio in (5, 10, 100):
        for fraction in (0.1, 0.2, 0.3, 0.4):
            formula = rayleigh(fraction, ratio)
            errors = (f"{conductivity(fraction, ratio, n) / formula - 1:+8.2%}" for n in resolutions)
            print(f"conductivity  solid {fraction:<7} ratio {ratio:<4} {formula:7.3f}", *errors)
