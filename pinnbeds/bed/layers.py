"""The thin layers of a bed's temperature field, which meshes and networks must resolve."""

import math

from pinnbeds.bed import laws
from pinnbeds.bed.equations import heat_balances
from pinnbeds.bed.model import Bed, State
from pinnbeds.bed.parameters import Parameters
from pinnbeds.physics.grading import Grading


def _conductivities(bed: Bed, parameters: Parameters) -> tuple[float, float]:
    """Across and along the flow, of the phases together."""
    state, fields = State.of(bed, parameters), [b.field for b in heat_balances(bed, parameters)] or ["T"]
    across, along = (sum(laws.conductivities(state, field)[axis] for field in fields) for axis in "xy")
    return across, along


def corner_length(bed: Bed, parameters: Parameters) -> float:
    """The distance from a wall's leading edge within which conduction outweighs convection."""
    across, along = _conductivities(bed, parameters)
    conductivity = math.sqrt(across * max(along, across / 100))
    if bed.inlet_section:
        conductivity = math.sqrt(conductivity * bed.fluid.conductivity(bed.inlet_temperature))
    swept = bed.heat_capacity_flux() / conductivity if conductivity else 0.0
    if exchange := parameters.get("exchange_coefficient"):  # the phases part over this length too
        swept = max(swept, math.sqrt(exchange / across) if across else 0.0)
        swept = max(swept, exchange / (bed.heat_capacity_flux() or math.inf))
    return 1 / (swept + 2 / min(bed.width, bed.length))


def gradings(bed: Bed, parameters: Parameters, fineness: float) -> dict[str, Grading]:
    """Stretched coordinates ``across`` the flow, and along the ``bed`` and each section that it has.

    They reach down to ``fineness`` times the corner length. The inlet section is cut off where the heat
    conducted upstream has died away.
    """
    if not bed.thermal and not bed.unknown_ends:
        return {"across": Grading(*bed.span), "bed": Grading(0.0, bed.length)}
    capacity, size = bed.heat_capacity_flux(), min(bed.width, bed.length)
    corner = fineness * corner_length(bed, parameters)
    sides = [corner if wall.passes_heat else math.inf for wall in bed.walls]
    if bed.shape == "annulus":  # the temperature is logarithmic around a thin rod
        sides[0] = min(sides[0], fineness * bed.span[0] * 2)
    if bed.source_decay:
        lit = -1 if bed.shape == "tube" else 0
        sides[lit] = min(sides[lit], bed.source_decay)
    found = {"across": Grading(*bed.span, *sides)}
    if bed.stagnant:
        ends = (corner if wall.passes_heat else math.inf for wall in bed.ends)
        return found | {"bed": Grading(0.0, bed.length, *ends)}
    # An outlet layer thinner than this holds too little heat to matter.
    exit_layer = max(min(_conductivities(bed, parameters)[1] / capacity, size / 4), bed.length / 1000)
    # The finest ripple of a profile across an unknown end dies away within a twentieth of the width.
    ripple = {end: bed.width / 20 if end in bed.unknown_ends else math.inf for end in ("inlet", "outlet")}
    found["bed"] = Grading(0.0, bed.length, min(corner, ripple["inlet"]), min(exit_layer, ripple["outlet"]))
    if bed.inlet_section:
        reach = 20 * bed.fluid.conductivity(bed.inlet_temperature) / capacity
        found["inlet"] = Grading(-min(bed.inlet_section, reach), 0.0, last=corner)
    if bed.outlet_section:
        found["outlet"] = Grading(bed.length, bed.length + bed.outlet_section, first=exit_layer)
    return found
