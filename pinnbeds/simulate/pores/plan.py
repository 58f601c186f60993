"""From a case to pebbles on a grid, refusing what the simulator cannot solve before any work is done."""

from dataclasses import dataclass

import numpy as np
import psutil

from pinnbeds.io.bed.case import BedCase
from pinnbeds.io.bed.conditions import read_bed, with_local_density
from pinnbeds.io.case import Case
from pinnbeds.io.pores.case import PoresSection
from pinnbeds.io.pores.packing import Packing, Size
from pinnbeds.io.pores.packing_file import read_packing
from pinnbeds.physics.bed import Bed
from pinnbeds.simulate.pores.grid import Grid, build_grid
from pinnbeds.simulate.pores.pack import pack
from pinnbeds.simulate.pores.solver import Setup

BYTES_PER_CELL = 700
"""Measured peak memory."""
MAX_REYNOLDS = 20
"""Above it, the iteration does not settle in the jets that leave the bed."""
MAX_CONDUCTIVITY_RATIO = 100
REYNOLDS_PER_CELL, PECLET_PER_CELL, RATIO_PER_CELL = 0.5, 2.0, 2.5
"""What each cell across a pebble resolves, with errors under 5 % (benchmarks/pores_resolution.py)."""
MAX_OVERLAP = 0.03
"""In diameters, for a packing made here."""


@dataclass(frozen=True)
class Plan:
    section: PoresSection
    size: Size
    packing: Packing
    porosity: float
    reynolds: float
    grid: Grid
    setup: Setup


def read_plan(case: Case) -> Plan:
    if case.document.get("problem") != "packed-bed":
        raise case.error("problem", 'simulate pores needs a case with problem = "packed-bed"')
    if "conditions" in case.document:
        raise case.error("conditions", "simulate pores solves one condition: give each a case of its own")
    settings = case.validate(BedCase)
    stated, section = settings.bed, settings.pores or PoresSection()
    if stated.width is None:
        raise case.error("bed.shape", 'simulate pores solves a rectangular box: use "slab"')
    if stated.pebble_conductivity is None:
        raise case.error("bed.pebble_conductivity", "missing: add it, since heat is conducted in the pebbles")
    bed = read_bed(case, settings)
    for side, wall in zip(("left", "right"), bed.walls, strict=True):
        if wall.ambient is not None:
            raise case.error(
                f"walls.{side}", "simulate pores resolves the wall: give a temperature or heat flux"
            )
    left, right = (
        str(case.document["walls"][side]).strip().lower() != "symmetry" for side in ("left", "right")
    )
    size = stated.width, stated.length, section.depth or stated.width

    if section.packing is not None:
        packing = _given(case, section, size, (left, right), stated.pebble_diameter)
        diameter = float(2 * np.sum(packing.radii**3) / np.sum(packing.radii**2))
        _check_memory(case, size, diameter, section.resolution)
    else:
        if stated.pebble_diameter is None or stated.porosity is None:
            key = "bed.porosity" if stated.pebble_diameter else "bed.pebble_diameter"
            raise case.error(key, "missing: add it, or name a file of pebbles as pores.packing")
        diameter = stated.pebble_diameter
        _check_memory(case, size, diameter, section.resolution)
        packing = _random(case, section, size, (left, right), diameter, stated.porosity)
    packing = packing.shrunk(section.shrink)
    porosity, cell = packing.porosity(size), diameter / section.resolution

    power = (stated.heat_source or 0.0) * (1 - porosity) * float(np.prod(size))
    reynolds = _check_regime(case, bed, diameter, section.resolution)
    _check_contrast(case, bed, stated.pebble_conductivity, power, section.resolution)
    bed = with_local_density(case, settings, bed, _ergun(bed, diameter, porosity))
    setup = Setup(bed, (left, right), stated.pebble_conductivity, power)
    return Plan(section, size, packing, porosity, reynolds, _grid(case, bed, size, packing, cell), setup)


def _check_memory(case: Case, size: Size, diameter: float, resolution: float) -> None:
    # The open sections add about 40 rows.
    cells = np.prod(np.divide(size, diameter / resolution) + np.array([2, 40, 2]))
    needed, free = cells * BYTES_PER_CELL, psutil.virtual_memory().available
    if needed > free:
        raise case.error(
            "pores.resolution",
            f"{cells:.3g} cells need {needed / 1e9:.3g} GB, and {free / 1e9:.3g} GB are free: "
            "lower the resolution or pores.depth, or take a smaller piece of the bed",
        )


def _random(
    case: Case, section: PoresSection, size: Size, walls: tuple[bool, bool], diameter: float, porosity: float
) -> Packing:
    if min(size) < 2.999 * diameter:
        raise case.error(
            "bed.pebble_diameter", "the bed must be 3 pebbles wide, long and deep: check the units"
        )
    count = round((1 - porosity) * np.prod(size) / (np.pi / 6 * (diameter * (1 - section.shrink)) ** 3))
    if count < 1:
        raise case.error("bed.porosity", "leaves room for no pebble: it is the fraction that is gas")
    if porosity > 0.3:
        packing, overlap = pack(size, diameter, count, walls, section.seed)
        if overlap < MAX_OVERLAP:
            return packing
    raise case.error(
        "bed.porosity",
        f"equal spheres do not pack at random to {porosity} in this box: raise it, or give pores.packing",
    )


def _given(
    case: Case, section: PoresSection, size: Size, walls: tuple[bool, bool], diameter: float | None
) -> Packing:
    """A user's pebbles. A wrong unit, axis or origin shows as a packing that does not suit the bed."""
    whole = read_packing(case.folder / str(section.packing), section, diameter)
    least, most = 2 * whole.radii.min(), 2 * whole.radii.max()
    if most > min(size) * 1.001 or (diameter and not 0.9 * least < diameter < 1.1 * most):
        other = f"bed.pebble_diameter is {diameter:.3g} m" if diameter else f"the bed {min(size):.3g} m"
        raise case.error(
            "pores.packing", f"its pebbles are up to {most:.3g} m across, but {other}: check pores.unit"
        )
    packing = whole.within(size)
    low, high = _extent(packing if len(packing.radii) else whole)
    if not len(packing.radii) or (low > most).any() or (high < np.subtract(size, most)).any():
        spans = ", ".join(
            f"{axis} from {a:.4g} to {b:.4g}" for axis, a, b in zip("xyz", low, high, strict=True)
        )
        raise case.error(
            "pores.packing",
            f"its pebbles span {spans} m, and leave part of the bed empty: "
            "check pores.origin, axes, unit and depth, and the bed's size",
        )
    for side, is_wall, through in zip(("left", "right"), walls, (-low[0], high[0] - size[0]), strict=True):
        if is_wall and through > 0.05 * most:
            raise case.error(
                f"walls.{side}",
                f'pebbles pass {through:.3g} m through it: check pores.origin and axes, or write "symmetry"',
            )
    pairs, depth = packing.overlaps()
    if (depth > 0.4 * packing.radii[pairs].min(axis=0)).any():
        raise case.error(
            "pores.packing",
            "pebbles overlap by over a fifth of a diameter: look for repeated rows, or diameters as radii",
        )
    return packing


def _extent(packing: Packing) -> tuple[np.ndarray, np.ndarray]:
    radii = packing.radii[:, None]
    return (packing.centres - radii).min(axis=0), (packing.centres + radii).max(axis=0)


def _grid(case: Case, bed: Bed, size: Size, packing: Packing, cell: float) -> Grid:
    least, most = 2 * packing.radii.min(), 2 * packing.radii.max()
    if least < 3 * cell:
        raise case.error(
            "pores.resolution", f"the smallest pebble is {least / cell:.2g} cells across: raise it to give 3"
        )
    sections = bed.inlet_section, bed.outlet_section
    for name, length in zip(("inlet_section", "outlet_section"), sections, strict=True):
        if length < 1.999 * most:
            raise case.error(
                f"bed.{name}", f"simulate pores needs two pebble diameters: give {2 * most:.3g} m or more"
            )
    low, high = _extent(packing)
    return build_grid(size, sections, cell, max(0, -low[1], high[1] - size[1]) + 2.5 * cell)


def _check_regime(case: Case, bed: Bed, diameter: float, resolution: float) -> float:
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


def _check_contrast(case: Case, bed: Bed, solid: float, power: float, resolution: float) -> None:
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


def _ergun(bed: Bed, diameter: float, porosity: float) -> float:
    """A first estimate of the pressure drop."""
    T, surface = bed.inlet_temperature, (1 - porosity) / diameter
    drag = surface * (150 * surface * bed.fluid.viscosity(T) + 1.75 * bed.mass_flux) / porosity**3
    return float(drag * bed.mass_flux / bed.fluid.density(T) * bed.length)
