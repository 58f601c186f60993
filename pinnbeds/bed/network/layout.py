"""The bed's networks, and the output transform that makes its hard constraints exact."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from pinnbeds.bed.layers import corner_length, gradings
from pinnbeds.bed.model import PROFILES, Bed, Parameters
from pinnbeds.physics import jet
from pinnbeds.physics.grading import Grading
from pinnbeds.physics.jet import Jet
from pinnbeds.training.formulation import Jets
from pinnbeds.training.network import Block, Layer, Network

TEMPERATURES = {"inlet": "T_inlet", "bed": "T", "outlet": "T_outlet"}
"""The field that holds each region's temperature."""
_DENSITY = {"across": 1.55, "bed": 1.35, "inlet": 1.7, "outlet": 1.2}
"""Hidden units for each unit of a grading's extent, beyond the first three."""
FLOW_SHARE = 0.6
"""The flow is smoother than the temperature, and needs this share of its units."""


@dataclass(frozen=True)
class Corner:
    """Where a wall's condition jumps at a face of the bed, seen from one side of that face."""

    x: float
    y: float
    inward: int
    side: int
    length: float
    held: bool

    def polar(self, x: Any, y: Any) -> tuple[Any, Any, Any]:
        """The distances from the wall and from the corner, and the latter plus that from the face."""
        off, along = (x - self.x) * (self.inward / self.length), (y - self.y) * (self.side / self.length)
        radius = (off**2 + along**2 + 1e-14) ** 0.5
        return off, radius, radius + along + 1e-7

    def angle(self, x: Any, y: Any, xp: Any) -> Any:
        """The tangent of half the angle from the wall, mapped to [-1, 1]."""
        off, _, reach = self.polar(x, y)
        return 2 * off / reach - 1

    def radius(self, x: Any, y: Any, xp: Any) -> Any:
        radius = self.polar(x, y)[1]
        return 2 * (radius / (1 + radius)) ** 0.5 - 1

    def gain(self, x: Any, y: Any, xp: Any) -> Any:
        """A held wall's transform multiplies by the distance from it, leaving a function of the angle."""
        _, radius, reach = self.polar(x, y)
        return (1 / reach if self.held else radius) / (1 + radius) ** 2


@dataclass(frozen=True)
class Layout:
    """How finely a bed is resolved, given an ``estimate`` of its parameters."""

    bed: Bed
    estimate: Parameters
    temperature_scale: float
    resolution: float

    @cached_property
    def gradings(self) -> dict[str, Grading]:
        return gradings(self.bed, self.estimate, 0.5 / self.resolution)

    @property
    def regions(self) -> list[str]:
        return [region for region in TEMPERATURES if region in self.gradings]

    def units(self, direction: str, share: float = 1.0) -> int:
        units = 3 + _DENSITY[direction] * self.gradings[direction].extent
        if direction == "across" and self.bed.unknown_ends:
            units += PROFILES["inlet_temperature"].stop
        return max(4, math.ceil(share * self.resolution * units))

    @property
    def corner_units(self) -> int:
        return round(2 + 3 * self.resolution)

    def corners(self, region: str) -> list[Corner]:
        bed, found = self.bed, []
        length = corner_length(bed, self.estimate)
        for wall, x, inward in zip(bed.walls, bed.span, (1, -1), strict=True):
            held = wall.temperature is not None
            if wall.passes_heat and region != "outlet":
                found.append(Corner(x, 0.0, inward, 1 if region == "bed" else -1, length, held))
            if wall.passes_heat and not held and bed.outlet_section and region != "inlet":
                found.append(Corner(x, bed.length, inward, -1 if region == "bed" else 1, length, held))
        return found

    def network(self, rng: np.random.Generator) -> Network:
        def layer(direction: str, share: float = 1.0) -> Layer:
            grading = self.gradings[direction]
            return Layer.spread(
                lambda x, y, xp: grading(x if direction == "across" else y, xp),
                self.units(direction, share),
                rng,
            )

        def around(corner: Corner) -> Block:
            units = self.corner_units
            return Layer.spread(corner.angle, units, rng), Layer.spread(
                corner.radius, units, rng, corner.gain
            )

        across, flow = layer("across"), [(layer("across", FLOW_SHARE), layer("bed", FLOW_SHARE))]
        one = Layer(lambda x, y, xp: 0 * x, np.zeros(1), np.ones(1), np.full((1, 1), 1 / math.tanh(1)))
        heat = {TEMPERATURES[r]: [(across, layer(r)), *map(around, self.corners(r))] for r in self.regions}
        return Network(heat | {"stream": flow, "potential": flow, "drop": [(one, one)]})

    def transform(self, x: Jet, y: Jet, raw: Jets, parameters: Parameters) -> dict[str, Jet]:
        """Hold the walls' and the inlet's temperatures, the mass flow, and the pressure on each face."""
        bed = self.bed
        across, along = (x - bed.span[0]) / bed.width, y / bed.length
        left, right = (wall.temperature for wall in bed.walls)
        held = left + (right - left) * across if left and right else left or right or bed.inlet_temperature
        free = self.temperature_scale * bed.off_held_walls(x)
        fields = {name: held + free * raw[name] for name in ("T", "T_outlet") if name in raw}
        if "T_inlet" in raw:
            downstream = 1 - y / self.gradings["inlet"].start
            fields["T_inlet"] = bed.inlet_temperature + free * downstream * raw["T_inlet"]

        area = bed.area(bed.span[1])
        share = bed.area(x) / area
        fields["stream"] = bed.mass_flux * area * (share + share * (1 - share) * raw["stream"])

        plug = (
            bed.resistance(bed.inlet_temperature, (0.0, bed.mass_flux), parameters)
            * bed.mass_flux
            * bed.length
        )
        drop = plug * jet.constant(lambda: math.e ** raw["drop"].value)
        inlet, outlet = (bed.profile(f"{end}_pressure", x, parameters) for end in ("inlet", "outlet"))
        fields["potential"] = drop * ((1 - along) * (1 + inlet + along * raw["potential"]) + along * outlet)
        return fields | {"drop": drop}
