"""From a case to pebbles on a grid, refusing what the simulator cannot solve before any work is done."""

from dataclasses import dataclass

import numpy as np

from pinnbeds.bed.build import read_bed, with_local_density
from pinnbeds.bed.case import BedCase
from pinnbeds.bed.model import Bed
from pinnbeds.bed.pores.case import PoresSection
from pinnbeds.bed.pores.grid import PoreGrid, build_grid
from pinnbeds.bed.pores.limits import check_contrast, check_memory, check_regime
from pinnbeds.bed.pores.packing import Packing, Size
from pinnbeds.bed.pores.pebbles import extent, given_packing, random_packing
from pinnbeds.bed.pores.solver import Setup
from pinnbeds.io.case import Case


@dataclass(frozen=True)
class PorePlan:
    section: PoresSection
    size: Size
    packing: Packing
    porosity: float
    reynolds: float
    grid: PoreGrid
    setup: Setup


def read_plan(case: Case) -> PorePlan:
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
    if bed.stagnant or settings.initial or stated.source_axis:
        raise case.error("", "simulate pores solves a steady flow with a uniform heat source")
    for side, wall in zip(("left", "right"), bed.walls, strict=True):
        if wall.ambient is not None:
            raise case.error(
                f"walls.{side}", "simulate pores resolves the wall: give a temperature or heat flux"
            )
    left, right = (not wall.symmetry for wall in bed.walls)
    size = stated.width, stated.length, section.depth or stated.width

    if section.packing is not None:
        packing = given_packing(case, section, size, (left, right), stated.pebble_diameter)
        diameter = float(2 * np.sum(packing.radii**3) / np.sum(packing.radii**2))
        check_memory(case, size, diameter, section.resolution)
    else:
        if stated.pebble_diameter is None or stated.porosity is None:
            key = "bed.porosity" if stated.pebble_diameter else "bed.pebble_diameter"
            raise case.error(key, "missing: add it, or name a file of pebbles as pores.packing")
        diameter = stated.pebble_diameter
        check_memory(case, size, diameter, section.resolution)
        packing = random_packing(case, section, size, (left, right), diameter, stated.porosity)
    packing = packing.shrunk(section.shrink)
    porosity, cell = packing.porosity(size), diameter / section.resolution

    power = (stated.heat_source or 0.0) * (1 - porosity) * float(np.prod(size))
    reynolds = check_regime(case, bed, diameter, section.resolution)
    check_contrast(case, bed, stated.pebble_conductivity, power, section.resolution)
    bed = with_local_density(case, settings, bed, _ergun(bed, diameter, porosity))
    setup = Setup(bed, (left, right), stated.pebble_conductivity, power)
    return PorePlan(section, size, packing, porosity, reynolds, _grid(case, bed, size, packing, cell), setup)


def _grid(case: Case, bed: Bed, size: Size, packing: Packing, cell: float) -> PoreGrid:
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
    low, high = extent(packing)
    return build_grid(size, sections, cell, max(0, -low[1], high[1] - size[1]) + 2.5 * cell)


def _ergun(bed: Bed, diameter: float, porosity: float) -> float:
    """A first estimate of the pressure drop."""
    T, surface = bed.inlet_temperature, (1 - porosity) / diameter
    drag = surface * (150 * surface * bed.fluid.viscosity(T) + 1.75 * bed.mass_flux) / porosity**3
    return float(drag * bed.mass_flux / bed.fluid.density(T) * bed.length)
