"""The parameters of a packed bed, and the laws in which they close its equations.

A new law is an entry in the table and a few lines in the function that it changes. The case file, the
command's options, the unknowns, the rival models and the manual all follow the table. Laws use arithmetic
alone, since a state holds NumPy's arrays, TensorFlow's tensors or jets.
"""

import math
from typing import TYPE_CHECKING, Any

from pinnbeds.bed.parameters import Parameter

if TYPE_CHECKING:
    from pinnbeds.bed.model import State, Vector, Wall

ANY_PERMEABILITY = 1e-9
"""Stands in where no pressure is wanted, since Darcy's velocities do not depend on it."""
NUSSELT_EXPONENT = 0.75
_EXCHANGING = 'write the wall as { ambient = "373 K" }'

_TABLE = (
    Parameter(
        "permeability",
        "m^2",
        "Darcy's κ",
        "a pressure drop, or pressures at two heights",
        scale=lambda t: t.permeability,
        possible=(1e-18, 1e-3),
        acts=lambda bed: not bed.stagnant,
        sign="positive",
        absent=None,
    ),
    Parameter(
        "forchheimer",
        "1/m",
        "The inertial drag's β",
        "pressure drops at several flow rates, some of them high",
        scale=lambda t: t.bed.fluid.viscosity(t.temperature) / t.permeability / (abs(t.bed.mass_flux) or 1),
        possible=(0, 1e11),
        acts=lambda bed: not bed.stagnant,
        needs=("parameters.permeability",),
    ),
    Parameter(
        "wall_drag",
        "",
        "Scales Eisfeld and Schnitzlein's drag of the walls, for which it is 1",
        "pressure drops in beds of several widths",
        scale=lambda t: 1.0,
        possible=(0, 10),
        acts=lambda bed: not bed.stagnant and not all(wall.symmetry for wall in bed.walls),
        needs=("parameters.permeability", "bed.pebble_diameter", "bed.porosity"),
    ),
    Parameter(
        "conductivity",
        "W/(m K)",
        "The bed's effective conductivity λ, at `reference_temperature`",
        "temperatures across a bed that a wall heats or cools",
        scale=lambda t: t.conductivity,
        possible=(1e-4, 1e4),
        acts=lambda bed: bed.thermal,
        sign="positive",
        zero_allowed=True,
        absent=None,
    ),
    Parameter(
        "conductivity_slope",
        "W/(m K^2)",
        "The rise of the conductivity with temperature",
        "temperatures over a wider range",
        scale=lambda t: t.conductivity / t.rise / 5,
        possible=(-100, 100),
        acts=lambda bed: bed.thermal,
        sign="any",
        small=2.5,
    ),
    Parameter(
        "axial_conductivity",
        "W/(m K)",
        "Replaces the conductivity along the flow",
        "temperatures along the bed at a lower flow rate",
        scale=lambda t: t.conductivity,
        possible=(0, 1e5),
        acts=lambda bed: bed.thermal and len(bed.axes) == 2,
        sign="positive",
        zero_allowed=True,
        absent=lambda parameters: parameters["conductivity"],
    ),
    Parameter(
        "dispersion",
        "",
        "Adds this times G c_p d to the conductivity across the flow",
        "temperatures across the bed at several flow rates",
        scale=lambda t: 0.1,
        start=1.0,
        possible=(0, 10),
        acts=lambda bed: bed.thermal and not bed.stagnant and "x" in bed.axes,
        needs=("bed.pebble_diameter",),
    ),
    Parameter(
        "axial_dispersion",
        "",
        "Adds this times G c_p d to the conductivity along the flow",
        "temperatures along the bed at several flow rates, some of them low",
        scale=lambda t: 0.5,
        possible=(0, 1000),
        acts=lambda bed: bed.thermal and not bed.stagnant,
        needs=("bed.pebble_diameter",),
    ),
    Parameter(
        "wall_coefficient",
        "W/(m^2 K)",
        "Between the bed and the `ambient` of each wall that has no `coefficient` of its own",
        "temperatures at several distances from the wall",
        scale=lambda t: (
            3 * t.conductivity / t.bed.width
            if "x" in t.bed.axes or t.bed.stagnant
            else 0.1 * t.carried * t.bed.width / t.bed.length
        ),
        possible=(0, 1e6),
        acts=lambda bed: bed.shares_coefficient,
        sign="positive",
        zero_allowed=True,
        absent=None,
        remedy=_EXCHANGING,
    ),
    Parameter(
        "wall_nusselt_factor",
        "",
        "Adds this times (k_fluid / d) Re^exponent to `wall_coefficient`, with Re = G d / μ",
        "temperatures at several distances from the wall, at several flow rates",
        scale=lambda t: 0.2,
        start=1.0,
        possible=(0, 100),
        acts=lambda bed: bed.shares_coefficient and not bed.stagnant,
        needs=("bed.pebble_diameter",),
        remedy=_EXCHANGING,
    ),
    Parameter(
        "wall_nusselt_exponent",
        "",
        f"That exponent; {NUSSELT_EXPONENT} by default",
        "temperatures near the wall over a wide range of flow rates",
        scale=lambda t: NUSSELT_EXPONENT,
        possible=(0, 2),
        acts=lambda bed: bed.shares_coefficient and not bed.stagnant,
        sign="positive",
        absent=lambda parameters: NUSSELT_EXPONENT,
        needs=("parameters.wall_nusselt_factor",),
    ),
    Parameter(
        "wall_resistance",
        "m^2 K/W",
        "Between each held wall and the bed, along the bed only",
        "temperatures close to a held wall and further in",
        scale=lambda t: t.bed.width / t.conductivity / 20,
        possible=(0, 10),
        acts=lambda bed: any(wall.temperature for wall in bed.walls + bed.ends),
        start=0.5,  # at zero a wall's leading edge is singular, and training stays there
        small=1.0,
        remedy='hold a wall at a temperature, as "635 K"',
    ),
    Parameter(
        "heat_source",
        "W/m^3",
        "Per volume of solid",
        "the gas's temperature rise at a flow that carries off a good share of the heat",
        scale=lambda t: (
            (t.conductivity / min(t.bed.width, t.bed.length) ** 2 + t.carried / t.bed.length)
            * t.rise
            / t.bed.solid_share
        ),
        possible=(-1e11, 1e11),
        acts=lambda bed: bed.thermal,
        sign="any",
        absent=None,
        needs=("bed.porosity",),
        section="bed",
    ),
    Parameter(
        "exchange_coefficient",
        "W/(m^3 K)",
        "Gives solid and fluid a temperature each, and passes heat between them, per volume of bed",
        "temperatures through a sharp front at several flow rates, or those of both solid and fluid",
        scale=lambda t: 10 * t.carried / t.bed.length or 100 * t.conductivity / t.bed.width**2,
        possible=(1e-2, 1e12),
        acts=lambda bed: bed.thermal and not bed.stagnant,
        sign="positive",
        absent=None,
    ),
    Parameter(
        "heat_capacity",
        "J/(kg K)",
        "Of the pebbles' material",
        "temperatures along a moving front, with an accurate flow rate",
        scale=lambda t: 900.0,
        possible=(30, 2e4),
        acts=lambda bed: bed.initial_temperature is not None,
        sign="positive",
        absent=None,
        needs=("solid.density",),
        remedy="a steady bed stores no heat: add [initial] for a transient",
        section="solid",
    ),
)
PARAMETERS = {parameter.name: parameter for parameter in _TABLE}


def drag(s: "State") -> tuple[Any, Any]:
    """Darcy's and Forchheimer's: the pressure gradient is ``(viscous + inertial |G|) G`` at a mass flux G.

    The density is that at the working pressure; see ``Bed.pressure``.
    """
    p, fluid = s.parameters, s.bed.fluid
    density = fluid.density(s.T)
    viscous = fluid.viscosity(s.T) / p.get("permeability", ANY_PERMEABILITY) / density
    inertial = p["forchheimer"] / density if "forchheimer" in p else None
    if "wall_drag" in p:
        # Eisfeld and Schnitzlein (2001) for spheres, with four times the area over the wetted perimeter as
        # the bed's diameter. Their second factor is taken relative to its value in an endless bed.
        bed = s.bed
        wetted = sum(bed.surface(end) for end in (0, -1) if not bed.walls[end].symmetry)
        narrowness = p["wall_drag"] * (bed.pebble_diameter or 0.0) * wetted / 4
        rubbed = 1 + 2 * narrowness / (3 * bed.solid_share)
        viscous = viscous * rubbed**2
        inertial = None if inertial is None else inertial * rubbed / (1 + 1.15 / 0.87 * narrowness**2) ** 2
    return viscous, inertial


def conductivities(s: "State", field: str = "T") -> "Vector":
    """Across and along the flow, in the phase whose temperature is ``field``."""
    p, T = s.parameters, s.fields[field]
    if s.region != "bed":
        return dict.fromkeys("xy", s.bed.fluid.conductivity(T))
    across = p.get("conductivity", 1.0)  # only an isothermal bed may leave it out
    along = p.get("axial_conductivity", across)
    if "conductivity_slope" in p:
        rise = p["conductivity_slope"] * (T - s.bed.reference_temperature)
        across, along = across + rise, along + rise
    # Where solid and fluid have a temperature each, the one conducts and the other disperses.
    if field == "T_solid":
        return {"x": across, "y": along}
    found = dict.fromkeys("xy", 0.0) if "exchange_coefficient" in p else {"x": across, "y": along}
    for axis, name in (("x", "dispersion"), ("y", "axial_dispersion")):
        if name in p:
            mixing = abs(s.bed.mass_flux) * (s.bed.pebble_diameter or 0.0) * s.bed.fluid.heat_capacity(T)
            found[axis] = found[axis] + p[name] * mixing
    return found


def wall_coefficient(s: "State", wall: "Wall") -> Any:
    """Between the bed and a wall's ambient."""
    if wall.coefficient is not None:
        return wall.coefficient
    p, fluid, diameter = s.parameters, s.bed.fluid, s.bed.pebble_diameter or 0.0
    coefficient = p.get("wall_coefficient", 0.0)
    if "wall_nusselt_factor" in p and not s.bed.stagnant:
        reynolds = (abs(s.bed.mass_flux) + 1e-30) * diameter / fluid.viscosity(s.T)
        nusselt = p["wall_nusselt_factor"] * reynolds ** p.get("wall_nusselt_exponent", NUSSELT_EXPONENT)
        coefficient = coefficient + nusselt * fluid.conductivity(s.T) / diameter
    return coefficient


def wall_resistance(s: "State") -> Any:
    """Between the bed and a held wall. None holds the bed's edge at the wall's temperature."""
    return s.parameters.get("wall_resistance")


def heat_source(s: "State") -> Any:
    """Per volume of bed."""
    if "heat_source" not in s.parameters:
        return 0.0
    bed = s.bed
    source = bed.solid_share * s.parameters["heat_source"]
    if bed.source_decay:
        depth = bed.span[1] - s.at["x"] if bed.shape == "tube" else s.at["x"] - bed.span[0]
        source = source * math.e ** (-depth / bed.source_decay)
    return source * bed.source_table.at(s.at) if bed.source_table else source
