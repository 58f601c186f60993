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
            3 * t.conductivity / t.bed.width if "x" in t.bed.axes else 1 / t.bed.length * t.bed.width
        ),
        possible=(0, 1e6),
        acts=lambda bed: bed.shares_coefficient,
        sign="positive",
        zero_allowed=True,
        absent=None,
        remedy=_EXCHANGING,
    ),
    Parameter(
        "wall_resistance",
        "m^2 K/W",
        "Between each held wall and the bed, along the bed only",
        "temperatures close to a held wall and further in",
        scale=lambda t: t.bed.width / t.conductivity / 20,
        possible=(0, 10),
        acts=lambda bed: any(wall.temperature for wall in bed.walls + bed.ends),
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
)
PARAMETERS = {parameter.name: parameter for parameter in _TABLE}


def drag(s: "State") -> tuple[Any, Any]:
    """Darcy's and Forchheimer's: the pressure gradient is ``(viscous + inertial |G|) G`` at a mass flux G.

    The density is that at the working pressure; see ``Bed.pressure``.
    """
    p, fluid = s.parameters, s.bed.fluid
    density = fluid.density(s.T)
    viscous = fluid.viscosity(s.T) / p.get("permeability", ANY_PERMEABILITY) / density
    return viscous, p["forchheimer"] / density if "forchheimer" in p else None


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
    found = {"x": across, "y": along}
    for axis, name in (("x", "dispersion"), ("y", "axial_dispersion")):
        if name in p:
            mixing = abs(s.bed.mass_flux) * (s.bed.pebble_diameter or 0.0) * s.bed.fluid.heat_capacity(T)
            found[axis] = found[axis] + p[name] * mixing
    return found


def wall_coefficient(s: "State", wall: "Wall") -> Any:
    """Between the bed and a wall's ambient."""
    return s.parameters.get("wall_coefficient", 0.0) if wall.coefficient is None else wall.coefficient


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
