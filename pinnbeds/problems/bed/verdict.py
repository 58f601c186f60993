"""Why an answer cannot be trusted, in sentences that say what to do."""

from collections.abc import Iterator, Mapping

import numpy as np

from pinnbeds.physics.norms import rms
from pinnbeds.problems.bed.data_terms import UNITS
from pinnbeds.problems.bed.estimates import Estimate
from pinnbeds.problems.bed.substitution import Substitution
from pinnbeds.problems.bed.tiles import DENSE, pattern, tiles

_MEASUREMENTS = {
    "permeability": "a pressure drop, or pressures at two heights",
    "forchheimer": "pressure drops at several flow rates, some of them high",
    "conductivity": "temperatures across a bed that a wall heats or cools",
    "conductivity_slope": "temperatures over a wider range",
    "axial_conductivity": "temperatures along the bed at a lower flow rate",
    "wall_coefficient": "temperatures at several distances from the wall",
    "heat_source": "the gas's temperature rise at a flow that carries off a good share of the heat",
}
_SEPARATIONS = {
    frozenset({"permeability", "forchheimer"}): _MEASUREMENTS["forchheimer"],
    frozenset({"conductivity", "heat_source"}): f"{_MEASUREMENTS['heat_source']}, or the heat flux at a wall",
    frozenset({"conductivity", "wall_coefficient"}): _MEASUREMENTS["wall_coefficient"],
    frozenset({"permeability", "conductivity"}): "temperatures inside the bed",
}
_DISCORD = "the network and the finite-element solver disagree"
_NAMES = {"T": "temperatures", "p": "pressures", "pressure_drop": "pressure drop"}
_SUSPECTS = {
    "T": "check the walls, the inlet, the heat source, and the data's units and axes",
    "p": "check the direction of the flow, and the data's units and axes",
    "pressure_drop": "check its unit and the flow rate, or make forchheimer an unknown",
}


def undetermined(found: Mapping[str, Estimate]) -> Iterator[str]:
    left = [name for name, estimate in found.items() if not estimate.determined]
    while left:
        tied = [name for name in left if abs(found[left[0]].correlation[name]) > 0.95 or name == left[0]]
        left = [name for name in left if name not in tied]
        remedy = _SEPARATIONS.get(frozenset(tied)) or "; and ".join(_MEASUREMENTS[name] for name in tied)
        if len(tied) == 1:
            yield f"{tied[0]} is undetermined by these data: measure {remedy}, or give its value"
        else:
            yield (
                f"{' and '.join(tied)} are undetermined, since the data cannot tell them apart: "
                f"measure {remedy}, or give the value of one"
            )


def bounded(found: Mapping[str, Estimate]) -> Iterator[str]:
    for name, estimate in found.items():
        # No inertial drag is an answer, and not a limit that held the fit back.
        if estimate.bound and estimate.determined and (name, estimate.value) != ("forchheimer", 0.0):
            yield f"{name} stopped at its {estimate.bound} bound, and the data go past it: widen it"


def discord(found: Mapping[str, Estimate], checks: list[Substitution], allowance: float) -> Iterator[str]:
    """Differences between network and solver above ``allowance``, that the standard errors do not dwarf."""
    for name, e in found.items():
        if e.determined and abs(e.shift) > max(allowance * e.size, 100 * allowance * e.std):
            yield f"{_DISCORD}, by {abs(e.shift) / e.size:.2%} of {name}"
    if not (worst := np.max([check.disagreement for check in checks])) < 3 * allowance:
        yield f"{_DISCORD}, by {worst:.2%} of a field's range"


def misfit(check: Substitution) -> Iterator[str]:
    """Data that the model plainly cannot fit, whatever the unknowns."""
    for kind in _NAMES:
        if parts := check.of(kind):
            x, y, weight = (
                np.concatenate([getattr(c.series, key) for c in parts]) for key in ("x", "y", "weight")
            )
            error = np.concatenate([c.network - c.series.value for c in parts])
            condition = check.condition
            span = (
                condition.temperature_scale if kind == "T" else condition.drop or check.solution.pressure_drop
            )
            if _is_poor(kind, x, y, error / span, error * weight if parts[0].series.stated else None):
                yield (
                    f"the model cannot fit the {_NAMES[kind]}, missing by {rms(error):.3g} "
                    f"{UNITS[kind]} rms: {_SUSPECTS[kind]}"
                )
    yield from _wrong_speed(check)
    if reason := check.solution.out_of_range():
        yield reason


def _is_poor(
    kind: str, x: np.ndarray, y: np.ndarray, error: np.ndarray, standardised: np.ndarray | None
) -> bool:
    """``error`` is a share of the field's range. Noise is no sign of a wrong model; a pattern is."""
    size = rms(error)
    if len(error) < DENSE:
        return bool(size > 0.08 if standardised is None else rms(standardised) > 3 and size > 0.003)
    broad = pattern(tiles(x, y, 4), error)
    rough = np.sqrt(max(size**2 - pattern(tiles(x, y, min(int(np.sqrt(len(x) / 4)), 16)), error) ** 2, 0))
    # Pebbles leave a pattern too, since they pack loosely at walls, but a roughness comes with it.
    return bool(broad > 0.04 or (broad > (0.005 if kind == "T" else 0.02) and broad > 5 * rough))


def _wrong_speed(check: Substitution) -> Iterator[str]:
    """Velocities may be superficial, or taken in the pores and so higher by up to 1 / porosity."""
    for c in check.of("v"):
        ratios = c.series.value / np.mean(c.solver)
        doubt = 3 * np.std(ratios) / np.sqrt(len(ratios))
        if not 0.7 - doubt < np.mean(ratios) < 1.3 / (check.condition.bed.porosity or 0.35) + doubt:
            yield (
                f"the model cannot fit the velocities, which are {np.mean(ratios):.3g} times those "
                "that the inlet implies: check inlet.velocity, and the data's units and axes"
            )


def wrong_drop(check: Substitution, found: Mapping[str, Estimate]) -> Iterator[str]:
    for gain in {c.series.gain for c in check.comparisons if c.series.gain}:
        estimate = found[gain.name]
        if abs(estimate.value - 1) > 0.3 + 3 * estimate.std:
            yield (
                "the model cannot fit both pressure_drop and the pressures, which fall "
                f"{estimate.value:.3g} times as fast: check their units, and the direction of the flow"
            )
