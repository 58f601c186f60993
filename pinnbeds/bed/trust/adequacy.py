"""What is wrong with a bed's fit by the physics of beds, whatever its statistics."""

from collections.abc import Iterator, Mapping

import numpy as np

from pinnbeds.bed.laws import PARAMETERS
from pinnbeds.bed.study import Condition
from pinnbeds.bed.trust.estimates import Estimate
from pinnbeds.bed.trust.review import Review
from pinnbeds.bed.trust.rivals import MATERIAL
from pinnbeds.bed.trust.setup import Setup

_LEAST_PECLET = 0.1
_FEWEST_PEBBLES = 10
_DENSEST = 0.27
"""A porosity, close to that of stacked spheres, which bounds the speed between pebbles."""


def objections(review: Review) -> Iterator[str]:
    rig = review.rig
    for setup in rig.setups:
        label = f"condition {setup.condition.name}: " if len(rig.setups) > 1 else ""
        reasons = [*_wrong_speed(setup), *_wrong_drop(setup, review), setup.solution.out_of_range()]
        yield from (label + reason for reason in reasons if reason)


def impossible(found: Mapping[str, Estimate], condition: Condition) -> Iterator[str]:
    bed = condition.bed
    for name, estimate in found.items():
        low, high = PARAMETERS[name].possible
        if name == "permeability" and (gap := bed.pebble_diameter or bed.width * bed.radial):
            high = min(high, gap**2 / 8)  # that of an empty pipe of this radius
        if estimate.determined and not low <= estimate.value <= high:
            yield (
                f"no packed bed like this has its {name} at {estimate.value:.3g} {PARAMETERS[name].unit}, "
                f"outside {low:.2g} to {high:.2g}: check the units of the data and of the case"
            )


def hardly_flowing(review: Review) -> Iterator[str]:
    """The model holds the inlet face at the inlet's temperature, which so slow a flow could not do."""
    vague = "conductivity" in review.sought and review.weak[review.sought["conductivity"]]
    for setup, series, _ in review.rig.parts if review.rig.measured and not vague else ():
        bed, conductivity = setup.condition.bed, setup.solution.parameters.get("conductivity", 0.0)
        held = not (bed.stagnant or bed.inlet_section or bed.conserving_inlet or "inlet" in bed.unknown_ends)
        if (
            series.kind == "T"
            and held
            and bed.heat_capacity_flux() * bed.length < _LEAST_PECLET * conductivity
        ):
            yield (
                "the flow is too slow to hold the inlet face at its temperature: for a stagnant bed, remove "
                "[inlet] or give a flow of zero, and state walls.bottom and walls.top if heat crosses them"
            )


def pebbles_across(condition: Condition) -> float | None:
    """How many, if they are too few to be a uniform packing between the bed's walls."""
    bed = condition.bed
    if not bed.pebble_diameter or any(wall.symmetry and not bed.radial for wall in bed.walls):
        return None
    across = bed.width * (2 if bed.shape == "tube" else 1) / bed.pebble_diameter
    return across if across < _FEWEST_PEBBLES else None


def _wrong_speed(setup: Setup) -> Iterator[str]:
    """Velocities may be superficial, or interstitial and so higher by 1 / porosity.

    Those of a pore-scale field scatter widely, and near a face of the bed their mean can lie between the two.
    """
    bed = setup.condition.bed
    for series in (series for series in setup.series if series.kind == "v" and not bed.stagnant):
        model = series.read(setup.solution)
        mean, scatter = (
            np.mean(series.value) / np.mean(model),
            np.std(series.value - model) / abs(np.mean(model)),
        )
        in_pores = scatter > 0.3 * abs(mean) and 1 < mean < 1 / _DENSEST
        slack = MATERIAL * (1 + 2 * min(scatter, 1)) + 3 * scatter / np.sqrt(len(model))
        if not (in_pores or any(abs(mean * share - 1) < slack for share in (1, bed.porosity or 1))):
            yield (
                f"the model cannot fit the velocities, which are {mean:.3g} times those that the inlet "
                "implies: check the inlet's flow and the data's units and axes"
                + ("" if bed.porosity else ", or give bed.porosity if they are interstitial")
            )


def _wrong_drop(setup: Setup, review: Review) -> Iterator[str]:
    """Loose ends explain some difference from the interior's gradient, and more in a few pebbles' length."""
    gauged = all(series.stated for series in setup.series if series.kind in ("p", "pressure_drop"))
    for gain in {series.gain for series in setup.series if series.gain}:
        n = review.unknowns.index(gain)
        value = gain.value(review.theta[n])
        if abs(value - 1) > MATERIAL * (1 if gauged else 3) + 3 * review.fit.budget.std[n]:
            yield (
                f"the model cannot fit both pressure_drop and the pressures, which fall {value:.3g} times as "
                "fast: check their units, and that the drop is the bed's alone"
            )
