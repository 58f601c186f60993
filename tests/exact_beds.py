"""Beds whose fields are known in closed form. Between them they use every term and boundary condition."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.integrate
from bed_cases import TUBE, bessel_tube, case

RHO, MU, KF, CP = 1.1, 1.9e-5, 0.028, 1008.0
"""Of ``TUBE``'s fluid."""
SLAB = {"shape": "slab", "radius": None, "width": "20 mm", "length": "30 mm", "porosity": 0.4}
STILL = {"inlet": None, "fluid": None, "walls__outer": None}


@dataclass(frozen=True)
class Exact:
    case: Any
    truth: dict
    field: Any
    """Of ``x`` and ``y``."""
    given: tuple = ()
    """The parameters that its field cannot determine."""
    kind: str = "T"


def along_a_line(capacity, conductivity, loss, source, length, inlet, ambient):
    """k T'' - G cp T' - loss (T - ambient) + source = 0, held at the inlet and level at the outlet."""
    slow, fast = np.sort(np.roots([conductivity, -capacity, -loss]))
    far = ambient + source / loss

    def mode(y):
        return np.exp(slow * y) - slow / fast * np.exp(slow * length + fast * (y - length))

    return lambda x, y: far + (inlet - far) * mode(y) / mode(0.0)


def line_with_wall_loss():
    truth = {"conductivity": 6.0, "wall_coefficient": 15.0, "heat_source": 2e5}
    bed = case(TUBE, bed__dimensions=1, bed__porosity=0.4, inlet__velocity="0.1 m/s")
    return Exact(
        bed,
        truth,
        along_a_line(RHO * 0.1 * CP, 6.0, 2 * 15 / 0.025, 0.6 * 2e5, 0.2, 293, 373),
        ("heat_source",),
    )


def open_sections():
    """Heat made in the bed is conducted upstream, into an inlet section that is held at its far end."""
    capacity, k, q, length, before = RHO * 0.005 * CP, 0.5, 0.6 * 2e4, 0.03, 0.01
    bed = case(
        TUBE,
        bed=SLAB | {"inlet_section": "10 mm", "outlet_section": "10 mm"},
        walls={"outer": None, "left": "adiabatic", "right": "symmetry"},
        inlet__velocity="5 mm/s",
    )
    a = capacity / k
    conducted = q / a * (1 - np.exp(-a * length))
    face = 293 + conducted / capacity * (1 - np.exp(-capacity * before / KF))

    def field(x, y):
        return face + q / capacity * (y - (np.exp(a * (y - length)) - np.exp(-a * length)) / a)

    return Exact(bed, {"conductivity": k, "heat_source": 2e4}, field, ("heat_source",))


def jacketed_tube():
    truth = {"conductivity": 0.7, "axial_conductivity": 2.0, "wall_coefficient": 90.0}
    return Exact(case(TUBE), truth, lambda r, y: bessel_tube(r, y, 0.7, 2.0, 90.0), ("axial_conductivity",))


def dispersing_tube():
    mixing, bed = RHO * 0.6 * CP * 0.004, case(TUBE, bed__pebble_diameter="4 mm")
    truth = {"conductivity": 0.3, "dispersion": 0.12, "axial_dispersion": 0.6, "wall_coefficient": 90.0}
    across, along = 0.3 + 0.12 * mixing, 0.3 + 0.6 * mixing
    return Exact(bed, truth, lambda r, y: bessel_tube(r, y, across, along, 90.0), ("conductivity",))


def wall_law():
    law = 40 + 0.3 * KF / 0.004 * (RHO * 0.6 * 0.004 / MU) ** 0.6
    truth = {
        "conductivity": 0.7,
        "wall_coefficient": 40.0,
        "wall_nusselt_factor": 0.3,
        "wall_nusselt_exponent": 0.6,
    }
    given = "wall_coefficient", "wall_nusselt_factor"
    return Exact(dispersing_tube().case, truth, lambda r, y: bessel_tube(r, y, 0.7, 0.7, law), given)


def two_temperatures():
    """The solid makes and conducts heat, and the fluid carries it off. Sensors read the solid."""
    capacity, k, h, q, length = RHO * 0.1 * CP, 2.0, 4e3, 0.6 * 1e5, 0.2
    bed = case(
        TUBE, walls__outer="adiabatic", bed__porosity=0.4, inlet__velocity="0.1 m/s", data__phase="solid"
    )
    rates = np.roots([k, k * h / capacity, -h])
    starts = np.where(rates > 0, length, 0.0)

    def modes(y):
        """Of the solid's temperature. The fluid's are these over 1 + capacity rate / h."""
        return np.exp(rates * (np.asarray(y)[..., None] - starts))

    sizes = np.linalg.solve([rates * modes(0.0), rates * modes(length)], [-q / capacity] * 2)
    fluid = 293 - (sizes / (1 + capacity * rates / h)) @ modes(0.0)
    truth = {"conductivity": k, "exchange_coefficient": h, "heat_source": 1e5}
    return Exact(
        bed, truth, lambda r, y: fluid + q / h + q * y / capacity + modes(y) @ sizes, ("heat_source",)
    )


def two_temperatures_across():
    """A solid that does not conduct takes the temperature of the fluid, which disperses across the tube."""
    bed = case(TUBE, bed__pebble_diameter="4 mm")
    truth = {"conductivity": 0.0, "dispersion": 0.25, "exchange_coefficient": 1e5, "wall_coefficient": 90.0}
    across = 0.25 * RHO * 0.6 * CP * 0.004
    given = "conductivity", "exchange_coefficient"
    return Exact(bed, truth, lambda r, y: bessel_tube(r, y, across, 1e-4, 90.0), given)


def held_series(width, length, capacity, k, biot):
    """A slab held at 293 K at its inlet, with a left wall at 373 K behind a resistance, and symmetry."""
    roots = (np.arange(400) + 0.5) * np.pi
    for _ in range(60):
        roots = np.arange(400) * np.pi + np.arctan2(biot, roots)
    share = 2 * np.sin(roots) / (roots + np.sin(roots) * np.cos(roots))
    modes = [along_a_line(capacity, k, k * (root / width) ** 2, 0, length, 1, 0) for root in roots]

    def field(x, y):
        parts = zip(share, roots, modes, strict=True)
        return 373 - 80 * sum(c * np.cos(root * (1 - x / width)) * mode(x, y) for c, root, mode in parts)

    return field


def held_slab():
    walls = {"outer": None, "left": "373 K", "right": "symmetry"}
    bed = case(TUBE, bed=SLAB, walls=walls, inlet__velocity="0.1 m/s")
    return Exact(bed, {"conductivity": 0.8}, held_series(0.02, 0.03, RHO * 0.1 * CP, 0.8, np.inf))


def resisting_wall():
    field = held_series(0.02, 0.03, RHO * 0.1 * CP, 0.8, 0.02 / 0.8 / 1e-3)
    return Exact(held_slab().case, {"conductivity": 0.8, "wall_resistance": 1e-3}, field)


def rod_heater():
    """By Kirchhoff's transform, the integral of the conductivity is logarithmic in the radius."""
    shape = {"shape": "annulus", "radius": None, "inner_radius": "5 mm", "outer_radius": "50 mm"}
    walls = {"inner": "80 W", "outer": "600 K"}
    bed = case(TUBE, bed=shape, inlet=None, fluid=None, walls=walls)

    def field(r, y):
        integral = 80 / 0.2 / (2 * np.pi) * np.log(0.05 / r)
        return 600 + (np.sqrt(0.9**2 + 2 * 2e-3 * integral) - 0.9) / 2e-3

    return Exact(bed, {"conductivity": 0.9, "conductivity_slope": 2e-3}, field)


def hot_plate():
    """Heated from below, and cooled through a film at the top. By Kirchhoff's transform again."""
    walls = {"outer": "adiabatic", "bottom": "1 W", "top": {"ambient": "300 K"}}
    flux = 1 / (np.pi * 0.025**2)
    bed = case(TUBE, inlet=None, walls=walls)
    truth = {"conductivity": 1.5, "conductivity_slope": 4e-3, "wall_coefficient": 20.0}
    top = 1.5 + 4e-3 * flux / 20

    def field(r, y):
        return 300 + (np.sqrt(top**2 + 2 * 4e-3 * flux * (0.2 - y)) - 1.5) / 4e-3

    return Exact(bed, truth, field)


def heated_box():
    """A stagnant slab with a uniform source, held at its left wall and its top."""
    walls = {"left": "400 K", "right": "symmetry", "top": "400 K"}
    bed = case(TUBE, bed=SLAB, **STILL).overridden({"walls": walls})

    def field(x, y):
        k = (np.arange(200)[:, None] + 0.5) * np.pi / 0.02
        ends = (np.exp(k * (y - 0.03)) + np.exp(-k * (y + 0.03))) / (1 + np.exp(-2 * k * 0.03))
        return 400 + 0.6 * 5e5 / 0.7 * np.sum(2 / 0.02 / k**3 * np.sin(k * x) * (1 - ends), axis=0)

    return Exact(bed, {"conductivity": 0.7, "heat_source": 5e5}, field, ("heat_source",))


def decaying_source():
    """Cooled on the right, and given heat on the left."""
    bed = case(TUBE, bed=SLAB | {"heat_source_decay": "4 mm"}, **STILL)
    bed = bed.overridden({"walls": {"left": "300 W/m^2", "right": "400 K"}})
    q, d = 0.6 * 1e6, 0.004

    def field(x, y):
        return 400 + ((300 + q * d) * (0.02 - x) + q * d**2 * (np.exp(-0.02 / d) - np.exp(-x / d))) / 0.7

    return Exact(bed, {"conductivity": 0.7, "heat_source": 1e6}, field)


def tube_lit_from_outside():
    """The heat made within each radius is in closed form, and the fall in temperature by quadrature."""
    bed = case(TUBE, bed__porosity=0.4, bed__heat_source_decay="5 mm", inlet=None, walls__outer="400 K")

    def slope(r):
        return 0.6 * 1e6 * 0.005 * ((r - 0.005) * np.exp(r / 0.005) + 0.005) * np.exp(-5) / (0.7 * r)

    field = np.vectorize(lambda r, y: 400 + scipy.integrate.quad(slope, r, 0.025)[0])
    return Exact(bed, {"conductivity": 0.7, "heat_source": 1e6}, field, ("heat_source",))


def annulus_lit_from_inside():
    shape = {"shape": "annulus", "radius": None, "inner_radius": "10 mm", "outer_radius": "25 mm"}
    bed = tube_lit_from_outside().case.overridden({"bed": shape, "walls.inner": "adiabatic"})

    def slope(r):
        return 0.6 * 1e6 * 0.005 * (0.015 - (r + 0.005) * np.exp((0.01 - r) / 0.005)) / (0.7 * r)

    field = np.vectorize(lambda r, y: 400 + scipy.integrate.quad(slope, r, 0.025)[0])
    return Exact(bed, {"conductivity": 0.7, "heat_source": 1e6}, field, ("heat_source",))


def tabled_source():
    """A source that falls in a straight line to nothing at the middle, from a wall that is held."""
    table = {"x": ["0 mm", "10 mm"], "value": ["2 MW/m^3", "0 W/m^3"]}
    bed = case(TUBE, bed=SLAB | {"heat_source": table}, **STILL)
    bed = bed.overridden({"walls": {"left": "400 K", "right": "adiabatic"}})
    rise = 0.6 * 2e6 * 0.01**2 / (6 * 0.7)
    return Exact(bed, {"conductivity": 0.7}, lambda x, y: 400 + rise * (1 - np.maximum(1 - x / 0.01, 0) ** 3))


def inertial_drop():
    bed = case(TUBE, walls__outer="adiabatic")
    gradient = MU * 0.6 / 1e-8 + 3e3 * RHO * 0.6**2
    truth = {"permeability": 1e-8, "forchheimer": 3e3}
    return Exact(bed, truth, lambda r, y: gradient * (0.2 - y), ("forchheimer",), "p")


def narrow_tube():
    """Eisfeld and Schnitzlein's two factors, for a tube of five pebbles across."""
    bed = case(TUBE, walls__outer="adiabatic", bed__pebble_diameter="10 mm", bed__porosity=0.4)
    a, b = 1 + 2 / (3 * 5 * 0.6), ((1.15 / 25 + 0.87) / 0.87) ** 2
    gradient = MU * 0.6 / 1e-7 * a**2 + 1.5e3 * RHO * 0.6**2 * a / b
    truth = {"permeability": 1e-7, "forchheimer": 1.5e3, "wall_drag": 1.0}
    return Exact(bed, truth, lambda r, y: gradient * (0.2 - y), ("permeability", "forchheimer"), "p")


def warming_gas():
    """Helium that warms linearly, with too little conduction to matter, has a drag that goes as T^1.66."""
    bed = case(TUBE, fluid=None, walls__outer="adiabatic", bed__porosity=0.4, inlet__velocity="1 m/s")
    bed = bed.overridden({"fluid": {"name": "helium", "pressure": "1 MPa"}})
    flux = 480.19 / 293
    slope = 0.6 * 2e7 / (flux * 5200)

    def field(r, y):
        fall = (293 + slope * 0.2) ** 2.66 - (293 + slope * y) ** 2.66
        return 0.4646e-6 * flux / (1e-8 * 480.19) * fall / (2.66 * slope)

    truth = {"permeability": 1e-8, "conductivity": 0.3, "heat_source": 2e7}
    return Exact(bed, truth, field, ("conductivity", "heat_source"), "p")


BEDS = [
    line_with_wall_loss,
    open_sections,
    jacketed_tube,
    dispersing_tube,
    wall_law,
    two_temperatures,
    two_temperatures_across,
    held_slab,
    resisting_wall,
    rod_heater,
    hot_plate,
    heated_box,
    decaying_source,
    tube_lit_from_outside,
    annulus_lit_from_inside,
    tabled_source,
    inertial_drop,
    narrow_tube,
    warming_gas,
]
