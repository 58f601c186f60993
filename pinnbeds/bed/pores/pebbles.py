"""A case's pebbles, packed at random or read from its file, and checked against its bed."""

import numpy as np

from pinnbeds.bed.pores.case import PoresSection
from pinnbeds.bed.pores.pack import pack
from pinnbeds.bed.pores.packing import Packing, Size
from pinnbeds.bed.pores.packing_file import read_packing
from pinnbeds.io.case import Case

MAX_OVERLAP = 0.03
"""In diameters, for a packing made here."""


def random_packing(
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


def given_packing(
    case: Case, section: PoresSection, size: Size, walls: tuple[bool, bool], diameter: float | None
) -> Packing:
    """A user's pebbles. A wrong unit, axis or origin shows as a packing that does not suit the bed."""
    whole = read_packing(case.folder / str(section.packing), section, diameter)
    least, most = 2 * whole.radii.min(), 2 * whole.radii.max()
    differs = diameter and not 0.9 * least < diameter < 1.1 * most
    if diameter and differs and least / 2.4 < diameter < 2.4 * most:  # no two units of length are so close
        raise case.error(
            "bed.pebble_diameter",
            f"is {diameter:.3g} m, but the pebbles of pores.packing are up to {most:.3g} m across: "
            "correct or remove it, or check whether the file holds radii or diameters",
        )
    if differs or most > min(size) * 1.001:
        other = f"bed.pebble_diameter is {diameter:.3g} m" if diameter else f"the bed {min(size):.3g} m"
        raise case.error(
            "pores.packing", f"its pebbles are up to {most:.3g} m across, but {other}: check pores.unit"
        )
    packing = whole.within(size)
    low, high = extent(packing if len(packing.radii) else whole)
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


def extent(packing: Packing) -> tuple[np.ndarray, np.ndarray]:
    radii = packing.radii[:, None]
    return (packing.centres - radii).min(axis=0), (packing.centres + radii).max(axis=0)
