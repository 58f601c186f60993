"""The heat that a bed stores."""

from collections.abc import Callable

import numpy as np
from scipy.integrate import cumulative_trapezoid

from pinnbeds.bed import equations
from pinnbeds.bed.model import Bed, State
from pinnbeds.bed.parameters import Parameters
from pinnbeds.bed.transient.elements import node_volumes
from pinnbeds.bed.transient.solution import Transient


def integral(law: Callable[[np.ndarray], np.ndarray], temperatures: np.ndarray) -> Callable[..., np.ndarray]:
    """Of a heat capacity, from the least of some temperatures."""
    table = np.linspace(np.min(temperatures), np.max(temperatures) + 1e-6, 1025)
    heat = cumulative_trapezoid(law(table) * np.ones_like(table), table, initial=0)
    return lambda T: np.interp(T, table, heat)


def heat_content(
    balance: equations.Balance, bed: Bed, parameters: Parameters, T: np.ndarray
) -> Callable[..., np.ndarray]:
    return integral(lambda T: balance.storage(State.of(bed, parameters, fields={"T": T, "T_solid": T})), T)


def stored(solution: Transient, times: np.ndarray) -> np.ndarray:
    """The heat gained since time zero: in J, or for a slab in J per metre of its depth."""
    bed, elements, total = solution.bed, solution.base.elements, np.zeros(len(times))
    volumes = node_volumes(elements.mesh, bed) * (2 * np.pi if bed.radial else 1.0)
    volumes *= (1.0 if "x" in bed.axes else bed.width) * (1.0 if "y" in bed.axes else bed.length)
    nodal = (elements.initial + elements.changes(np.r_[0, times]).T).reshape(1 + len(times), -1, len(volumes))
    for balance, T in zip(
        equations.heat_balances(bed, solution.parameters), nodal.swapaxes(0, 1), strict=True
    ):
        T[0] = elements.initial[: len(volumes)]  # before any held wall's step
        heat = heat_content(balance, bed, solution.parameters, T)(T) @ volumes
        total += heat[1:] - heat[0]
    return total * (times > 0)
