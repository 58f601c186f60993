"""The model of a packed bed, declared once for the networks and for the finite elements.

It is the packed-bed scale model of Wang et al. (2024), Table 1. Each field has a ``Balance``.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from pinnbeds.bed import laws
from pinnbeds.bed.model import Bed, State, Vector, Wall
from pinnbeds.bed.parameters import Parameters


class Side(NamedTuple):
    """Where the coordinate ``axis`` is at its first (0) or last (-1) value in a region."""

    axis: str
    end: int

    @property
    def inward(self) -> int:
        return -1 if self.end else 1


@dataclass(frozen=True)
class Held:
    """A boundary condition: the field has this ``value``, behind a ``resistance`` if there is one."""

    value: Any
    resistance: Any = None

    def residual(self, field: Any, influx: Any) -> Any:
        return field - self.value + (0.0 if self.resistance is None else self.resistance * influx)

    def influx(self, field: Any) -> Any:
        return (self.value - field) / self.resistance


@dataclass(frozen=True)
class Influx:
    """A boundary condition: what enters is ``given + coefficient (ambient - field)``."""

    given: Any = 0.0
    coefficient: Any = 0.0
    ambient: Any = 0.0

    def residual(self, field: Any, influx: Any) -> Any:
        return influx - self.influx(field)

    def influx(self, field: Any) -> Any:
        return self.given + self.coefficient * (self.ambient - field)


@dataclass(frozen=True)
class Balance:
    """storage d(field)/dt + div(flux) = source"""

    field: str
    storage: Callable[[State], Any]
    flux: Callable[[State], Vector]
    source: Callable[[State], Any]
    boundary: Callable[[State, Side], Held | Influx]
    sections: bool = False
    """Whether it goes on into the open sections, with the field and its flux continuous at the faces."""

    def regions(self, bed: Bed) -> list[str]:
        return list(bed.regions) if self.sections else ["bed"]

    def sides(self, bed: Bed) -> Iterator[tuple[str, Side]]:
        """Each part of its boundary, with the region that it bounds."""
        regions = self.regions(bed)
        if "x" in bed.axes:
            yield from ((region, Side("x", end)) for region in regions for end in (0, -1))
        if "y" in bed.axes:
            yield from ((regions[end], Side("y", end)) for end in (0, -1))


def divergence(s: State, vector: Vector) -> Any:
    """Of a vector of jets."""
    metric = s.bed.metric(s.at["x"])
    parts = {"x": lambda: (metric * vector["x"]).dx / metric, "y": lambda: vector["y"].dy}
    return sum(parts[axis]() for axis in s.bed.axes)


def imbalance(balance: Balance, s: State) -> Any:
    """What a steady state of jets leaves of the balance."""
    return divergence(s, balance.flux(s)) - balance.source(s)


def resistance(s: State) -> Any:
    """Darcy's and Forchheimer's law is grad p + resistance G = 0, at the state's mass flux G = rho V."""
    viscous, inertial = laws.drag(s)
    return viscous if inertial is None else viscous + inertial * _size(s.mass_flux)


def darcy_flux(s: State) -> Vector:
    """That law, solved for the mass flux."""
    (viscous, inertial), gradient = laws.drag(s), s.gradients["potential"]
    if inertial is not None:
        viscous = (viscous + (viscous**2 + 4 * inertial * _size(gradient)) ** 0.5) / 2
    return {axis: -slope / viscous for axis, slope in gradient.items()}


def plug_drop(bed: Bed, parameters: Parameters, T: float | None = None) -> Any:
    """The fall in potential if the whole bed were at one temperature, by default the inlet's."""
    plug = State.of(bed, parameters, fields={"T": T or bed.inlet_temperature})
    return resistance(plug) * bed.mass_flux * bed.length


def _size(vector: Vector) -> Any:
    return sum(part**2 for part in vector.values()) ** 0.5


def _flow_boundary(s: State, side: Side) -> Held | Influx:
    """No fluid crosses a wall, and each face is isobaric. The drop is whatever passes the inlet's flow."""
    if side.axis == "x":
        return Influx()
    profile = s.bed.profile("outlet_pressure" if side.end else "inlet_pressure", s.at["x"], s.parameters)
    return Held(s.fields["drop"] * (profile if side.end else 1 + profile))


def _conduction(s: State, field: str) -> Vector:
    """Fourier's law."""
    conductivity = laws.conductivities(s, field)
    return {axis: -conductivity[axis] * s.gradients[field][axis] for axis in s.bed.axes}


def _convection(s: State) -> Any:
    """rho cp V.grad T"""
    if s.bed.stagnant:
        return 0.0
    carried = sum(flux * s.gradients["T"][axis] for axis, flux in s.mass_flux.items())
    return s.bed.fluid.heat_capacity(s.T) * carried


def _wall(s: State, wall: Wall) -> Held | Influx:
    if wall.temperature is not None:
        return Held(wall.temperature, laws.wall_resistance(s))
    if wall.ambient is None:
        return Influx(wall.heat_flux)
    return Influx(0.0, laws.wall_coefficient(s, wall), wall.ambient)


def _from_walls(s: State) -> Any:
    """In a bed that is uniform across the flow, the walls' heat is spread over it."""
    bed = s.bed
    if "x" in bed.axes:
        return 0.0
    return sum(bed.surface(end) * _wall(s, bed.walls[end]).influx(s.T) for end in (0, -1))


def _heat_boundary(s: State, side: Side) -> Held | Influx:
    bed, x = s.bed, s.at["x"]
    if side.axis == "x":
        wall = bed.walls[side.end]
        if s.region == "bed":
            return _wall(s, wall)
        if wall.temperature is None:
            return Influx()
        return Held(bed.inlet_temperature if s.region == "inlet" else wall.temperature)
    if bed.stagnant:
        return _wall(s, bed.ends[side.end])
    incoming = bed.inlet_temperature + bed.profile("inlet_temperature", x, s.parameters)
    if bed.conserving_inlet:  # at either end, as the flow goes
        inflow = (_size({"y": bed.mass_flux}) + side.inward * bed.mass_flux) / 2
        capacity = bed.fluid.heat_capacity  # its mean between the two temperatures, by Simpson's rule
        mean = (capacity(incoming) + 4 * capacity((incoming + s.T) / 2) + capacity(s.T)) / 6
        return Influx(0.0, inflow * mean, incoming)
    return Influx(bed.profile("outlet_heat_flux", x, s.parameters)) if side.end else Held(incoming)


def _fluid_storage(s: State) -> Any:
    fluid = s.bed.fluid
    return (s.bed.porosity if s.region == "bed" else 1.0) * fluid.density(s.T) * fluid.heat_capacity(s.T)


def _solid_storage(s: State, T: Any) -> Any:
    solid = s.bed.solid
    if solid is None or s.region != "bed":
        return 0.0
    return s.bed.solid_share * solid.density * s.parameters["heat_capacity"] * solid.heat_capacity(T)


def _exchange(s: State) -> Any:
    """From the solid to the fluid."""
    return s.parameters["exchange_coefficient"] * (s.fields["T_solid"] - s.T)


def _gained(released: Callable[[State], Any]) -> Callable[[State], Any]:
    """The source of a balance that holds the fluid, into which the pebbles have ``released`` heat."""
    return lambda s: (released(s) + _from_walls(s) if s.region == "bed" else 0.0) - _convection(s)


FLOW = Balance("potential", lambda s: 0.0, darcy_flux, lambda s: 0.0, _flow_boundary)
"""Continuity, div(rho V) = 0."""
HEAT = Balance(
    "T",
    storage=lambda s: _fluid_storage(s) + _solid_storage(s, s.T),
    flux=lambda s: _conduction(s, "T"),
    source=_gained(laws.heat_source),
    boundary=_heat_boundary,
    sections=True,
)
"""Convection-diffusion, rho cp V.grad T = div(lambda grad T) + q."""
FLUID_HEAT = replace(HEAT, storage=_fluid_storage, source=_gained(_exchange))
SOLID_HEAT = Balance(
    "T_solid",
    storage=lambda s: _solid_storage(s, s.fields["T_solid"]),
    flux=lambda s: _conduction(s, "T_solid"),
    source=lambda s: laws.heat_source(s) - _exchange(s),
    boundary=lambda s, side: Influx(),
)


def heat_balances(bed: Bed, parameters: Parameters) -> tuple[Balance, ...]:
    """None in an isothermal bed, and one for each phase if they exchange heat at a finite rate."""
    if not bed.thermal:
        return ()
    return (FLUID_HEAT, SOLID_HEAT) if "exchange_coefficient" in parameters else (HEAT,)
