"""How a bed case was understood, for ``pinnbeds check``."""

from collections.abc import Iterator

from pinnbeds.bed.case import END_NAMES, WALL_NAMES
from pinnbeds.bed.laws import PARAMETERS
from pinnbeds.bed.model import Wall
from pinnbeds.bed.study import Condition, Study
from pinnbeds.bed.transient.description import described
from pinnbeds.bed.trust import accuracies


def describe(study: Study) -> Iterator[tuple[str, str]]:
    yield "unknowns", ", ".join(study.bounds)
    shown: dict[str, str] = {}
    for condition in study.conditions:
        if len(study.conditions) > 1:
            yield "condition", condition.name + (" (held out)" if condition.held_out else "")
        lines = dict(_setting(condition))
        yield from ((label, text) for label, text in lines.items() if shown.get(label) != text)
        yield from condition.observations.description
        if condition.settings.initial:
            yield from described(condition, study)
        shown = lines
    yield (
        "data",
        "measured" if accuracies.is_measured(study) else "simulated, so unstated accuracies are exact",
    )
    for basis in ("stated", "assumed"):
        if own := [f"{what} {size}" for what, size, of in accuracies.listed(study) if of == basis]:
            yield f"accuracies {basis}", "; ".join(own)


def _setting(condition: Condition) -> Iterator[tuple[str, str]]:
    bed, settings = condition.bed, condition.settings
    yield (
        "bed",
        f"{settings.bed.shape}, {'r' if bed.radial else 'x'} from {bed.span[0]:g} to {bed.span[1]:g} m, "
        f"{bed.length:g} m long, open sections of {bed.inlet_section:g} and {bed.outlet_section:g} m"
        + "".join(f", {end} unknown" for end in bed.unknown_ends),
    )
    local = (
        f", density following the local pressure ({bed.pressure_at} given)" if bed.working_pressure else ""
    )
    if settings.fluid:
        yield "fluid", (settings.fluid.name or "constant properties") + local
    yield (
        "inlet",
        "no flow" if bed.stagnant else f"{bed.mass_flux:.5g} kg/(m^2 s) at {bed.inlet_temperature:g} K",
    )
    names = *WALL_NAMES[settings.bed.shape], *END_NAMES * bed.stagnant
    yield (
        "walls",
        "; ".join(
            f"{name} {_wall(wall)}" for name, wall in zip(names, bed.walls + bed.ends, strict=False) if name
        ),
    )
    if given := [f"{name} {value:g} {PARAMETERS[name].unit}" for name, value in condition.given.items()]:
        yield "given", ", ".join(given)


def _wall(wall: Wall) -> str:
    if wall.temperature:
        return f"at {wall.temperature:g} K"
    if wall.ambient:
        return f"exchanging heat with {wall.ambient:g} K"
    return f"giving {wall.heat_flux:g} W/m^2" if wall.heat_flux else "passing no heat"
