"""What is forecast of a transient bed: its fields and, over time, the figures of a steady one."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import xarray as xr
from scipy.integrate import simpson

from pinnbeds.bed import equations, laws
from pinnbeds.bed.equations import Held, Side
from pinnbeds.bed.forecast.steady import Enthalpy, breadth, by_wall, walls
from pinnbeds.bed.model import Bed, State
from pinnbeds.bed.observables import mapped
from pinnbeds.bed.parameters import Parameters
from pinnbeds.bed.transient.dataset import transient_dataset
from pinnbeds.bed.transient.energy import heat_content, stored
from pinnbeds.bed.transient.solution import Transient, lattice, solve, survey

_RESOLUTION = 1e-3


def solutions(bed: Bed, parameters: Parameters) -> tuple[Transient, Transient]:
    return solve(bed, parameters), solve(bed, parameters, rough=True)


def numerical(fine: Any, rough: Any, scale: float) -> Any:
    """The rough solution is a network's, whose error says nothing of the finite elements'."""
    return _RESOLUTION * scale + 0 * fine


def shape(bed: Bed) -> list[int]:
    return [len(line) for line in survey(bed).values()]


def measure(solution: Transient, depth: float | None) -> dict[str, Any]:
    bed, lines = solution.bed, survey(solution.bed)
    balances = equations.heat_balances(bed, solution.parameters)
    phases = [solution.at(lattice(lines), kind) for kind in ("T_fluid", "T_solid")[: len(balances)]]
    kinds = [kind for kind in mapped(bed, solution.parameters) if kind[0] == "T"]
    found: dict[str, Any] = dict(zip(kinds, [phases[0], *phases], strict=False))
    size, phases = breadth(bed, depth)[0], [T.reshape(shape(bed)) for T in phases]

    def across(values: np.ndarray) -> np.ndarray:
        return simpson(values * bed.metric(lines["x"]), x=lines["x"])

    if not bed.stagnant:
        backwards = bed.during(lambda curve: curve(lines["t"][:, None])).mass_flux < 0
        leaving = np.where(backwards, phases[0][:, 0], phases[0][:, -1])
        enthalpy = Enthalpy(bed, leaving)
        found["outlet_temperature"] = enthalpy.temperature(across(enthalpy(leaving)) / bed.area(bed.span[1]))
    found |= by_wall(bed, {side: size * _leaving(solution, side, lines) for side in walls(bed)})
    found["wall_heat"] = found["wall_heat"] + 0 * lines["t"]
    if not solution.base.rough:
        return found | {"stored_energy": stored(solution, lines["t"]) * (1.0 if bed.radial else size)}
    contents = [
        heat_content(one, bed, solution.parameters, T)(T) for one, T in zip(balances, phases, strict=True)
    ]
    held = simpson(across(np.sum(contents, axis=0)), x=lines["y"])
    return found | {"stored_energy": size * (held - held[0])}


def _leaving(solution: Transient, side: Side, lines: Mapping[str, np.ndarray]) -> np.ndarray:
    """Through one wall at each time, per unit of the third direction."""
    bed, along = solution.bed, "y" if side.axis == "x" else "x"
    edge, counts = lines[side.axis][side.end], (len(lines["t"]), len(lines[along]))

    def read(depth: float) -> np.ndarray:
        points = lattice(
            {"t": lines["t"], along: lines[along], side.axis: np.array([edge + side.inward * depth])}
        )
        return solution.at(points, "T_fluid").reshape(counts)

    now = bed.during(lambda curve: curve(lines["t"][:, None]))
    s = State.of(now, solution.parameters, {along: lines[along], side.axis: edge}, {"T": read(0.0)})
    condition = equations.HEAT.boundary(s, side)
    if isinstance(condition, Held) and not condition.resistance:
        step = 1e-4 * np.ptp(lines[side.axis])
        influx = laws.conductivities(s)[side.axis] * (s.T - read(step)) / step
    else:
        influx = condition.influx(s.T)
    return -simpson(influx * bed.metric(s.at["x"]), x=lines[along])


def dataset(solution: Transient, found: Mapping[str, Any]) -> xr.Dataset:
    return transient_dataset(solution, found).drop_vars("stored_energy")
