"""How far a design lies outside what the fit saw, and how far each parameter may have drifted there.

A parameter is taken to go as an unknown power of the temperature, the Reynolds number, the width and the
length. Within the fitted range the data have shown that power to be nil. Outside, its standard deviation is
one of the three below, and the error is that times the logarithm of the distance.
"""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np

from pinnbeds.bed.correlations import kozeny_carman
from pinnbeds.bed.forecast.design import DRAG
from pinnbeds.bed.forecast.fitted import Fitted
from pinnbeds.bed.forecast.packing import POROSITY
from pinnbeds.bed.model import Bed
from pinnbeds.physics.norms import rms

LAWLESS, CURVED, SLIGHT = 0.5, 0.2, 0.05
"""For a dependence that no law allows for, for a conductivity's bend beyond its slope, and for all else."""
_FOLLOWS = {
    "temperature": {
        "conductivity": "conductivity_slope",
        "axial_conductivity": "conductivity_slope",
        **dict.fromkeys(("wall_coefficient", "wall_resistance", "exchange_coefficient")),
    },
    "Reynolds number": {
        "conductivity": "dispersion",
        "axial_conductivity": "axial_dispersion",
        "wall_coefficient": "wall_nusselt_factor",
        **dict.fromkeys(("wall_resistance", "exchange_coefficient")),
    },
}
"""The parameters that are known to depend on each, and the law that allows for it."""


@dataclass(frozen=True)
class Beyond:
    name: str
    unit: str | None
    """None if only its ratios are known, as with pebbles of no stated size."""
    seen: tuple[float, float]
    value: float
    """The design's, where it is furthest outside."""
    distance: float
    """The logarithm of its ratio to the nearer end; of temperatures, the root mean square over the bed."""

    def __str__(self) -> str:
        low, high = self.seen
        edge, most = (high, "highest") if self.value > high else (low, "lowest")
        if self.unit is None:
            ratio = f"{self.value / edge:.3g} times" if edge else "far above"
            return f"outside the fit: the {self.name} is {ratio} the {most} that it saw"
        ratio = f", {self.value / edge:.3g} times the {most}" if edge else ""
        seen = f"{low:.4g} to {high:.4g}" if high > low * 1.001 else f"only {low:.4g}"
        return f"outside the fit: a {self.name} of {self.value:.4g} {self.unit}".strip() + (
            f"{ratio}; it saw {seen} {self.unit}".rstrip()
        )

    def drift(self, parameter: str, laws: Collection[str]) -> float:
        """A relative standard error. ``laws`` are those in the model, or weighed as its rivals."""
        follows, by_heat = _FOLLOWS.get(self.name, {}), self.name == "temperature"
        if parameter not in follows:
            return 0.0 if by_heat and parameter in DRAG else SLIGHT * self.distance
        return self.distance * (LAWLESS if follows[parameter] not in laws else CURVED if by_heat else SLIGHT)


def walls(bed: Bed) -> int:
    """A bed between two walls is twice one of half its width beside a plane of symmetry."""
    return sum(not wall.symmetry for wall in bed.walls) or 1


def pebble_size(fitted: Fitted, bed: Bed) -> float | None:
    """As stated, or else as the fit's permeability suggests."""
    first = next(iter(fitted.conditions.values()))
    permeability = first.parameters.get("permeability")
    guess = permeability and math.sqrt(permeability / kozeny_carman(bed.porosity or POROSITY, 1))
    return bed.pebble_diameter or first.bed.pebble_diameter or guess


def beyond(fitted: Fitted, bed: Bed, T: np.ndarray) -> Iterator[Beyond]:
    """``T`` holds temperatures from all over the design."""
    beds = {name: stored.bed for name, stored in fitted.conditions.items()}
    temperatures = {name: fitted.temperatures(name) for name in beds}
    hottest = fitted.summary["verification"]["max_temperature"]["model"]
    hottest = hottest or max(map(max, temperatures.values()))  # an isothermal bed has none
    stated, diameter = bed.pebble_diameter, pebble_size(fitted, bed)
    fluid, mean = bed.fluid, float(T.mean())
    prandtl = fluid.viscosity(mean) * fluid.heat_capacity(mean) / (fluid.conductivity(mean) or 1.0)

    def reynolds(one: Bed, at: float) -> float:
        return abs(one.mass_flux) * (one.pebble_diameter or diameter or 1.0) / one.fluid.viscosity(at)

    flows = [reynolds(beds[name], at) for name, own in temperatures.items() for at in own]
    width = "width" if all(walls(one) == 1 for one in (bed, *beds.values())) else "width for each wall"
    for name, unit, seen, values, floor in (
        ("temperature", "K", [hottest, *(at for own in temperatures.values() for at in own)], T, 0.0),
        # Nothing depends on a creeping flow, so distances count from a Reynolds or Peclet number of 1.
        ("Reynolds number", "" if stated else None, flows, reynolds(bed, mean), 1 / max(prandtl, 1)),
        (
            width,
            "mm",
            [1e3 * one.width / walls(one) for one in beds.values()],
            1e3 * bed.width / walls(bed),
            0.0,
        ),
        ("length", "mm", [1e3 * one.length for one in beds.values()], 1e3 * bed.length, 0.0),
    ):
        low, high, values = float(min(seen)), float(max(seen)), np.ravel(values)
        nearest = np.clip(values, low, high)
        distances = np.abs(np.log((values + floor) / (nearest + floor)))
        n = int(distances.argmax())
        if not math.isclose(values[n], nearest[n], rel_tol=0.005):
            yield Beyond(name, unit, (low, high), float(values[n]), rms(distances))
