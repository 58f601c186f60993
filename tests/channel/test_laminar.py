"""The three-dimensional solver against flows with known solutions."""

import numpy as np
import pytest
from channel.cases import PAPER
from scipy.integrate import cumulative_trapezoid

from pinnbeds.channel.isobar import Isobar
from pinnbeds.channel.simulate.drive import Books, advance, wall_fluxes
from pinnbeds.channel.simulate.flow import ChannelFlow
from pinnbeds.channel.simulate.grid import StaggeredGrid
from pinnbeds.channel.simulate.medium import Medium, at_enthalpy, real_medium
from pinnbeds.io.channel.conditions import FluidInChannel
from pinnbeds.physics import realgas

REYNOLDS = 2.0
CASE = FluidInChannel.model_validate(PAPER)


def one_dimensional():
    """y, T and u by quadrature: the heat flux is uniform, and the stress linear and 1 at the cold wall."""
    fluid = CASE.fluid.substance
    T = np.linspace(CASE.channel.cold_wall, CASE.channel.hot_wall, 20_001)
    state = realgas.properties(fluid, realgas.density(fluid, T, CASE.fluid.pressure), T)
    y = cumulative_trapezoid(state["kappa"], T, initial=0)
    y *= 2 / y[-1]
    fluidity = REYNOLDS * state["mu"][0] / state["mu"]
    first, second = (cumulative_trapezoid(fluidity * y**n, y, initial=0) for n in (0, 1))
    return y, T, first - second * first[-1] / second[-1]


def laminar_errors(ny):
    medium, scales = real_medium(Isobar.of(CASE), CASE.channel.height, REYNOLDS)
    grid = StaggeredGrid((4, ny, 4), 40.0, 40.0, (0.3, 0.9))
    flow, books, rest = ChannelFlow(grid, medium, frame=0.5), Books(), np.zeros((ny, 4, 4))
    flow.start(rest, rest, rest, rest + grid.centres[1][:, None, None] / 4)
    while books.time < 28:
        advance(flow, books, courant=1.3)
    y, T, u = one_dimensional()
    found_u, rho, rho_h = (grid.inside(field)[:, 0, 0] for field in (flow.velocity[0], *flow.scalars))
    pairs = (found_u + flow.frame, u), (at_enthalpy(scales.temperatures, rho_h / rho), T)
    errors = [
        abs(found - np.interp(grid.centres[1], y, exact)).max() / np.ptp(exact) for found, exact in pairs
    ]
    return *errors, wall_fluxes(flow)


def test_variable_properties_converge_at_second_order():
    u_errors, T_errors, fluxes = zip(*(laminar_errors(ny) for ny in (6, 12, 24)), strict=True)
    assert np.log2(np.divide(u_errors[:-1], u_errors[1:])) == pytest.approx(2, abs=0.1)
    assert u_errors[-1] < 3e-3
    # Kirchhoff's transform makes steady conduction exact on any grid.
    assert max(T_errors) < 1e-4
    (cold_stress, _), (cold_heat, hot_heat) = fluxes[-1]
    assert cold_stress == pytest.approx(1, abs=1e-3)
    assert cold_heat == pytest.approx(hot_heat, rel=1e-3)


def uniform(viscosity):
    return Medium(np.ones(2), np.full(2, viscosity), np.array([0, viscosity]))


def test_a_wave_decays_as_stokes_says_when_seen_from_a_moving_frame():
    """w = cos(x) sin(pi y / 2) solves the linearised equations at rest, whatever the frame."""

    def error(n):
        grid = StaggeredGrid((n, n, 4), 2 * np.pi, 10.0, (0.5, 0.8))
        x, y, still = grid.centres[0], grid.centres[1][:, None, None], np.zeros((n, 4, n))
        flow = ChannelFlow(grid, uniform(0.05), frame=1.0)
        flow.start(still, still, still + np.cos(x) * np.sin(np.pi * y / 2), still + y / 2)
        for _ in range(200):
            flow.step(0.005, force=0, kept=1)
        exact = np.cos(x + 1) * np.sin(np.pi * y / 2) * np.exp(-0.05 * (1 + np.pi**2 / 4))
        return abs(grid.inside(flow.velocity[2]) - exact).max()

    coarse, fine = error(16), error(32)
    assert np.log2(coarse / fine) == pytest.approx(2, abs=0.1)
    assert fine < 0.01


def test_without_viscosity_eddies_keep_their_energy_and_have_no_divergence():
    grid = StaggeredGrid((12, 14, 9), 3.0, 2.0, (0.6, 1.1))
    flow = ChannelFlow(grid, uniform(0.0), frame=0.0)
    flow.start(*np.random.default_rng(0).standard_normal((3, 14, 9, 12)), np.full((14, 9, 12), 0.5))
    dy, dy_faces = grid.dy, np.diff(grid.centres[1], prepend=0)

    def energy():
        squares = [np.square(grid.inside(field), dtype=float).mean(axis=(1, 2)) for field in flow.velocity]
        return squares[0] @ dy + squares[1] @ dy_faces + squares[2] @ dy

    before, first_u = energy(), flow.velocity[0].copy()
    for _ in range(100):
        flow.step(0.003, force=0, kept=1)
    assert np.std(flow.velocity[0] - first_u) > 0.5
    assert energy() == pytest.approx(before, rel=1e-4)
    sizes = 3 / 12, dy[:, None, None], 2 / 9
    divergence = sum(
        (grid.inside(field, **{axis: 1}) - grid.inside(field)) / size
        for field, axis, size in zip(flow.velocity, "xyz", sizes, strict=True)
    )
    assert abs(divergence).max() < 1e-3
