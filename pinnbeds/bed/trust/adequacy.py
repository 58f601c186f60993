"""Data that the model plainly cannot fit, whatever the unknowns."""

from collections.abc import Iterator, Mapping

import numpy as np

from pinnbeds.bed.observables import KINDS
from pinnbeds.bed.trust.estimates import Estimate
from pinnbeds.bed.trust.substitution import Substitution
from pinnbeds.bed.trust.tiles import DENSE, pattern, tiles
from pinnbeds.physics.norms import rms

_NAMES = {"T": "temperatures", "p": "pressures", "pressure_drop": "pressure drop"}
_SUSPECTS = {
    "T": "check the walls, the inlet, the heat source, and the data's units and axes",
    "p": "check the direction of the flow, and the data's units and axes",
    "pressure_drop": "check its unit and the flow rate, or make forchheimer an unknown",
}
_PATTERNS = {"T": (0.04, 0.005), "p": (0.1, 0.02)}
"""Shares of the range: a pattern that is always too large, and one that is if the misfit is also smooth."""


def objections(check: Substitution, found: Mapping[str, Estimate]) -> Iterator[str]:
    for kind in filter(check.of, _NAMES):
        if reason := _misfit(check, kind):
            yield reason
    yield from _wrong_speed(check)
    yield from _wrong_drop(check, found)
    if reason := check.solution.out_of_range():
        yield reason


def _misfit(check: Substitution, kind: str) -> str | None:
    parts, condition, unit = check.of(kind), check.condition, KINDS[kind].unit
    x, y = (np.concatenate([c.series.points[axis] for c in parts]) for axis in "xy")
    value, weight = (np.concatenate([getattr(c.series, key) for c in parts]) for key in ("value", "weight"))
    error = np.concatenate([c.network for c in parts]) - value
    span = condition.temperature_scale if kind == "T" else condition.drop or check.solution.pressure_drop
    stated, start = parts[0].series.stated, f"the model cannot fit the {_NAMES[kind]}"
    if len(error) >= DENSE:
        poor = _has_pattern(kind, x, y, error / span)
    else:
        # The median's estimate of the noise, which one bad sensor does not move.
        noise = np.maximum(
            1.48 * np.median(np.abs(error - np.median(error))), 1 / weight if stated else 0.003 * span
        )
        worst = np.argmax(np.abs(error) / noise)
        if len(error) >= 8 and (np.abs(error) > np.maximum(6 * noise, 0.04 * span))[worst]:
            return (
                f"{start}: the reading at ({x[worst]:g}, {y[worst]:g}) m is {abs(error[worst]):.3g} "
                f"{unit} off, far more than the rest: check that sensor and its position, or empty its cell"
            )
        beyond = _beyond_boundaries(check, value) / noise if kind == "T" else 0 * value
        if beyond[worst := np.argmax(beyond)] > 3.5:
            return (
                f"{start}: with no source, a reading of {value[worst]:.1f} K cannot lie outside the "
                "temperatures of the inlet and the walls: check those, and that sensor"
            )
        poor = rms(error * weight) > 3 and rms(error) > 0.003 * span if stated else rms(error) > 0.08 * span
    return f"{start}, missing by {rms(error):.3g} {unit} rms: {_SUSPECTS[kind]}" if poor else None


def _has_pattern(kind: str, x: np.ndarray, y: np.ndarray, error: np.ndarray) -> bool:
    """``error`` is a share of the field's range. Noise is no sign of a wrong model; a pattern is."""
    broad, fine = (pattern(tiles(x, y, side), error) for side in (4, min(int(np.sqrt(len(x) / 4)), 16)))
    rough, (large, small) = np.sqrt(max(rms(error) ** 2 - fine**2, 0)), _PATTERNS[kind]
    # Pebbles leave a pattern too, since they pack loosely at walls, but a roughness comes with it.
    return bool(broad > large or broad > max(small, 5 * rough))


def _beyond_boundaries(check: Substitution, T: np.ndarray) -> np.ndarray:
    """How far each reading breaks the maximum principle, where that holds."""
    bed = check.condition.bed
    if (
        bed.unknown_ends
        or check.solution.parameters.get("heat_source")
        or any(wall.heat_flux for wall in bed.walls + bed.ends)
    ):
        return np.zeros_like(T)
    return np.maximum(T - max(bed.boundary_temperatures), min(bed.boundary_temperatures) - T)


def _wrong_speed(check: Substitution) -> Iterator[str]:
    """Velocities may be superficial, or interstitial and so higher by 1 / porosity.

    Those of a pore-scale field scatter widely, and near a face of the bed their mean can lie between the two.
    """
    porosity = check.condition.bed.porosity
    for c in check.of("v"):
        ratios = c.series.value / np.mean(c.solver)
        mean, scatter = np.mean(ratios), np.std(ratios - c.solver / np.mean(c.solver))
        in_pores = scatter > 0.3 * abs(mean) and 1 < mean < 1.3 / (porosity or 0.35)
        slack = 0.1 + 0.2 * min(scatter, 1) + 3 * scatter / np.sqrt(len(ratios))
        if not (in_pores or any(abs(mean * share - 1) < slack for share in (1, porosity or 1))):
            yield (
                f"the model cannot fit the velocities, which are {mean:.3g} times those that the inlet "
                "implies: check inlet.velocity and the data's units and axes, or give bed.porosity if they "
                "are interstitial"
            )


def _wrong_drop(check: Substitution, found: Mapping[str, Estimate]) -> Iterator[str]:
    """Loose ends explain some difference from the interior's gradient, and more in a few pebbles' length."""
    gauged = all(c.series.stated for c in check.of("p") + check.of("pressure_drop"))
    for gain in {c.series.gain for c in check.comparisons if c.series.gain}:
        estimate = found[gain.name]
        if abs(estimate.value - 1) > (0.1 if gauged else 0.3) + 3 * estimate.std:
            yield (
                "the model cannot fit both pressure_drop and the pressures, which fall "
                f"{estimate.value:.3g} times as fast: check their units, and that the drop is the bed's alone"
            )
