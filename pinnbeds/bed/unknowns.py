"""The unknowns of a bed, with starting values and scales taken from the case."""

import math

from pinnbeds.bed.study import STAND_INS, Condition, Study
from pinnbeds.training.formulation import Unknown


def shared_unknowns(study: Study) -> list[Unknown]:
    """Positive quantities train as logarithms. Those that may vanish train linearly from zero."""
    by_flow = sorted(study.fitted, key=lambda condition: (condition.drop is None, condition.bed.mass_flux))
    slowest, fastest = by_flow[0], max(study.fitted, key=lambda condition: condition.bed.mass_flux)
    bed, T = slowest.bed, slowest.typical_temperature
    permeability = slowest.given.get("permeability") or darcy_permeability(slowest)
    conductivity = slowest.given.get("conductivity") or max(4 * bed.fluid.conductivity(T), 0.5)
    rise = max(condition.temperature_scale for condition in study.fitted)
    conductance = conductivity / min(bed.width, bed.length) ** 2 + bed.heat_capacity_flux() / bed.length
    starts = {
        "permeability": permeability,
        "conductivity": conductivity,
        "axial_conductivity": conductivity,
        "wall_coefficient": 3 * conductivity / bed.width,
    }
    scales = {
        "forchheimer": bed.fluid.viscosity(T) / (permeability * fastest.bed.mass_flux),
        "conductivity_slope": conductivity / rise / 5,
        "heat_source": conductance * rise / (1 - (bed.porosity or 0.0)),
    }
    # A tenth of the viscous drag or of the heat that moves, and a slope that changes conductivity by half.
    small = {name: scale / 10 for name, scale in scales.items()} | {
        "conductivity_slope": conductivity / rise / 2
    }
    return [
        Unknown(
            name,
            float(min(max(starts.get(name, 0.0), low), high)),
            scales.get(name),
            (low, high),
            small.get(name, 0.0),
        )
        for name, (low, high) in study.bounds.items()
    ]


def darcy_permeability(condition: Condition) -> float:
    """What the apparent pressure drop would mean in an isothermal bed."""
    bed, T = condition.bed, condition.typical_temperature
    if not condition.drop:
        return STAND_INS["permeability"]
    permeability = (
        bed.resistance(T, (0.0, 0.0), {"permeability": 1.0}) * bed.mass_flux * bed.length / condition.drop
    )
    return float(permeability) if math.isfinite(permeability) else STAND_INS["permeability"]
