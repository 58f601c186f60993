"""Flow and heat together: each is improved in turn with the other's latest properties."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pinnbeds.bed.model import Bed
from pinnbeds.bed.pores import heat
from pinnbeds.bed.pores.flow import PoreFlow
from pinnbeds.bed.pores.geometry import Geometry
from pinnbeds.bed.pores.grid import INNER, Field, PoreGrid, on_faces
from pinnbeds.errors import UntrustedError
from pinnbeds.physics.fluids import Law
from pinnbeds.process import one_blas_thread

TOLERANCE = 1e-3
"""A solve ends when a round changes the fields by less than this, and both balances close to it."""
ROUNDS = 60
_REDUCTION = 3e-3


@dataclass(frozen=True)
class Setup:
    """A bed with the properties of its pebbles. ``no_slip`` tells its walls from its planes of symmetry."""

    bed: Bed
    no_slip: tuple[bool, bool]
    pebble_conductivity: float
    power: float


@dataclass(frozen=True)
class Solution:
    geometry: Geometry
    velocity: Field
    pressure: Field
    temperature: Field
    pressure_drop: float
    mass_imbalance: float
    """The largest relative error in the mass flow through any plane across the flow."""
    energy_imbalance: float
    """The heat that is not accounted for, relative to the heat that is moved."""

    @property
    def max_temperature(self) -> float:
        return float(self.temperature.max())


def _evaluate(law: Law, T: np.ndarray, bed: Bed) -> Field:
    low, high = bed.fluid.limits
    return np.broadcast_to(law(T.clip(max(low, 1.0), min(high, 1e5))), T.shape).astype(np.float32)


def _within_laws(T: Field, bed: Bed) -> Field:
    low, high = bed.fluid.limits
    if T.min() < low or T.max() > high:
        raise UntrustedError(
            f"the bed spans {T.min():.0f} to {T.max():.0f} K, but the fluid's laws hold from {low:.0f} to "
            f"{high:.0f} K, so nothing was written: reduce the heating or cooling, or type the properties"
        )
    return T


def _pressure_drop(geometry: Geometry, pressure: Field) -> float:
    """Between the nearest planes either side that no pebble cuts."""
    rows = np.flatnonzero(geometry.solid[1:-1, :, 1:-1].any(axis=(0, 2)))
    first, last = (pressure[1:-1, row, 1:-1].mean(dtype=float) for row in (rows[0] - 1, rows[-1] + 1))
    return float(first - last)


def _density(bed: Bed, T: Field, pressure: Field, drop: float) -> Field:
    density = _evaluate(bed.fluid.density, T, bed)
    if bed.working_pressure is not None:
        at_working = drop * {"inlet": 1.0, "mean": 0.5, "outlet": 0.0}[bed.pressure_at]
        density *= 1 + (np.pad(pressure[INNER], 1, mode="edge") - at_working) / bed.working_pressure
    return density


def _energy_imbalance(equation: heat.PoreHeat, rise: Field, outflow: Field, bed: Bed) -> float:
    nodes, weights = np.polynomial.legendre.leggauss(4)
    leaving = rise[:, -2, :, None]
    capacity = _evaluate(bed.fluid.heat_capacity, bed.inlet_temperature + leaving * (nodes + 1) / 2, bed)
    carried = np.sum(outflow * ((capacity * leaving) @ weights) / 2)
    terms = np.array([carried, *equation.conducted_out(rise), -equation.source.sum(dtype=float)])
    return float(2 * abs(terms.sum()) / (max(np.abs(terms).sum(), np.abs(equation.source).sum()) or 1))


def _plug_flow(grid: PoreGrid, bed: Bed) -> Field:
    mass = grid.zeros(3)
    mass[1] = bed.mass_flux * grid.area(1)
    return mass


def solve(geometry: Geometry, setup: Setup, report: Callable[[float], None] = lambda error: None) -> Solution:
    """``report`` is told, after each round, the largest of the errors that must fall below the tolerance."""
    grid, bed, fluid = geometry.grid, setup.bed, setup.bed.fluid
    state, rise, drop = grid.zeros(4), heat.start(grid, bed), 0.0
    total = bed.mass_flux * grid.area(1).sum(dtype=float)

    def warm(mass: Field) -> tuple[float, float]:
        T = heat.temperature(rise, bed)
        gas, capacity = (_evaluate(law, T, bed) for law in (fluid.conductivity, fluid.heat_capacity))
        carried = mass * np.stack([on_faces(capacity, axis) for axis in range(3)])
        equation = heat.PoreHeat(geometry, bed, setup.pebble_conductivity, setup.power, gas, carried)
        return equation.improve(rise, _REDUCTION), _energy_imbalance(equation, rise, mass[1, :, -2], bed)

    # The threads of BLAS would spin while numba's work.
    with one_blas_thread():
        warm(_plug_flow(grid, bed))
        for _ in range(ROUNDS):
            T = heat.temperature(rise, bed)
            density, viscosity = _density(bed, T, state[3], drop), _evaluate(fluid.viscosity, T, bed)
            state[1, 1:-1, 0, 1:-1] = bed.mass_flux / density[1:-1, 0, 1:-1]
            flow = PoreFlow(geometry, setup.no_slip, density, viscosity, state)
            moved = flow.improve(state, _REDUCTION)
            mass, drop = flow.carry * state[:3], _pressure_drop(geometry, state[3])
            del flow
            warmed, energy = warm(mass)
            leak = float(np.abs(mass[1, :, :-1].sum(axis=(0, 2), dtype=float) / total - 1).max())
            report(error := float(np.max([moved, warmed, leak, energy])))
            if error < TOLERANCE:
                T = _within_laws(heat.temperature(rise, bed), bed)
                return Solution(geometry, state[:3], state[3], T, drop, leak, energy)
            if not np.isfinite(error):
                break
    raise UntrustedError(
        "the solve did not settle, so nothing was written: lower the flow or raise pores.resolution"
    )
