"""A bed's transport at one temperature, as the dimensionless groups in which it is reported."""

from pinnbeds.bed import laws
from pinnbeds.bed.equations import heat_balances
from pinnbeds.bed.model import Bed, State
from pinnbeds.bed.parameters import Parameters

CONDUCTIVITY, WALL_COEFFICIENT = "k across (W/(m K))", "wall coefficient (W/(m^2 K))"


def groups(bed: Bed, parameters: Parameters, T: float) -> dict[str, float]:
    """Those that the bed has. Re, Pe and Nu are on the pebble's diameter, and Bi on the radius or width."""
    s, fluid, found = State.of(bed, parameters, fields={"T": T, "T_solid": T}), bed.fluid, {}
    diameter, still = bed.pebble_diameter, fluid.conductivity(T)
    if diameter and still:
        found["Re"] = abs(bed.mass_flux) * diameter / fluid.viscosity(T)
        found["Pe"] = abs(bed.mass_flux) * fluid.heat_capacity(T) * diameter / still
    if not (bed.thermal and "x" in bed.axes and "conductivity" in parameters):
        return {name: float(value) for name, value in found.items()}
    across = sum(laws.conductivities(s, balance.field)["x"] for balance in heat_balances(bed, parameters))
    found[CONDUCTIVITY] = across
    if still:
        found["k/k_f"] = across / still
    wall = next((w for w in bed.walls if w.ambient is not None and w.coefficient is None), None)
    if wall and across and (coefficient := laws.wall_coefficient(s, wall)):
        found |= {WALL_COEFFICIENT: coefficient, "Bi": coefficient * bed.width / across}
        if diameter and still:
            found["Nu"] = coefficient * diameter / still
    return {name: float(value) for name, value in found.items()}
