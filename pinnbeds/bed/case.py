"""The packed-bed case file."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, create_model, model_validator

from pinnbeds.bed.laws import PARAMETERS
from pinnbeds.bed.parameters import Parameter
from pinnbeds.bed.plan.section import PlanSection
from pinnbeds.bed.pores.case import PoresSection
from pinnbeds.bed.readings.section import DataSection
from pinnbeds.io.case import Section
from pinnbeds.io.stated import Stated, read_stated, stated

_TIME = ("time",)
_SIZES = {"slab": ["width"], "tube": ["radius"], "annulus": ["inner_radius", "outer_radius"]}
_SHORT_WALLS = {"K": "temperature", "W/m^2": "heat_flux", "W": "power", "W/m": "power"}
WALL_NAMES = {"slab": ("left", "right"), "tube": (None, "outer"), "annulus": ("inner", "outer")}
END_NAMES = ("bottom", "top")
RATES = ("velocity", "mass_flux", "flow_rate")


def _lower(word: Any) -> Any:
    return word.strip().lower() if isinstance(word, str) else word


def _fraction(value: Stated) -> Stated:
    if value >= 1:
        raise ValueError(f"should be less than 1, not {value:g}")
    return value


Length = Annotated[Stated, stated("m")]
Extent = Annotated[Stated, stated("m", sign="not negative")]
Conductivity = Annotated[Stated, stated("W/(m K)")]
Density = Annotated[Stated, stated("kg/m^3")]
Temperature = Annotated[Stated, stated("K", along=_TIME)]


class BedSection(Section):
    shape: Annotated[Literal["slab", "tube", "annulus"], BeforeValidator(_lower)] = "slab"
    """`"slab"` (the default), `"tube"` or `"annulus"`"""
    width: Length | None = None
    """Of a slab"""
    depth: Length | None = None
    """A slab's third size, needed only to spread a `flow_rate` or a heater's power over it"""
    radius: Length | None = None
    """Of a tube"""
    inner_radius: Length | None = None
    """Of an annulus"""
    outer_radius: Length | None = None
    """Of an annulus"""
    length: Length
    """From the inlet face to the outlet face"""
    dimensions: Literal[1, 2] = 2
    """1 makes the bed uniform across the flow, and spreads the walls' heat over it; 2 by default"""
    inlet_section: Extent = Stated(0.0)
    """An open length before the bed. Without one, the inlet face is at the inlet temperature."""
    outlet_section: Extent = Stated(0.0)
    """An open length after the bed"""
    start: Literal["inlet", "first sensors"] = "inlet"
    """`"first sensors"` takes the first depth of sensors as the inlet: see [rigs](rig.md)"""
    unknown_ends: tuple[Literal["inlet", "outlet"], ...] = ()
    """Any of `"inlet"` and `"outlet"`, for a crop from a larger bed. The fit then finds the temperature and
    pressure across that end."""
    porosity: Annotated[Stated, stated(""), AfterValidator(_fraction)] | None = None
    """Needed with a heat source, in a transient, and by `wall_drag`"""
    heat_source: Annotated[Stated, stated("W/m^3", sign="any", along=("x", "r", "y", "z"))] | None = None
    """Per volume of **solid**; none by default. It may be a table of `x`, `r` or `y`."""
    heat_source_decay: Length | None = None
    """The source falls by a factor e over this length, from the left or inner wall, or from the wall of a
    tube"""
    pebble_diameter: Length | None = None
    """Needed by the laws that use it, the dimensionless groups and the correlations"""
    pebble_conductivity: Conductivity | None = None
    """Used only by the pore-scale simulator and the correlations"""

    @property
    def span(self) -> tuple[float, float]:
        """The range of ``x``, which is the radius in a tube or annulus."""
        return float(self.inner_radius or 0), float(self.width or self.radius or self.outer_radius or 0)

    @property
    def source_axis(self) -> str | None:
        """The coordinate with which the heat source varies."""
        if self.heat_source and self.heat_source.curve:
            return "x" if self.heat_source.curve.axis in "xr" else "y"
        return "x" if self.heat_source_decay else None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        given = [key for keys in _SIZES.values() for key in keys if getattr(self, key) is not None]
        if given != _SIZES[self.shape] or (self.depth and self.shape != "slab"):
            raise ValueError(f"give {' and '.join(_SIZES[self.shape])} alone for shape = {self.shape!r}")
        if self.span[0] >= self.span[1]:
            raise ValueError("inner_radius is not below outer_radius: swap or correct them")
        for end in self.unknown_ends:
            if getattr(self, f"{end}_section"):
                raise ValueError(f'an unknown {end} has no open section: set {end}_section = "0 m"')
        if self.heat_source_decay and self.heat_source and self.heat_source.curve:
            raise ValueError("a table of heat_source has its own shape: remove heat_source_decay")
        if self.dimensions == 1 and (self.unknown_ends or self.source_axis == "x"):
            raise ValueError("unknown ends, and a source that varies across the bed, need dimensions = 2")
        return self


class FluidSection(Section):
    name: str | None = None
    """`"helium"` has the laws of Wang et al. (2024). Any other, such as `"air"`, is CoolProp's."""
    pressure: Annotated[Stated, stated("Pa")] | None = None
    """The working pressure: absolute, or in a gauge unit such as `barg`"""
    pressure_at: Literal["inlet", "outlet", "mean"] | None = None
    """Where that pressure holds: `"inlet"`, `"outlet"` or `"mean"`"""
    density: Density | None = None
    """A constant, which replaces the named fluid's law. With all four, no name is needed."""
    viscosity: Annotated[Stated, stated("Pa s")] | None = None
    """The same"""
    conductivity: Conductivity | None = None
    """The same"""
    heat_capacity: Annotated[Stated, stated("J/(kg K)")] | None = None
    """The same"""

    @property
    def constants(self) -> dict[str, float]:
        names = ("density", "viscosity", "conductivity", "heat_capacity")
        return {name: float(value) for name in names if (value := getattr(self, name)) is not None}

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if len(self.constants) < 4 and None in (self.name, self.pressure):
            raise ValueError("give name and pressure, or density, viscosity, conductivity and heat_capacity")
        return self


class SolidSection(Section):
    density: Density
    """Of the pebbles' material"""
    heat_capacity: Annotated[Stated, stated("J/(kg K)", along=("temperature",))] | None = None
    """Of that material. It may be a table of `temperature`, or an unknown."""


class InitialSection(Section):
    temperature: Annotated[Literal["data"], BeforeValidator(_lower)] | Annotated[Stated, stated("K")]
    """Makes the case transient. A value, or `"data"` for the first readings."""
    duration: Annotated[Stated, stated("s")] | None = None
    """For `simulate bed` and `forecast`; by default, to the end of the longest history"""

    @model_validator(mode="before")
    @classmethod
    def _one_fault(cls, section: Any) -> Any:
        """A union would blame a mistyped temperature for not being "data"."""
        if isinstance(section, dict) and _lower(entry := section.get("temperature", "data")) != "data":
            read_stated(entry, ("K",))
        return section


def _rate(*units: str) -> Any:
    return stated(*units, sign="any", along=_TIME)


class InletSection(Section):
    velocity: Annotated[Stated, _rate("m/s")] | None = None
    """Superficial, at the inlet temperature and `fluid.pressure`. In a crop, both are the whole bed's."""
    mass_flux: Annotated[Stated, _rate("kg/(m^2 s)")] | None = None
    """In place of `velocity`"""
    flow_rate: Annotated[Stated, _rate("kg/s", "m^3/s", "Nm^3/s", "Sm^3/s")] | None = None
    """In place of `velocity`: a mass, a volume at the inlet temperature and `fluid.pressure`, a normal
    volume (`NL/min`, `Nm3/h`: 0 °C and 1 atm) or a standard one (`SLPM`, `sccm`)"""
    standard_temperature: Annotated[Stated, stated("K")] | None = None
    """Of a standard volume, since makers use 0, 20 or 25 °C"""
    temperature: Temperature
    """Of the incoming fluid"""

    @property
    def rate(self) -> tuple[str, Stated]:
        """The key that states the flow, and its value."""
        return next((key, getattr(self, key)) for key in RATES if getattr(self, key) is not None)

    @model_validator(mode="after")
    def _one_rate(self) -> Self:
        if sum(getattr(self, key) is not None for key in RATES) != 1:
            raise ValueError("give either velocity or mass_flux or flow_rate")
        if (self.rate[1].unit == "Sm^3/s") != (self.standard_temperature is not None):
            raise ValueError(
                "standard_temperature goes with a flow_rate in SLPM or sccm, since makers use 0, 20 or "
                "25 degC: give both, or neither"
            )
        return self


class WallSection(Section):
    """With nothing stated, no heat crosses. A quantity is short for the key that has its unit."""

    temperature: Temperature | None = None
    heat_flux: Annotated[Stated, _rate("W/m^2")] | None = None
    power: Annotated[Stated, _rate("W", "W/m")] | None = None
    ambient: Temperature | None = None
    coefficient: Annotated[Stated, stated("W/(m^2 K)")] | None = None
    symmetry: bool = False

    @model_validator(mode="before")
    @classmethod
    def _expand(cls, wall: Any) -> Any:
        if isinstance(wall, dict) and not wall.keys() & {"value", "column"}:
            return wall
        if _lower(wall) in ("symmetry", "adiabatic"):
            return {"symmetry": _lower(wall) == "symmetry"}
        try:
            return {_SHORT_WALLS[read_stated(wall, tuple(_SHORT_WALLS)).unit]: wall}
        except ValueError:
            if isinstance(wall, dict) or any(sign in str(wall) for sign in ("+-", "±")):
                raise
        raise ValueError(
            f'{wall!r} is no wall: write "symmetry", "adiabatic", "635 K", "500 W/m^2" or "40 W"'
        )

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if self.coefficient is not None and self.ambient is None:
            raise ValueError("a coefficient needs the temperature behind it: give it as ambient")
        kinds = self.temperature, self.heat_flux, self.power, self.ambient, self.symmetry or None
        if sum(value is not None for value in kinds) > 1:
            raise ValueError("give only one of temperature, heat_flux, power and ambient")
        return self

    @property
    def passes_heat(self) -> bool:
        return bool(self.temperature or self.heat_flux or self.power or self.ambient)


class WallsSection(Section):
    left: WallSection | None = None
    right: WallSection | None = None
    inner: WallSection | None = None
    outer: WallSection | None = None
    bottom: WallSection | None = None
    top: WallSection | None = None


def _value(parameter: Parameter) -> Any:
    sign = "not negative" if parameter.zero_allowed else parameter.sign
    return Annotated[Stated, stated(parameter.unit, sign=sign)] | None, None


def _bounds(parameter: Parameter) -> Any:
    return create_model("Bounds", __base__=Section, min=_value(parameter), max=_value(parameter)) | None, None


if TYPE_CHECKING:

    class ParametersSection(Section):
        reference_temperature: Stated | None = None

    UnknownsSection = Section
else:
    ParametersSection = create_model(
        "ParametersSection",
        __base__=Section,
        **{p.name: _value(p) for p in PARAMETERS.values() if p.section == "parameters"},
        reference_temperature=(Annotated[Stated, stated("K")] | None, None),
    )
    UnknownsSection = create_model(
        "UnknownsSection", __base__=Section, **{p.name: _bounds(p) for p in PARAMETERS.values()}
    )


class TrainingSection(Section):
    method: Literal["tuned", "paper", "paper-lm"] = "tuned"
    steps: Annotated[int, Field(gt=0)] = 60_000
    """Adam steps of the paper's recipe."""


class BedCase(Section):
    problem: Literal["packed-bed"]
    bed: BedSection
    fluid: FluidSection | None = None
    solid: SolidSection | None = None
    inlet: InletSection | None = None
    initial: InitialSection | None = None
    walls: WallsSection
    parameters: ParametersSection = ParametersSection()
    unknowns: UnknownsSection = UnknownsSection()
    data: DataSection | None = None
    training: TrainingSection = TrainingSection()
    pores: PoresSection | None = None
    plan: PlanSection | None = None

    def entry(self, key: str) -> Any:
        """What stands at a dotted key, or None."""
        node: Any = self
        for part in key.split("."):
            node = getattr(node, part, None)
        return node

    @property
    def values(self) -> dict[str, float]:
        """Each parameter that has a value in the file, even if it is also listed as unknown."""
        found = {name: self.entry(parameter.key) for name, parameter in PARAMETERS.items()}
        return {name: float(value) for name, value in found.items() if value is not None}

    @property
    def sought(self) -> list[str]:
        """The names of the unknowns."""
        return [name for name, bounds in self.unknowns if bounds is not None]

    @property
    def named(self) -> set[str]:
        """The parameters that have a value, even of zero, or are unknown."""
        return {*self.values, *self.sought}

    @property
    def stagnant(self) -> bool:
        return self.inlet is None or not self.inlet.rate[1]

    @property
    def coordinates(self) -> tuple[str, ...]:
        """Those along which anything can vary, and so those that a reading needs."""
        passing = {name in END_NAMES for name, wall in self.walls if wall and wall.passes_heat}
        across = False in passing or self.bed.source_axis == "x" or self.bed.unknown_ends
        if self.bed.dimensions == 1 or not across:
            return ("y",)
        from_readings = self.initial is not None and self.initial.temperature == "data"
        along = not self.stagnant or True in passing or self.bed.source_axis == "y" or from_readings
        return ("x", "y") if along else ("x",)

    def quantities(self) -> dict[str, Stated]:
        """By dotted key, each stated quantity that describes the bed or its duty."""

        def within(key: str, node: Any) -> Iterator[tuple[str, Stated]]:
            if isinstance(node, Stated) and (node or node.unit):
                yield key, node
            for name, child in node if isinstance(node, Section) else ():
                yield from within(f"{key}.{name}", child)

        sections = ("bed", "fluid", "solid", "inlet", "initial", "walls", "parameters")
        found = dict(entry for name in sections for entry in within(name, getattr(self, name)))
        definitions = ("parameters.reference_temperature", "inlet.standard_temperature", "initial.duration")
        unused = (*definitions, *(PARAMETERS[name].key for name in self.sought))
        return {key: value for key, value in found.items() if key not in unused}
