"""From the fitted packing to another: other pebbles, porosity or fluid, and the luck of the pour."""

import math
from typing import NamedTuple

import numpy as np

from pinnbeds.bed.case import BedCase
from pinnbeds.bed.correlations import kozeny_carman, zehner_schluender
from pinnbeds.bed.model import Bed
from pinnbeds.bed.stored import Stored

CORRELATION = 1 / 3
"""The standard error of a textbook's correction, as a share of that correction."""
POUR = {"permeability": 0.45, "conductivity": 0.06}
"""The scatter between packings of one porosity, times the root of their number of pebbles.

Six packings of the blanket's 2,030 pebbles differ by 1.0 % in pressure drop and 0.14 % in temperature rise.
"""
POROSITY, _CONTRAST = 0.4, 30.0
"""Where a case states none: a usual porosity, and glass's conductivity over air's."""


class Carried(NamedTuple):
    factor: float
    doubt: float
    """The standard error of its logarithm."""
    basis: str


class _Material(NamedTuple):
    diameter: float
    porosity: float
    fluid: float
    solid: float


def carried(base: Stored, settings: BedCase, bed: Bed, least: float = 1e-3) -> dict[str, Carried]:
    """The parameters that differ in this bed's material. What only one of the two states holds for both."""

    def pair(key: str, usual: float) -> tuple[float, float]:
        old, new = base.settings.entry(key), settings.entry(key)
        return float(old or new or usual), float(new or old or usual)

    T = float(np.clip(bed.reference_temperature, *bed.fluid.limits))
    fluids = [float(one.fluid.conductivity(T)) for one in (base.bed, bed)]
    fluids = fluids if all(fluids) else [1.0, 1.0]
    stated = base.settings.bed.pebble_conductivity or settings.bed.pebble_conductivity
    solids = pair("bed.pebble_conductivity", _CONTRAST * fluids[0])
    diameters, porosities = pair("bed.pebble_diameter", 1.0), pair("bed.porosity", POROSITY)
    old, new = map(_textbook, map(_Material, diameters, porosities, fluids, solids))
    found = {}
    for name, (value, basis) in new.items():
        if abs(change := math.log(value / old[name][0])) > least:
            guessed = "Zehner" in basis and not stated
            found[name] = Carried(math.exp(change), abs(change) * (1 if guessed else CORRELATION), basis)
    return found


def _textbook(m: _Material) -> dict[str, tuple[float, str]]:
    """What each parameter is in proportion to."""
    conduction = zehner_schluender(m.porosity, m.fluid, m.solid), "Zehner and Schlünder's formula"
    film, equal = m.fluid / m.diameter, "an equal Nusselt number"
    return {
        "permeability": (kozeny_carman(m.porosity, m.diameter), "Kozeny and Carman's formula"),
        "forchheimer": ((1 - m.porosity) / m.porosity**3 / m.diameter, "Ergun's formula"),
        **dict.fromkeys(("conductivity", "conductivity_slope", "axial_conductivity"), conduction),
        "wall_coefficient": (film, equal),
        "wall_resistance": (1 / film, equal),
        "exchange_coefficient": (film * (1 - m.porosity) / m.diameter, equal),
    }


def pour(base: Stored, settings: BedCase, bed: Bed) -> float:
    """What multiplies ``POUR``: nothing for the fitted bed itself, or if the pebbles' size is not known."""
    pairs = (base.settings, base.bed), (settings, bed)
    sizes = {
        (
            one.span,
            one.length,
            one.radial,
            one.pebble_diameter,
            one.porosity,
            *(w.symmetry for w in one.walls),
        )
        for _, one in pairs
    }
    if len(sizes) == 1 or not bed.pebble_diameter:
        return 0.0
    total = 0.0
    for own, one in pairs:
        # A slab of no stated depth is taken to be as deep as it is wide.
        breadth = 2 * math.pi if one.radial else own.bed.depth or own.entry("pores.depth") or one.width
        solid = breadth * one.area(one.span[1]) * one.length * (1 - (one.porosity or POROSITY))
        total += math.pi / 6 * (one.pebble_diameter or bed.pebble_diameter) ** 3 / solid
    return math.sqrt(total)
