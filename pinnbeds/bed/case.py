"""The packed-bed case file."""

from typing import Annotated, Any, Generic, Literal, Self, TypeVar

from pydantic import BeforeValidator, Field, model_validator

from pinnbeds.bed.model import UNITS
from pinnbeds.bed.pores.case import PoresSection
from pinnbeds.bed.readings.section import DataSection
from pinnbeds.io.case import Section
from pinnbeds.io.units import Conductivity, Density, Length, Pressure, Temperature, Velocity, quantity, to_si

Extent = Annotated[float, quantity("m"), Field(ge=0)]
HeatSource = Annotated[float, quantity(UNITS["heat_source"])]
Coefficient = Annotated[float, quantity(UNITS["wall_coefficient"]), Field(gt=0)]
Q = TypeVar("Q")
_SIZES = {"slab": ["width"], "tube": ["radius"], "annulus": ["inner_radius", "outer_radius"]}
WALL_NAMES = {"slab": ("left", "right"), "tube": (None, "outer"), "annulus": ("inner", "outer")}


def _lower(word: Any) -> Any:
    return word.strip().lower() if isinstance(word, str) else word


class BedSection(Section):
    shape: Annotated[Literal["slab", "tube", "annulus"], BeforeValidator(_lower)] = "slab"
    width: Length | None = None
    radius: Length | None = None
    inner_radius: Length | None = None
    outer_radius: Length | None = None
    length: Length
    inlet_section: Extent = 0.0
    outlet_section: Extent = 0.0
    unknown_ends: tuple[Literal["inlet", "outlet"], ...] = ()
    porosity: Annotated[float, Field(gt=0, lt=1)] | None = None
    heat_source: HeatSource | None = None
    pebble_diameter: Length | None = None
    pebble_conductivity: Conductivity | None = None

    @property
    def span(self) -> tuple[float, float]:
        """The range of ``x``, which is the radius in a tube or annulus."""
        return self.inner_radius or 0.0, self.width or self.radius or self.outer_radius or 0.0

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        stated = [key for keys in _SIZES.values() for key in keys if getattr(self, key) is not None]
        if stated != _SIZES[self.shape]:
            raise ValueError(f"give {' and '.join(_SIZES[self.shape])} alone for shape = {self.shape!r}")
        if self.span[0] >= self.span[1]:
            raise ValueError("inner_radius is not below outer_radius: swap or correct them")
        for end in self.unknown_ends:
            if getattr(self, f"{end}_section"):
                raise ValueError(f'an unknown {end} has no open section: set {end}_section = "0 m"')
        return self


class FluidSection(Section):
    name: str | None = None
    pressure: Pressure | None = None
    pressure_at: Literal["inlet", "outlet", "mean"] | None = None
    density: Density | None = None
    viscosity: Annotated[float, quantity("Pa s"), Field(gt=0)] | None = None
    conductivity: Conductivity | None = None
    heat_capacity: Annotated[float, quantity("J/(kg K)"), Field(gt=0)] | None = None

    @property
    def constants(self) -> dict[str, float]:
        return self.model_dump(exclude={"name", "pressure", "pressure_at"}, exclude_none=True)

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if len(self.constants) < 4 and None in (self.name, self.pressure):
            raise ValueError("give name and pressure, or density, viscosity, conductivity and heat_capacity")
        return self


class InletSection(Section):
    velocity: Velocity | None = None
    mass_flux: Annotated[float, quantity("kg/(m^2 s)"), Field(gt=0)] | None = None
    temperature: Temperature

    @model_validator(mode="after")
    def _one_rate(self) -> Self:
        if (self.velocity is None) == (self.mass_flux is None):
            raise ValueError("give either velocity or mass_flux")
        return self


class WallSection(Section):
    """With nothing stated, no heat crosses. A string is short for a temperature or a heat flux."""

    temperature: Temperature | None = None
    heat_flux: Annotated[float, quantity("W/m^2")] | None = None
    ambient: Temperature | None = None
    coefficient: Coefficient | None = None

    @model_validator(mode="before")
    @classmethod
    def _expand(cls, wall: Any) -> Any:
        if isinstance(wall, dict):
            return wall
        if _lower(wall) in ("symmetry", "adiabatic"):
            return {}
        for key, unit in (("temperature", "K"), ("heat_flux", "W/m^2")):
            try:
                to_si(wall, unit)
            except ValueError:
                continue
            return {key: wall}
        raise ValueError(f'{wall!r} is no wall: write "symmetry", "adiabatic", "635 K" or "500 W/m^2"')

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if self.coefficient is not None and self.ambient is None:
            raise ValueError("a coefficient needs the temperature behind it: give it as ambient")
        if sum(value is not None for value in (self.temperature, self.heat_flux, self.ambient)) > 1:
            raise ValueError("give only one of temperature, heat_flux and ambient")
        return self


class WallsSection(Section):
    left: WallSection | None = None
    right: WallSection | None = None
    inner: WallSection | None = None
    outer: WallSection | None = None


Permeability = Annotated[float, quantity(UNITS["permeability"]), Field(gt=0)]
Forchheimer = Annotated[float, quantity(UNITS["forchheimer"]), Field(ge=0)]
AxialConductivity = Annotated[float, quantity(UNITS["axial_conductivity"]), Field(ge=0)]
Slope = Annotated[float, quantity(UNITS["conductivity_slope"])]


class ParametersSection(Section):
    permeability: Permeability | None = None
    forchheimer: Forchheimer | None = None
    conductivity: Conductivity | None = None
    conductivity_slope: Slope | None = None
    axial_conductivity: AxialConductivity | None = None
    wall_coefficient: Coefficient | None = None
    reference_temperature: Temperature | None = None


class Bounds(Section, Generic[Q]):
    min: Q | None = None
    max: Q | None = None


class UnknownsSection(Section):
    permeability: Bounds[Permeability] | None = None
    forchheimer: Bounds[Forchheimer] | None = None
    conductivity: Bounds[Conductivity] | None = None
    conductivity_slope: Bounds[Slope] | None = None
    axial_conductivity: Bounds[AxialConductivity] | None = None
    wall_coefficient: Bounds[Coefficient] | None = None
    heat_source: Bounds[HeatSource] | None = None


class TrainingSection(Section):
    method: Literal["tuned", "paper"] = "tuned"
    steps: Annotated[int, Field(gt=0)] = 60_000
    """Adam steps of the paper's recipe."""


class BedCase(Section):
    problem: Literal["packed-bed"]
    bed: BedSection
    fluid: FluidSection
    inlet: InletSection
    walls: WallsSection
    parameters: ParametersSection = ParametersSection()
    unknowns: UnknownsSection = UnknownsSection()
    data: DataSection | None = None
    training: TrainingSection = TrainingSection()
    pores: PoresSection | None = None

    @property
    def values(self) -> dict[str, float]:
        """Each parameter that has a value in the file, even if it is also listed as unknown."""
        found: dict[str, Any] = dict(self.parameters) | {"heat_source": self.bed.heat_source}
        return {name: found[name] for name in UNITS if found[name] is not None}
