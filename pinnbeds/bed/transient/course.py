"""A transient's histories as both solvers take them, and the sizes that its fields vary on."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from pinnbeds.bed import equations, laws
from pinnbeds.bed.model import Bed, Points, State
from pinnbeds.bed.parameters import Parameters
from pinnbeds.bed.transient.gaps import step_times
from pinnbeds.io.stated import Curve
from pinnbeds.physics.grading import Grading
from pinnbeds.training.marching.pieces import edges_of, projected

_FOLLOWED = 2e-4
"""How closely the pieces follow a history, as a share of the range of its kind."""
_MOST_UNITS = 2000
"""Fronts are resolved up to so many transfer units."""


def histories(bed: Bed) -> list[Curve]:
    found: list[Curve] = []
    bed.during(found.append)
    return found


def initial_temperature(bed: Bed, points: Points) -> Any:
    """Of both phases."""
    return bed.initial_temperature(points) if callable(bed.initial_temperature) else bed.initial_temperature


@dataclass(frozen=True)
class Course:
    """A bed from time zero to its ``duration``. Each history is a cubic between any two ``breaks``."""

    bed: Bed
    breaks: np.ndarray
    _pieces: dict[Curve, Any] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def of(cls, bed: Bed) -> "Course":
        breaks = np.array([0.0, bed.duration])
        rise = max(float(np.ptp(known_temperatures(bed))), 1.0)
        temperatures = [
            bed.inlet_temperature,
            *(T for w in bed.walls + bed.ends for T in (w.temperature, w.ambient)),
        ]
        for curve in histories(bed):
            is_temperature = any(curve is getattr(T, "curve", None) for T in temperatures)
            size = rise if is_temperature else np.abs(curve.values).max()
            knots = np.unique(np.r_[0, np.clip(curve.knots, 0, bed.duration), bed.duration])
            breaks = np.union1d(breaks, edges_of(curve, knots, _FOLLOWED * size))
            breaks = np.union1d(breaks, np.clip(step_times(curve), 0, bed.duration))
        return cls(bed, breaks[np.r_[np.diff(breaks) > 1e-10 * bed.duration, True]])

    def at(self, t: Any) -> Bed:
        """The bed with the values that its histories have at these times."""

        def value_of(curve: Curve) -> Any:
            if curve not in self._pieces:
                self._pieces[curve] = projected(curve, curve.knots, self.breaks)
            return self._pieces[curve](t)[()]

        return self.bed.during(value_of)


def known_temperatures(bed: Bed) -> np.ndarray:
    """Those of the boundaries and of the initial state."""
    return np.r_[bed.boundary_temperatures, np.ravel(initial_temperature(bed, bed.grid(17)))]


def spreads(s: State) -> tuple[Any, Any]:
    """The conductivities along the flow that would spread a front as conduction does, and as the solid's lag.

    A solid that lags its fluid acts as the conductivity (G cp)^2 / h times the square of its share of the
    heat capacity. That is the second term in the expansion of Schumann's equations for a large h.
    """
    balances = equations.heat_balances(s.bed, s.parameters)
    conducted = sum(laws.conductivities(s, balance.field)["y"] for balance in balances)
    if len(balances) == 1:
        return conducted, 0.0
    fluid, solid = (balance.storage(s) for balance in balances)
    carried = s.bed.mass_flux * s.bed.fluid.heat_capacity(s.T) * solid / (fluid + solid)
    return conducted, carried**2 / s.parameters["exchange_coefficient"]


@dataclass(frozen=True)
class Sizes:
    """Rough sizes of a transient, from which the networks and the elements take their resolution."""

    course: Course
    parameters: Parameters

    @cached_property
    def flows(self) -> tuple[np.ndarray, np.ndarray]:
        """The mass flux in the middle of each piece, and the mass that passes in it."""
        breaks = self.course.breaks
        flux = self.course.at((breaks[1:] + breaks[:-1]) / 2).mass_flux * np.ones(len(breaks) - 1)
        return flux, np.abs(flux) * np.diff(breaks)

    @cached_property
    def typical(self) -> State:
        """In the middle of the temperatures, with the flow at which most of the fluid passes."""
        (flux, passed), known = self.flows, known_temperatures(self.course.bed)
        typical = float(np.average(np.abs(flux), weights=passed)) if passed.any() else 0.0
        bed = replace(
            self.course.bed.during(lambda c: c.values[np.abs(c.values).argmax()]), mass_flux=typical
        )
        T = float(known.min() + known.max()) / 2
        return State.of(bed, self.parameters, fields={"T": T, "T_solid": T})

    @cached_property
    def capacity(self) -> float:
        return float(equations.HEAT.storage(self.typical))

    @cached_property
    def carried(self) -> float:
        """Heat per area, second and kelvin."""
        return float(self.typical.bed.mass_flux * self.typical.bed.fluid.heat_capacity(self.typical.T))

    def conductivities(self, axis: str) -> list[float]:
        """In each phase."""
        s = self.typical
        return [
            abs(laws.conductivities(s, b.field)[axis]) for b in equations.heat_balances(s.bed, s.parameters)
        ]

    @cached_property
    def pace(self) -> float:
        """The inverse of the time in which the bed changes as a whole."""
        bed = self.course.bed
        extents = {"x": bed.width, "y": bed.length}
        conducted = sum(sum(self.conductivities(axis)) / extents[axis] ** 2 for axis in bed.axes)
        return 1 / bed.duration + (self.carried / bed.length + conducted) / self.capacity

    @property
    def shortest(self) -> float:
        """What follows a step more quickly than this is not resolved."""
        return 1 / self.pace / 2000

    @cached_property
    def rise(self) -> float:
        """The range of the temperatures."""
        s = self.typical
        bed, heat = s.bed, abs(laws.heat_source(s))
        heat += sum(abs(bed.walls[end].heat_flux) * bed.surface(end) for end in (0, -1))
        heat += sum(abs(wall.heat_flux) for wall in bed.ends) / bed.length
        return max(float(np.ptp(known_temperatures(self.course.bed))), heat / self.capacity / self.pace, 1.0)

    @cached_property
    def transfer_units(self) -> float:
        """The bed's length over that on which a front spreads: Schumann's number, or Peclet's."""
        spread, carried = sum(spreads(self.typical)), self.carried * self.course.bed.length
        return carried and carried / max(spread, carried / _MOST_UNITS)

    def grading(self, axis: str) -> Grading:
        bed, conductivities = self.course.bed, self.conductivities(axis)
        depth = max(math.sqrt(sum(conductivities) / self.capacity * 4 * self.shortest), 1e-4 * bed.width)
        if axis == "y" and self.carried:
            front = bed.length / self.transfer_units
            layers = [front, conductivities[0] / self.carried or front]
            if len(conductivities) > 1:
                layers.append(math.sqrt(conductivities[1] / self.parameters["exchange_coefficient"]) or front)
            thinnest = max(min(layers), front / 10)
            first, last = (
                min(thinnest, depth if len(conductivities) == 1 else thinnest) if entering else 2 * thinnest
                for entering in (
                    self.flows[0].max() > 0,
                    self.flows[0].min() < -0.05 * self.typical.bed.mass_flux,
                )
            )
            return Grading(0.0, bed.length, max(first, front / 30), max(last, front / 30))
        walls, span = (bed.walls, bed.span) if axis == "x" else (bed.ends, (0.0, bed.length))
        layers = [depth if wall.passes_heat else math.inf for wall in walls]
        if axis == "x" and bed.shape == "annulus":  # the temperature is logarithmic around a thin rod
            layers[0] = min(layers[0], bed.span[0])
        if axis == "x" and bed.source_decay:
            layers[0] = min(layers[0], bed.source_decay)
        return Grading(*span, *layers)

    def units(self, axis: str, resolution: float) -> int:
        """A front is as wide as the root of the distance that it has run, and needs some units within it."""
        bed = self.course.bed
        units = 4 + 1.6 * self.grading(axis).extent + (axis == "y") * 2.2 * math.sqrt(self.transfer_units)
        if len(bed.axes) == 1:  # where they cost next to nothing
            units = max(1.1 * units + 4, 40 if callable(bed.initial_temperature) or bed.source_table else 22)
        return max(math.ceil(resolution * units), 6)
