"""The discrete equations against exact and published solutions."""

from dataclasses import replace

import numpy as np
import pytest
from pores_arrays import UNIT_FLUID, ZICK_HOMSY, conductivity, drag, rayleigh

from pinnbeds.bed.model import Bed, Wall
from pinnbeds.bed.pores import solver
from pinnbeds.bed.pores.flow import PoreFlow
from pinnbeds.bed.pores.geometry import cut
from pinnbeds.bed.pores.grid import along, build_grid
from pinnbeds.bed.pores.packing import Packing
from pinnbeds.bed.pores.solver import Setup, solve
from pinnbeds.errors import UntrustedError

NO_PEBBLES = Packing(np.empty((0, 3)), np.empty(0))


@pytest.mark.parametrize("fraction", [fraction for fraction in ZICK_HOMSY if fraction <= 0.45])
def test_drag_matches_zick_and_homsy(fraction):
    assert drag(fraction, 12) == pytest.approx(ZICK_HOMSY[fraction], rel=0.02)


def test_drag_converges_at_second_order():
    coarse, fine = (abs(drag(0.216, n) / ZICK_HOMSY[0.216] - 1) for n in (8, 16))
    assert fine < coarse / 3.5


@pytest.mark.parametrize("ratio", [5, 10, 100])
@pytest.mark.parametrize("fraction", [0.1, 0.25, 0.4])
def test_conductivity_matches_rayleigh(fraction, ratio):
    assert conductivity(fraction, ratio, 12) == pytest.approx(rayleigh(fraction, ratio), rel=0.015)


def open_duct(no_slip, density, viscosity):
    """Unit mass flux through an empty duct of unit width. The properties are functions of y."""
    grid = build_grid((1, 4, 0.25), (2, 2), 1 / 24, 0.1)
    y, geometry = grid.centres(1), cut(grid, NO_PEBBLES)
    rho, mu = (grid.zeros() + along(1, law(y) + 0 * y) for law in (density, viscosity))
    state = grid.zeros(4)
    state[1, 1:-1, 0, 1:-1] = 1 / density(y[0])
    for _ in range(8):
        PoreFlow(geometry, no_slip, rho, mu, state).improve(state, 1e-3)
    return y, state[3, 1:-1, :, 1:-1].mean(axis=(0, 2))


@pytest.mark.parametrize(("no_slip", "gradient"), [((True, True), 12), ((False, True), 3)])
def test_walls_give_poiseuille_flow(no_slip, gradient):
    y, p = open_duct(no_slip, lambda y: 1.0, lambda y: 1.0)
    assert -np.diff(np.interp([2, 3], y, p))[0] == pytest.approx(gradient, rel=0.01)


def test_an_expanding_gas_pays_for_its_momentum_and_its_viscous_stress():
    def speed(y):
        return 2 + np.tanh(2 * (y - 2))

    def viscosity(y):
        return 0.2 * speed(y)

    y, p = open_duct((False, False), lambda y: 1 / speed(y), viscosity)
    exact = 3 - speed(y) + viscosity(y) * 2 / np.cosh(2 * (y - 2)) ** 2
    np.testing.assert_allclose(p[1:-1], exact[1:-1], atol=0.01)


def lattice(power=0.0, **changes):
    """Eight spheres, cut unevenly by the grid."""
    centres = np.array([[x, y, z] for x in (0.5, 1.5) for y in (0.5, 1.5) for z in (0.45, 1.5)])
    geometry = cut(build_grid((2, 2, 2), (6, 6), 1 / 9, 0.4), Packing(centres, np.full(8, 0.4)))
    bed = replace(Bed((0, 2), 2, UNIT_FLUID, 3.0, 300, (Wall(), Wall())), **changes)
    return solve(geometry, Setup(bed, (True, False), 5, power))


def test_the_gas_carries_off_the_heat_of_pebbles_and_wall():
    fluid = replace(UNIT_FLUID, heat_capacity=lambda T: 1 + (T - 300) / 100)
    solution = lattice(power=1200, walls=(Wall(heat_flux=150), Wall()), fluid=fluid)
    # 1,800 W over 12 kg/s is the enthalpy, dT + dT^2 / 200, of a rise of 100 K.
    mixed = np.average(solution.temperature[:, -1], weights=solution.velocity[1, :, -2])
    assert mixed == pytest.approx(400, abs=0.2)


def test_pressure_is_the_working_pressure_where_the_case_says():
    drop = lattice().pressure_drop
    for place, sign in (("outlet", 1), ("inlet", -1)):
        working = 10 * drop
        far_end = working * np.sqrt(1 + sign * 2 * drop / working)  # isothermal gas: P^2 falls linearly
        solution = lattice(working_pressure=working, pressure_at=place)
        assert solution.pressure_drop == pytest.approx(abs(far_end - working), rel=0.015)


def test_an_unsettled_solve_gives_no_answer(monkeypatch):
    monkeypatch.setattr(solver, "ROUNDS", 1)
    with pytest.raises(UntrustedError, match="did not settle"):
        lattice()


def test_temperatures_beyond_the_fluids_laws_give_no_answer():
    with pytest.raises(UntrustedError, match="laws hold from 280 to 350 K"):
        lattice(power=1200, fluid=replace(UNIT_FLUID, limits=(280, 350)))
