"""What the simulator can hold in memory and resolve. A case past that is refused before any work."""

import numpy as np
import psutil

from pinnbeds.bed.model import Bed
from pinnbeds.bed.pores.packing import Size
from pinnbeds.io.case import Case

BYTES_PER_CELL = 700
"""Measured peak memory."""
MAX_REYNOLDS = 20
"""Above it, the iteration does not settle in the jets that leave the bed."""
MAX_CONDUCTIVITY_RATIO = 100
REYNOLDS_PER_CELL, PECLET_PER_CELL, RATIO_PER_CELL = 0.5, 2.0, 2.5
"""What each cell across a pebble resolves, with errors under 5 % (benchmarks/pores_resolution.py)."""


def check_memory(case: Case, size: Size, diameter: float, resolution: float) -> None:
    # The open sections add about 40 rows.
    cells = np.prod(np.divide(size, diameter / resolution) + np.array([2, 40, 2]))
    needed, free = cells * BYTES_PER_CELL, psutil.virtual_memory().available
    if needed > free:
        raise case.error(
            "pores.resolution",
            f"{cells:.3g} cells need {needed / 1e9:.3g} GB, and {free / 1e9:.3g} GB are free: "
            "lower the resolution or pores.depth, or take a smaller piece of the bed",
        )


def check_regime(case: Case, bed: Bed, diameter: float, resolution: float) -> float:
    """Returns the pebbles' Reynolds number at the inlet."""
    T, key = (
        bed.inlet_temperature,
        "inlet.velocity" if "velocity" in case.document["inlet"] else "inlet.mass_flux",
    )
    reynolds = float(bed.mass_flux * diameter / bed.fluid.viscosity(T))
    peclet = float(bed.heat_capacity_flux() * diameter / bed.fluid.conductivity(T))
    if reynolds > MAX_REYNOLDS:
        raise case.error(
            key,
            f"the Reynolds number is {reynolds:.3g}, and the steady solver stops at {MAX_REYNOLDS}: lower it",
        )
    if (needed := max(reynolds / REYNOLDS_PER_CELL, peclet / PECLET_PER_CELL)) > resolution:
        raise case.error(
            "pores.resolution",
            f"Reynolds and Peclet numbers of {reynolds:.3g} and {peclet:.3g} need {np.ceil(needed):.0f} "
            "cells across a pebble: raise it, or lower the flow",
        )
    return reynolds


def check_contrast(case: Case, bed: Bed, solid: float, power: float, resolution: float) -> None:
    if not (power or any(wall.passes_heat for wall in bed.walls)):
        return
    ratio = solid / bed.fluid.conductivity(min(bed.boundary_temperatures))
    if ratio > MAX_CONDUCTIVITY_RATIO:
        raise case.error(
            "bed.pebble_conductivity",
            f"is {ratio:.0f} times the fluid's, and above {MAX_CONDUCTIVITY_RATIO} the heat passes through "
            "contacts that the grid cannot resolve: check it, or fit measured temperatures",
        )
    if (needed := ratio / RATIO_PER_CELL) > resolution:
        raise case.error(
            "pores.resolution",
            f"pebbles that conduct {ratio:.0f} times better than the fluid need {np.ceil(needed):.0f} "
            "cells across, for their contacts: raise it",
        )
