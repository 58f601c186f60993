"""The finite-element model of any bed, steady or transient, and the grid that its fields are stored on."""

from collections.abc import Callable, Mapping

import numpy as np
import xarray as xr

from pinnbeds.bed.dataset import bed_dataset
from pinnbeds.bed.elements import solver
from pinnbeds.bed.model import Bed, Points
from pinnbeds.bed.parameters import Parameters
from pinnbeds.bed.transient import solution as transient
from pinnbeds.bed.transient.dataset import transient_dataset
from pinnbeds.errors import InputError

Solution = solver.Solution | transient.Transient


def solve(
    bed: Bed,
    parameters: Parameters,
    refinement: float = 1.0,
    start: Callable[[Points], np.ndarray] | None = None,
    rough: bool = False,
) -> Solution:
    """``start`` estimates a steady bed's temperature. A ``rough`` solution is only for differences."""
    if bed.initial_temperature is None:
        return solver.solve(bed, parameters, refinement, start)
    return transient.solve(bed, parameters, refinement, rough)


def field_grid(bed: Bed, count: int) -> dict[str, np.ndarray]:
    """A steady bed's has ``count`` lines each way."""
    return bed.grid(count) if bed.initial_temperature is None else transient.lattice(transient.survey(bed))


def field_dataset(solution: Solution, count: int, values: Mapping[str, np.ndarray]) -> xr.Dataset:
    """``values`` are on the ``field_grid``."""
    if isinstance(solution, transient.Transient):
        return transient_dataset(solution, values)
    return bed_dataset(solution.bed, count, values)


def placed(
    bed: Bed, x: np.ndarray, y: np.ndarray, t: np.ndarray | None = None
) -> tuple[dict[str, np.ndarray], np.ndarray, dict[str, np.ndarray]]:
    """The columns that name some points, which of them lie in the bed and its time, and those points."""
    columns, points = {"r (m)" if bed.radial else "x (m)": x, "y (m)": y}, {"x": x, "y": y}
    inside = bed.contains(x, y)
    if bed.initial_temperature is not None:
        if t is None:
            raise InputError("this bed changes in time: give each point its time, t")
        points["t"] = columns["time (s)"] = t
        inside &= np.abs(t / bed.duration - 0.5) <= 0.5001
    return columns, inside, {axis: at[inside] for axis, at in points.items()}
