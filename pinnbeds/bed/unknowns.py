"""The unknowns of a bed, with starting values and scales taken from the case."""

import math
from collections.abc import Mapping

from pinnbeds.bed import equations
from pinnbeds.bed.laws import ANY_PERMEABILITY, PARAMETERS
from pinnbeds.bed.parameters import Typical
from pinnbeds.bed.study import Condition, Study
from pinnbeds.training.formulation import Unknown


def typical(study: Study, found: Mapping[str, float] | None = None) -> Typical:
    """From the values ``found`` for the unknowns, or before any are."""
    by_flow = sorted(study.fitted, key=lambda condition: abs(condition.bed.mass_flux))
    slowest = min(by_flow, key=lambda condition: condition.drop is None)
    T, known = slowest.typical_temperature, slowest.given | dict(found or {})
    return Typical(
        bed=by_flow[-1].bed,
        temperature=T,
        rise=max(condition.temperature_scale for condition in by_flow),
        permeability=known.get("permeability") or _darcy_permeability(slowest),
        conductivity=known.get("conductivity") or max(4 * slowest.bed.fluid.conductivity(T), 0.5),
    )


def shared_unknowns(study: Study) -> list[Unknown]:
    """Positive quantities train as logarithms. Those that may vanish train linearly."""
    sizes, found = typical(study), []
    for name, (low, high) in study.bounds.items():
        parameter = PARAMETERS[name]
        scale = float(parameter.scale(sizes)) or 1.0
        if parameter.sign == "positive":
            found.append(Unknown(name, min(max(scale, low), high), None, (low, high)))
        else:
            start = min(max(parameter.start * scale, low), high)
            found.append(Unknown(name, start, scale, (low, high), parameter.small * scale))
    return found


def _darcy_permeability(condition: Condition) -> float:
    """What the apparent pressure drop would mean in an isothermal bed."""
    bed, T = condition.bed, condition.typical_temperature
    drop = equations.plug_drop(bed, {"permeability": 1.0}, T) / (condition.drop or math.nan)
    return float(drop) if math.isfinite(drop) else ANY_PERMEABILITY
