"""What an instrument would read in a bed, from its fields."""

from typing import Any, NamedTuple

from pinnbeds.bed.equations import heat_balances
from pinnbeds.bed.model import Bed, State
from pinnbeds.bed.parameters import Parameters


class Kind(NamedTuple):
    title: str
    unit: str


KINDS = {
    "p": Kind("pressure above the outlet", "Pa"),
    "T": Kind("temperature", "K"),
    "T_fluid": Kind("temperature of the fluid", "K"),
    "T_solid": Kind("temperature of the solid", "K"),
    "u": Kind("superficial velocity across the flow", "m/s"),
    "v": Kind("superficial velocity along the flow", "m/s"),
    "rho": Kind("density", "kg/m^3"),
    "pressure_drop": Kind("pressure drop", "Pa"),
    "energy_residual": Kind("residual of the energy equation", "W/m^3"),
}


def mapped(bed: Bed, parameters: Parameters) -> list[str]:
    """The kinds that the bed has a field of."""
    phases = len(heat_balances(bed, parameters))
    has = {
        "p": bed.hydraulic and "permeability" in parameters,
        "T": phases,
        "T_fluid": phases > 1,
        "T_solid": phases > 1,
        "u": bed.hydraulic and "x" in bed.axes,
        "v": not bed.stagnant and bed.initial_temperature is None,
    }
    return [kind for kind in has if has[kind]]


def observable(kind: str, s: State) -> Any:
    """``T`` is that of the phase that the sensors read."""
    bed = s.bed
    if kind.startswith("T"):
        apart = len(heat_balances(bed, s.parameters)) > 1
        return s.fields["T_solid"] if apart and (bed.sensed if kind == "T" else kind) == "T_solid" else s.T
    drop = s.fields.get("drop", 0.0)
    p, compression = bed.pressure(drop if kind == "pressure_drop" else s.fields.get("potential", 0.0), drop)
    if kind in ("p", "pressure_drop"):
        return p
    density = bed.fluid.density(s.T) * compression
    return density if kind == "rho" else s.mass_flux.get({"u": "x", "v": "y"}[kind], 0.0) / density
