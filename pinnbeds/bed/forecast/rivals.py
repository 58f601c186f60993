"""The laws that a design's model leaves out, each as a likely change of the parameters."""

import math
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from pinnbeds.bed.correlations import wakao_kaguei
from pinnbeds.bed.forecast.design import Design
from pinnbeds.bed.forecast.fitted import Fitted
from pinnbeds.bed.forecast.reach import LAWLESS
from pinnbeds.bed.laws import ANY_PERMEABILITY, PARAMETERS
from pinnbeds.bed.model import Bed
from pinnbeds.bed.parameters import Parameters, Typical
from pinnbeds.bed.trust.rivals import INERTIA, left_out

Move = dict[str, float]
"""The change in each parameter, for one standard deviation of something."""
_USUAL: dict[str, Callable[[Typical], float]] = {
    "forchheimer": lambda t: INERTIA / t.permeability**0.5,
    "conductivity_slope": lambda t: LAWLESS * t.conductivity / t.temperature,
    "axial_conductivity": lambda t: t.conductivity / 3,
    "wall_nusselt_exponent": lambda t: 0.15,
    "wall_resistance": lambda t: (t.bed.pebble_diameter or t.bed.width / 20) / 5 / t.conductivity,
}
"""How large each law is in ordinary beds, where that is not its parameter's scale."""


def weighed(fitted: Fitted, design: Design) -> set[str]:
    """The laws that the design has, or whose absence is allowed for."""
    return design.condition.settings.named | {
        name for name in PARAMETERS if _allowed_for(name, fitted, design)
    }


def _allowed_for(name: str, fitted: Fitted, design: Design) -> bool:
    """A law that acted in the fit counts only if the fit could tell what stood in for it."""
    parameter, conditions = PARAMETERS[name], fitted.conditions.values()
    if any(parameter.acts(stored.bed) for stored in conditions):
        return any(left_out(parameter, stored) for stored in conditions)
    return left_out(parameter, design.condition)


def absent(name: str, parameters: Parameters) -> float:
    """A parameter's value, or that which the model implies by leaving it out."""
    implied = PARAMETERS[name].absent
    return parameters[name] if name in parameters or implied is None else implied(parameters)


def moves(fitted: Fitted, design: Design) -> Iterator[tuple[str, Move]]:
    """Those that the fit's data want go together. A law that never acted in the fit has its usual size."""
    p, bed = design.parameters, design.condition.bed
    kappa, conductivity = p.get("permeability", ANY_PERMEABILITY), p.get("conductivity") or 1.0
    sizes = Typical(bed, bed.reference_temperature, design.condition.temperature_scale, kappa, conductivity)
    wanted: dict[str, Move] = {}
    for name, parameter in PARAMETERS.items():
        if not parameter.absent or name in design.condition.settings.named:
            continue
        usual, acts = _USUAL.get(name, parameter.scale)(sizes), left_out(parameter, design.condition)
        if rival := fitted.rivals.get(name):
            # Even where the law has no place in the design, the unknowns stood in for it.
            size = _likely(rival, usual)
            move = {key: size * r * p[key] / (fitted.values[key] or 1.0) for key, r in _moved(rival, design)}
            move |= {name: size} if acts else {}
            if rival["wanted"]:
                wanted[name] = move
            else:
                yield f"{name} left out", move
        elif acts and not any(parameter.acts(stored.bed) for stored in fitted.conditions.values()):
            yield f"{name} left out", {name: usual}
    if wanted:
        keys = {key for move in wanted.values() for key in move}
        together = {key: sum(move.get(key, 0.0) for move in wanted.values()) for key in sorted(keys)}
        yield f"{' and '.join(wanted)} left out", together
    yield from _lag(design)


def _moved(rival: Mapping[str, Any], design: Design) -> list[tuple[str, float]]:
    sought = design.condition.settings.sought
    return [
        (key, r) for key, r in rival["response"].items() if r and key in sought and key in design.parameters
    ]


def _likely(rival: Mapping[str, Any], usual: float) -> float:
    """The root mean square of its size, from what the data show and a normal prior of the usual size."""
    size, std = rival["value"] - rival["absent"], rival["std"]
    if rival["wanted"]:
        return size
    if not std:
        return usual
    prior = max(usual, abs(size) * (abs(size) > 2 * std)) ** 2
    shown = prior / (prior + std**2)
    return math.hypot(shown * size, shown**0.5 * std)


def usual_exchange(bed: Bed, T: float) -> float:
    """Between pebbles and fluid, per volume of bed."""
    laws = bed.fluid.viscosity, bed.fluid.conductivity, bed.fluid.heat_capacity
    viscosity, conductivity, capacity = (law(T) for law in laws)
    sizes = abs(bed.mass_flux), bed.porosity or 0.0, bed.pebble_diameter or 0.0
    return wakao_kaguei(*sizes, viscosity, conductivity, capacity)


def _lag(design: Design) -> Iterator[tuple[str, Move]]:
    """In a transient the solid lags the fluid, which a steady fit with one temperature never saw.

    That spreads a front as a conductivity of (G c_p)^2 / (h a) would (Vortmeyer and Schaefer, 1974), with
    h from Wakao and Kaguei's Nusselt number.
    """
    bed, d = design.condition.bed, design.condition.bed.pebble_diameter
    steady_fit = design.base.bed.initial_temperature is None
    if (
        steady_fit
        and bed.duration
        and d
        and not bed.stagnant
        and "exchange_coefficient" not in design.parameters
    ):
        exchange = usual_exchange(bed, float(bed.inlet_temperature))
        yield (
            "exchange_coefficient left out",
            {"axial_conductivity": bed.heat_capacity_flux() ** 2 / exchange},
        )
