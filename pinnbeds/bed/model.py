"""A packed bed at one operating condition, and the laws that close its equations.

``x`` runs across the flow, and is the radius in a tube or annulus. ``y`` runs along it from the inlet face.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from pinnbeds.physics.fluids import Fluid, chebyshev

Parameters = Mapping[str, Any]

UNITS = {
    "permeability": "m^2",
    "forchheimer": "1/m",
    "conductivity": "W/(m K)",
    "conductivity_slope": "W/(m K^2)",
    "axial_conductivity": "W/(m K)",
    "wall_coefficient": "W/(m^2 K)",
    "heat_source": "W/m^3",
}
PROFILES = {
    "inlet_temperature": range(10),
    "outlet_heat_flux": range(5),
    "inlet_pressure": range(1, 4),
    "outlet_pressure": range(1, 4),
}
"""The Chebyshev terms of each profile across an end whose conditions are unknown."""


@dataclass(frozen=True)
class Wall:
    """Held at a ``temperature``, giving the bed a ``heat_flux``, or exchanging with an ``ambient``."""

    temperature: float | None = None
    heat_flux: float = 0.0
    ambient: float | None = None
    coefficient: float | None = None

    @property
    def passes_heat(self) -> bool:
        return self != Wall()

    def influx(self, parameters: Parameters) -> tuple[Any, Any]:
        """``(a, h)`` such that the heat flux into the bed is ``a - h T``."""
        if self.ambient is None:
            return self.heat_flux, 0.0
        h = self.coefficient or parameters["wall_coefficient"]
        return h * self.ambient, h


def wall_temperatures(walls: Iterable[Wall]) -> list[float]:
    """Those at which walls are held, and those behind them."""
    return [T for wall in walls for T in (wall.temperature, wall.ambient) if T]


@dataclass(frozen=True)
class Bed:
    span: tuple[float, float]
    length: float
    fluid: Fluid
    mass_flux: float
    inlet_temperature: float
    walls: tuple[Wall, Wall]
    inlet_section: float = 0.0
    outlet_section: float = 0.0
    radial: bool = False
    unknown_ends: tuple[str, ...] = ()
    porosity: float | None = None
    reference_temperature: float = 0.0
    working_pressure: float | None = None
    """Set only where the gas's density follows the local pressure."""
    pressure_at: str = "mean"

    @property
    def width(self) -> float:
        return self.span[1] - self.span[0]

    @property
    def shares_coefficient(self) -> bool:
        """Whether a wall takes its coefficient from the parameter ``wall_coefficient``."""
        return any(wall.ambient is not None and wall.coefficient is None for wall in self.walls)

    @property
    def shape(self) -> str:
        return "slab" if not self.radial else "annulus" if self.span[0] else "tube"

    @property
    def inlet_velocity(self) -> float:
        return self.mass_flux / self.fluid.density(self.inlet_temperature)

    @property
    def boundary_temperatures(self) -> list[float]:
        return [self.inlet_temperature, *wall_temperatures(self.walls)]

    def grid(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        return np.linspace(*self.span, count), np.linspace(0, self.length, count)

    def metric(self, x: Any) -> Any:
        """The factor by which area grows with ``x``."""
        return x if self.radial else 1.0

    def area(self, x: Any) -> Any:
        """The integral of the metric from the first wall to ``x``."""
        return (x - self.span[0]) * (self.metric(x) + self.metric(self.span[0])) / 2

    def off_held_walls(self, x: Any) -> Any:
        """A factor that vanishes on each wall whose temperature is held."""
        across, (left, right) = (x - self.span[0]) / self.width, self.walls
        return (across if left.temperature else 1) * (1 - across if right.temperature else 1)

    def heat_capacity_flux(self) -> float:
        return self.mass_flux * self.fluid.heat_capacity(self.inlet_temperature)

    def source(self, parameters: Parameters) -> Any:
        """Heat per volume of bed, from ``heat_source`` per volume of solid."""
        return (1 - (self.porosity or 0.0)) * parameters.get("heat_source", 0.0)

    def conductivities(self, T: Any, parameters: Parameters) -> tuple[Any, Any]:
        """Across and along the flow."""
        across = parameters["conductivity"]
        along = parameters.get("axial_conductivity", across)
        if "conductivity_slope" not in parameters:
            return across, along
        rise = parameters["conductivity_slope"] * (T - self.reference_temperature)
        return across + rise, along + rise

    def resistance(self, T: Any, flux: tuple[Any, Any], parameters: Parameters) -> Any:
        """Pressure gradient over mass flux, by Darcy and Forchheimer, at the working pressure's density."""
        drag = self.fluid.viscosity(T) / parameters["permeability"]
        if "forchheimer" in parameters:
            drag = drag + parameters["forchheimer"] * (flux[0] ** 2 + flux[1] ** 2) ** 0.5
        return drag / self.fluid.density(T)

    def pressure(self, potential: Any, drop: Any) -> tuple[Any, Any]:
        """The pressure above the outlet's, and the density over that at the working pressure.

        With density proportional to the absolute pressure P, the flow is that of an incompressible gas
        driven by the potential (P^2 - P_outlet^2) / (2 P_working), which falls by ``drop`` over the bed.
        """
        if (working := self.working_pressure) is None:
            return potential, 1.0
        if self.pressure_at == "outlet":
            outlet = working
        elif self.pressure_at == "inlet":
            outlet = (working**2 - 2 * working * drop) ** 0.5
        else:
            outlet = working - drop / 2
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
        return chebyshev(terms, 2 * share - 1) * (self.off_held_walls(x) if name.endswith("flux") else 1.0)
