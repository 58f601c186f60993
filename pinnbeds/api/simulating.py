"""A packed bed with given parameters, solved by finite elements."""

import numbers
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import ArrayLike

from pinnbeds.api import StrPath
from pinnbeds.api.running import check_seed
from pinnbeds.bed import simulation
from pinnbeds.bed.forward import Solution, placed
from pinnbeds.bed.observables import KINDS, mapped
from pinnbeds.errors import InputError
from pinnbeds.io.case import CaseSource, read_case
from pinnbeds.io.outputs import check_destination

_LIMITS = {"samples": (1, 10_000_000), "noise": (0, 1), "refinement": (0.25, 6)}


@dataclass(frozen=True, repr=False, eq=False)
class SimulatedBed:
    """What ``simulate_bed`` returns, in SI."""

    solution: Solution
    samples: pd.DataFrame
    """Scattered readings, which a case can take as its ``data.file``."""

    @property
    def fields(self) -> xr.Dataset:
        return simulation.forward_fields(self.solution)

    @property
    def pressure_drop(self) -> float | None:
        """None for a bed without a permeability."""
        return self.solution.pressure_drop if "p" in self._kinds else None

    @property
    def max_temperature(self) -> float:
        return self.solution.max_temperature

    @property
    def _kinds(self) -> list[str]:
        return list(mapped(self.solution.bed, self.solution.parameters))

    def evaluate(self, x: ArrayLike, y: ArrayLike, t: ArrayLike | None = None) -> pd.DataFrame:
        """The fields at any points and, in a transient, times. Those outside the bed get empty cells."""
        given = np.broadcast_arrays(x, y, *([] if t is None else [t]))
        columns, inside, points = placed(self.solution.bed, *(np.ravel(part).astype(float) for part in given))
        table = pd.DataFrame(columns)
        for kind in self._kinds:
            table[column := f"{kind} ({KINDS[kind].unit})"] = np.nan
            if inside.any():
                table.loc[inside, column] = self.solution.at(points, kind)
        return table

    def __repr__(self) -> str:
        drop = [] if self.pressure_drop is None else [f"pressure drop  {self.pressure_drop:.6g} Pa"]
        return "\n".join([*drop, f"hottest point  {self.max_temperature:.6g} K"])


def simulate_bed(
    case: CaseSource,
    out: StrPath | None = None,
    seed: int = 0,
    overrides: Mapping[str, Any] | None = None,
    *,
    samples: int = 10_000,
    noise: float = 0.0,
    refinement: float = 2.0,
) -> SimulatedBed:
    """Solve a case, given as a path or a dictionary, with the values under its ``parameters``.

    ``noise`` is added to the ``samples``, as a share of each field's range. ``refinement`` scales the
    number of elements in each direction. Files are written only if ``out`` is given.
    """
    check_seed(seed)
    for (name, (low, high)), value in zip(_LIMITS.items(), (samples, noise, refinement), strict=True):
        if not (isinstance(value, numbers.Real) and low <= float(value) <= high):
            raise InputError(f"{name}: should be a number from {low} to {high}, not {value!r}")
    parsed = read_case(case, overrides)
    if out is not None:
        check_destination(Path(out), simulation.GROUP, simulation.FILES)
    solution = simulation.simulate_bed(parsed, refinement)
    simulated = SimulatedBed(solution, simulation.sample(solution, int(samples), noise, seed))
    if out is not None:
        simulation.write_forward(parsed, solution, simulated.samples, Path(out))
    return simulated
