"""The bed's networks, and the output transform that makes its hard constraints exact."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, cast

import numpy as np

from pinnbeds.bed import equations
from pinnbeds.bed.equations import Balance, Held, Influx, Side
from pinnbeds.bed.layers import corner_length, gradings
from pinnbeds.bed.model import PROFILES, Bed, State
from pinnbeds.bed.parameters import Parameters
from pinnbeds.physics import jet
from pinnbeds.physics.grading import Grading
from pinnbeds.physics.jet import Jet
from pinnbeds.training.formulation import Jets
from pinnbeds.training.network import Block, Layer, Network

_DENSITY = {"across": 1.55, "bed": 1.35, "inlet": 1.7, "outlet": 1.2}
"""Hidden units for each unit of a grading's extent, beyond the first three."""
FLOW_SHARE = 0.6
"""The flow is smoother than the temperature, and needs this share of its units."""


def output_name(field: str, region: str) -> str:
    """Each region has a network of its own for a field."""
    return field if region == "bed" else f"{field}_{region}"


@dataclass(frozen=True)
class Corner:
    """Where a wall's condition jumps at a face of the bed, seen from one side of that face."""

    x: float
    y: float
    inward: int
    side: int
    length: float
    condition: Held | Influx
    """That of the wall."""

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
        """A jump in temperature is a function of the angle alone, and one in flux grows with the radius."""
        _, radius, reach = self.polar(x, y)
        if isinstance(self.condition, Influx):
            return radius / (1 + radius) ** 2
        # The transform multiplies by the distance from a wall that it holds.
        return (1 / reach if self.condition.resistance is None else 1) / (1 + radius) ** 2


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

    @cached_property
    def heat(self) -> list[tuple[Balance, str]]:
        """Each heat balance, in each of its regions."""
        balances = equations.heat_balances(self.bed, self.estimate)
        return [(balance, region) for balance in balances for region in balance.regions(self.bed)]

    def directions(self, region: str) -> dict[str, str]:
        """The name of the grading along each axis."""
        return {axis: "across" if axis == "x" else region for axis in self.bed.axes}

    def units(self, direction: str, share: float = 1.0) -> int:
        units = 3 + _DENSITY[direction] * self.gradings[direction].extent
        if direction == "across" and self.bed.unknown_ends:
            units += PROFILES["inlet_temperature"].stop
        share *= 1 if len(self.bed.axes) > 1 else 2  # a single layer costs next to nothing
        return max(4, math.ceil(share * self.resolution * units))

    @property
    def corner_units(self) -> int:
        return round(2 + 3 * self.resolution)

    def condition(self, balance: Balance, region: str, side: Side) -> Held | Influx:
        """At the estimate, which shows its kind and its size."""
        return balance.boundary(State.of(self.bed, self.estimate, region=region), side)

    def held(self, balance: Balance, region: str, side: Side) -> float | None:
        """The temperature at which the transform holds a wall, or the far end of the inlet section."""
        if side.axis not in self.bed.axes or (side.axis == "y" and (region, side.end) != ("inlet", 0)):
            return None
        condition = self.condition(balance, region, side)
        return condition.value if isinstance(condition, Held) and condition.resistance is None else None

    def corners(self, balance: Balance, region: str) -> list[Corner]:
        bed, found = self.bed, []
        if len(bed.axes) == 1 or not balance.sections:
            return []
        length = corner_length(bed, self.estimate)
        for side in (Side("x", 0), Side("x", -1)):
            wall, condition = bed.walls[side.end], self.condition(balance, region, side)
            # A wall that is held exactly goes on into the outlet section without a jump.
            faces = (True, bed.outlet_section and self.held(balance, "bed", side) is None)
            faces = (bed.ends[0].passes_heat, bed.ends[1].passes_heat) if bed.stagnant else faces
            for jumps, y, beyond, into_bed in zip(
                faces, (0.0, bed.length), ("inlet", "outlet"), (1, -1), strict=True
            ):
                if jumps and wall.passes_heat and region in ("bed", beyond):
                    towards = into_bed if region == "bed" else -into_bed
                    found.append(Corner(bed.span[side.end], y, side.inward, towards, length, condition))
        return found

    def network(self, rng: np.random.Generator) -> Network:
        axes = self.bed.axes

        def layer(axis: str, region: str, share: float = 1.0) -> Layer:
            direction = self.directions(region)[axis]
            grading, place = self.gradings[direction], axes.index(axis)
            return Layer.spread(lambda *at: grading(at[place], at[-1]), self.units(direction, share), rng)

        def around(corner: Corner) -> Block:
            units = self.corner_units
            return Layer.spread(corner.angle, units, rng), Layer.spread(
                corner.radius, units, rng, corner.gain
            )

        across = [layer("x", "bed")] if "x" in axes else []
        flow: dict[str, list[Block]] = {}
        if self.bed.hydraulic:
            if not self.bed.uniform:
                block = tuple(layer(axis, "bed", FLOW_SHARE) for axis in axes)
                flow = {name: [block] for name in ["stream"] * len(across) + ["potential"]}
            one = Layer(lambda *at: 0 * at[0], np.zeros(1), np.ones(1), np.full((1, 1), 1 / math.tanh(1)))
            flow["drop"] = [(one, one)]
        heat = {
            output_name(balance.field, region): [
                (*across, *[layer("y", region) for axis in axes if axis == "y"]),
                *map(around, self.corners(balance, region)),
            ]
            for balance, region in self.heat
        }
        return Network(heat | flow)

    @cached_property
    def _holding(self) -> dict[str, list[float | None]]:
        sides = Side("x", 0), Side("x", -1), Side("y", 0)
        return {output_name(b.field, r): [self.held(b, r, side) for side in sides] for b, r in self.heat}

    def transform(self, at: Mapping[str, Jet], raw: Jets, parameters: Parameters) -> dict[str, Jet]:
        """Hold the walls' and the inlet's temperatures, the mass flow, and the pressure on each face."""
        bed, fields = self.bed, {}
        x, y = at.get("x", bed.span[1]), at.get("y", 0.0)
        for name, (left, right, upstream) in self._holding.items():
            across = (x - bed.span[0]) / bed.width
            held = (
                left + (right - left) * across if left and right else left or right or bed.inlet_temperature
            )
            free = self.temperature_scale * bed.off_walls(x, left, right)
            fields[name] = (
                held + (free * (1 - y / self.gradings["inlet"].start) if upstream else free) * raw[name]
            )
        if "stream" in raw:
            area = bed.area(bed.span[1])
            share = bed.area(x) / area
            fields["stream"] = bed.mass_flux * area * (share + share * (1 - share) * raw["stream"])
        if bed.hydraulic:  # worked out only for the few terms that use it
            pressure = cache(lambda: self._pressure(at, raw, parameters))
            fields |= {
                "potential": Jet(lambda order: pressure()[0][order]),
                "drop": Jet(lambda order: pressure()[1][order]),
            }
        return fields

    def _pressure(self, at: Mapping[str, Jet], raw: Jets, parameters: Parameters) -> tuple[Jet, Jet]:
        """The potential, and its drop."""
        bed, along = self.bed, at["y"] / self.bed.length
        drop = equations.plug_drop(bed, parameters) * jet.constant(lambda: math.e ** raw["drop"].value)
        unit = State.of(bed, parameters, at, {"drop": 1.0})
        inlet, outlet = (cast(Held, equations.FLOW.boundary(unit, Side("y", end))).value for end in (0, -1))
        bulge = along * raw["potential"] if "potential" in raw else 0.0
        return drop * ((1 - along) * (inlet + bulge) + along * outlet), drop
