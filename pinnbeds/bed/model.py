"""A packed bed at one operating condition, and its state at some points.

``x`` runs across the flow, and is the radius in a tube or annulus. ``y`` runs along it from the inlet face.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pinnbeds.bed.parameters import Parameters
from pinnbeds.io.stated import Curve
from pinnbeds.physics.fluids import Fluid, Law, chebyshev

Vector = dict[str, Any]
"""A component for each axis."""
Points = Mapping[str, np.ndarray]
"""An array for each coordinate."""
PROFILES = {
    "inlet_temperature": range(10),
    "outlet_heat_flux": range(5),
    "inlet_pressure": range(1, 4),
    "outlet_pressure": range(1, 4),
}
"""The Chebyshev terms of each profile across an end whose conditions are unknown."""
NO_FLUID = Fluid(lambda T: 1.0, lambda T: 1.0, lambda T: 0.0, lambda T: 0.0, gas=False)
"""For a stagnant bed that names none: it stores and conducts no heat of its own."""


@dataclass(frozen=True)
class Wall:
    """Held at a ``temperature``, giving the bed a ``heat_flux``, or exchanging with an ``ambient``."""

    temperature: float | None = None
    heat_flux: float = 0.0
    ambient: float | None = None
    coefficient: float | None = None
    symmetry: bool = False
    """A plane of symmetry or an axis, which the fluid does not rub."""

    @property
    def passes_heat(self) -> bool:
        return self.temperature is not None or self.ambient is not None or bool(np.any(self.heat_flux))


def wall_temperatures(walls: Iterable[Wall]) -> list[float]:
    """Those at which walls are held, and those behind them."""
    return [
        T for wall in walls for given in (wall.temperature, wall.ambient) if given for T in extremes(given)
    ]


def extremes(value: float) -> list[float]:
    """The value, or the least and greatest of a history."""
    curve = getattr(value, "curve", None)
    return [float(curve.values.min()), float(curve.values.max())] if curve else [value]


@dataclass(frozen=True)
class Ramps:
    """Straight lines between ``values`` at ``knots`` of one ``axis``, and level beyond them."""

    axis: str
    knots: tuple[float, ...]
    values: tuple[float, ...]

    def at(self, coordinates: Mapping[str, Any]) -> Any:
        """Written as a sum of kinks, so that it takes tensors and jets."""
        kinks = np.diff(np.r_[0, np.diff(self.values) / np.diff(self.knots), 0]) / 2
        where, level = coordinates[self.axis], (self.values[0] + self.values[-1]) / 2
        return sum((k * ((where - at) ** 2) ** 0.5 for k, at in zip(kinks, self.knots, strict=True)), level)


@dataclass(frozen=True)
class Solid:
    """The pebbles' material."""

    density: float
    heat_capacity: Law
    """As a multiple of the parameter ``heat_capacity``."""


@dataclass(frozen=True)
class Bed:
    """Everything but the parameters. In a transient, the flow and the temperatures may carry histories."""

    span: tuple[float, float]
    length: float
    fluid: Fluid
    mass_flux: float
    inlet_temperature: float
    """Of a stagnant bed, only a typical temperature."""
    walls: tuple[Wall, Wall]
    ends: tuple[Wall, Wall] = (Wall(), Wall())
    """The bottom and top of a stagnant bed."""
    inlet_section: float = 0.0
    outlet_section: float = 0.0
    radial: bool = False
    unknown_ends: tuple[str, ...] = ()
    porosity: float | None = None
    pebble_diameter: float | None = None
    source_decay: float | None = None
    source_table: Ramps | None = None
    """As a multiple of the parameter ``heat_source``."""
    solid: Solid | None = None
    initial_temperature: Any = None
    """None in a steady bed. Otherwise a temperature, or "data" for the first readings."""
    duration: float = 0.0
    reference_temperature: float = 0.0
    working_pressure: float | None = None
    """Set only where the gas's density follows the local pressure."""
    pressure_at: str = "mean"
    pressure_excess: float = 0.0
    """Of the pressure at ``pressure_at`` over the working pressure, which a crop need not reach."""
    axes: tuple[str, ...] = ("x", "y")
    """The coordinates along which anything varies."""
    stagnant: bool = False
    thermal: bool = True
    """False if nothing heats or cools it, so that it has no temperature field."""
    hydraulic: bool = True
    """False if the flow is plug flow and no pressure is wanted, so that it has no pressure field."""
    conserving_inlet: bool = False
    """The fluid brings its heat across the inlet, as in Danckwerts' condition. Otherwise that is held."""
    sensed: str = "T"
    """The temperature that sensors read, where solid and fluid have one each."""

    @property
    def width(self) -> float:
        return self.span[1] - self.span[0]

    @property
    def solid_share(self) -> float:
        return 1 - (self.porosity or 0.0)

    @property
    def shares_coefficient(self) -> bool:
        """Whether a wall takes its coefficient from the parameters."""
        return any(wall.ambient is not None and wall.coefficient is None for wall in self.walls + self.ends)

    @property
    def shape(self) -> str:
        return "slab" if not self.radial else "annulus" if self.span[0] else "tube"

    @property
    def regions(self) -> dict[str, tuple[float, float]]:
        """The range of ``y`` in the bed and in each open section that it has."""
        found = {
            "inlet": (-self.inlet_section, 0.0),
            "bed": (0.0, self.length),
            "outlet": (self.length, self.length + self.outlet_section),
        }
        return {name: (start, end) for name, (start, end) in found.items() if end > start}

    @property
    def inlet_velocity(self) -> float:
        return self.mass_flux / self.fluid.density(self.inlet_temperature)

    @property
    def boundary_temperatures(self) -> list[float]:
        start = [self.initial_temperature] if isinstance(self.initial_temperature, float) else []
        return [*extremes(self.inlet_temperature), *wall_temperatures(self.walls + self.ends), *start]

    def during(self, value_of: Callable[[Curve], Any]) -> "Bed":
        """The bed with each history replaced by its ``value_of``, such as its values at some times."""

        def fixed(holder: Any) -> Any:
            curves = {name: getattr(value, "curve", None) for name, value in vars(holder).items()}
            return replace(holder, **{name: value_of(curve) for name, curve in curves.items() if curve})

        left, right, bottom, top = map(fixed, self.walls + self.ends)
        return replace(fixed(self), walls=(left, right), ends=(bottom, top))

    def lines(self, count: int) -> dict[str, np.ndarray]:
        return {"x": np.linspace(*self.span, count), "y": np.linspace(0, self.length, count)}

    def grid(self, count: int) -> dict[str, np.ndarray]:
        """The points where the ``lines`` cross, flattened from shape (y, x)."""
        return {a: v.ravel() for a, v in zip("xy", np.meshgrid(*self.lines(count).values()), strict=True)}

    def contains(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Which points lie in the bed, or outside it only by rounding."""
        return np.maximum(abs(x - np.mean(self.span)) / self.width, abs(y / self.length - 0.5)) <= 0.5001

    def inside(self, points: Points) -> dict[str, np.ndarray]:
        """Points moved onto the bed from just outside it, and off the axis, where velocities are 0/0."""
        limits = {"x": (self.span[0] or 1e-9 * self.width * self.radial, self.span[1]), "y": (0, self.length)}
        return {axis: np.clip(points[axis], *limits[axis]) for axis in self.axes}

    def metric(self, x: Any) -> Any:
        """The factor by which area grows with ``x``."""
        return x if self.radial else 1.0

    def area(self, x: Any) -> Any:
        """The integral of the metric from the first wall to ``x``."""
        return (x - self.span[0]) * (self.metric(x) + self.metric(self.span[0])) / 2

    def surface(self, end: int) -> float:
        """The area of the first (0) or last (-1) wall, per volume of bed."""
        return self.metric(self.span[end]) / self.area(self.span[1])

    def off_walls(self, x: Any, left: object, right: object) -> Any:
        """A factor that vanishes on the walls that are picked."""
        across = (x - self.span[0]) / self.width
        return (across if left else 1) * (1 - across if right else 1)

    def heat_capacity_flux(self) -> float:
        return abs(self.mass_flux) * self.fluid.heat_capacity(float(self.inlet_temperature))

    @property
    def uniform(self) -> bool:
        """Whether the drag is the same everywhere, so that the pressure needs no network."""
        return not self.thermal and "x" not in self.axes

    def pressure(self, potential: Any, drop: Any) -> tuple[Any, Any]:
        """The pressure above the outlet's, and the density over that at the working pressure.

        With density proportional to the absolute pressure P, the flow is that of an incompressible gas
        driven by the potential (P^2 - P_outlet^2) / (2 P_working), which falls by ``drop`` over the bed.
        """
        if (working := self.working_pressure) is None:
            return potential, 1.0
        outlet = stated = working + self.pressure_excess
        if self.pressure_at == "inlet":
            outlet = (stated**2 - 2 * working * drop) ** 0.5
        elif self.pressure_at == "mean":
            outlet = stated - drop * working / stated / 2
        local = (outlet**2 + 2 * working * potential) ** 0.5
        return 2 * working * potential / (local + outlet), local / working

    def profile(self, name: str, x: Any, parameters: Parameters) -> Any:
        """The series ``name_0, name_1, ...`` across an unknown end; zero if the parameters lack it."""
        if f"{name}_1" not in parameters:
            return 0.0
        terms = [parameters.get(f"{name}_{k}", 0.0) for k in range(PROFILES[name].stop)]
        share = self.area(x) / self.area(self.span[1])
        if name.endswith("pressure"):  # level at both walls, which nothing flows through
            return chebyshev(terms, 2 * share**2 * (3 - 2 * share) - 1)
        held = (name.endswith("flux") and wall.temperature for wall in self.walls)
        return chebyshev(terms, 2 * share - 1) * self.off_walls(x, *held)


@dataclass(frozen=True)
class State:
    """What a law may depend on. Networks fill it with jets, and finite elements with arrays."""

    bed: Bed
    parameters: Parameters
    at: Vector
    """``x`` and ``y``."""
    fields: Mapping[str, Any]
    gradients: Mapping[str, Vector]
    """Of each field, along the bed's ``axes``."""
    mass_flux: Vector
    region: str = "bed"

    @classmethod
    def of(
        cls,
        bed: Bed,
        parameters: Parameters,
        at: Mapping[str, Any] | None = None,
        fields: Mapping[str, Any] | None = None,
        gradients: Mapping[str, Vector] | None = None,
        mass_flux: Vector | None = None,
        region: str = "bed",
    ) -> "State":
        """What is not given is that of the bed's middle, in plug flow at the reference temperature."""
        middle = {"x": (bed.span[0] + bed.span[1]) / 2, "y": bed.length / 2}
        T = bed.reference_temperature if bed.thermal else bed.inlet_temperature
        return cls(
            bed,
            parameters,
            middle | dict(at or {}),
            {"T": T, "T_solid": T} | dict(fields or {}),
            gradients or {},
            mass_flux or {"y": bed.mass_flux},
            region,
        )

    @property
    def T(self) -> Any:
        """Of the bed, or of its fluid where the solid has a temperature of its own."""
        return self.fields["T"]
