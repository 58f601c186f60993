"""From one condition's settings to the bed that the equations take."""

from collections.abc import Collection
from dataclasses import replace

from pinnbeds.bed.case import WALL_NAMES, BedCase
from pinnbeds.bed.fluid import read_fluid
from pinnbeds.bed.model import UNITS, Bed, Wall, wall_temperatures
from pinnbeds.io.case import Case


def require_parameters(
    case: Case, needed: Collection[str], named: Collection[str], otherwise: str = ""
) -> None:
    for name in needed:
        if name not in named:
            raise case.error(f"parameters.{name}", f"missing: give its value in {UNITS[name]}{otherwise}")


def read_bed(case: Case, settings: BedCase, measured: tuple[float, float] | None = None) -> Bed:
    """``measured`` is the range of the temperatures in the data, over which the fluid's laws must hold."""
    section, inlet = settings.bed, settings.inlet
    names = WALL_NAMES[section.shape]
    for name, wall in settings.walls:
        if (wall is None) == (name in names):
            wanted = " and ".join(filter(None, names))
            raise case.error(f"walls.{name}", f"a {section.shape} has the walls {wanted}: state just those")
    left, right = (
        Wall(**getattr(settings.walls, name).model_dump(exclude_none=True)) if name else Wall()
        for name in names
    )
    if section.porosity is None and (section.heat_source or settings.unknowns.heat_source):
        raise case.error("bed.porosity", "missing: add it, since heat_source is per volume of solid")

    def bed_over(temperatures: list[float]) -> Bed:
        margin = 10 + 0.2 * (max(temperatures) - min(temperatures))
        span = max(min(temperatures) - margin, min(temperatures) / 2), max(temperatures) + margin
        fluid = read_fluid(case, settings.fluid, span, inlet.temperature)
        return Bed(
            span=section.span,
            length=section.length,
            fluid=fluid,
            mass_flux=inlet.mass_flux or (inlet.velocity or 0.0) * fluid.density(inlet.temperature),
            inlet_temperature=inlet.temperature,
            walls=(left, right),
            inlet_section=section.inlet_section,
            outlet_section=section.outlet_section,
            radial=section.shape != "slab",
            unknown_ends=section.unknown_ends,
            porosity=section.porosity,
            reference_temperature=settings.parameters.reference_temperature or inlet.temperature,
            pressure_at=settings.fluid.pressure_at or "mean",
        )

    known = [inlet.temperature, *wall_temperatures((left, right)), *(measured or ())]
    bed = bed_over(known)
    heating = (
        bed.source({"heat_source": section.heat_source or 0.0})
        + 3 * (left.heat_flux + right.heat_flux) / bed.width
    )
    if heating and bed.fluid.limits[1] < float("inf"):
        rise = max(min(heating * bed.length / bed.heat_capacity_flux(), 1500.0), -inlet.temperature / 2)
        bed = bed_over([*known, inlet.temperature + rise])
    return bed


def with_local_density(case: Case, settings: BedCase, bed: Bed, drop: float) -> Bed:
    """Let a gas's density follow its pressure if the ``drop`` is over 1 % of that, or the case asks."""
    working, at = settings.fluid.pressure, settings.fluid.pressure_at
    if not bed.fluid.gas or working is None or (at is None and drop < 0.01 * working):
        return bed
    if at is None and drop > 0.2 * working:
        raise case.error(
            "fluid.pressure_at",
            f'the pressure falls by {drop / working:.0%} of fluid.pressure: say if that is the "inlet", '
            '"outlet" or "mean" pressure',
        )
    if drop >= {"inlet": 0.5, "mean": 1, "outlet": float("inf")}[bed.pressure_at] * working:
        raise case.error(
            "fluid.pressure", f"is too low for a drop of {drop:.4g} Pa: check both, or give it at the outlet"
        )
    return replace(bed, working_pressure=working)
