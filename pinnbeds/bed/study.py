"""A packed-bed case with its data read: the conditions, and the unknowns that they share."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from pinnbeds.bed.build import read_bed, require_parameters, with_local_density
from pinnbeds.bed.case import BedCase
from pinnbeds.bed.conditions import Operating, read_operating
from pinnbeds.bed.model import Bed
from pinnbeds.bed.readings.observations import Observations, read_observations
from pinnbeds.bed.readings.section import DataSection
from pinnbeds.io.case import Case

STAND_INS = {"permeability": 1e-9, "conductivity": 1.0}
"""Darcy's velocities do not depend on the first, nor a uniform temperature on the second."""


@dataclass(frozen=True)
class Condition:
    name: str
    case: Case
    settings: BedCase
    bed: Bed
    stated: dict[str, float]
    """The parameters whose values the case gives."""
    observations: Observations
    held_out: bool
    files: list[Path]
    """What the answer depends on besides the case's own text."""
    measured: tuple[float, float] | None
    """The range of the observed temperatures."""
    drop: float | None
    """The pressure drop as stated, or roughly as the pressures show it."""

    @property
    def given(self) -> dict[str, float]:
        """The stated parameters, and stand-ins for any that is left out because it cannot matter."""
        stand_ins = {name: v for name, v in STAND_INS.items() if not getattr(self.settings.unknowns, name)}
        return stand_ins | self.stated

    @property
    def pressure_doubt(self) -> float:
        """The relative error in the drag from not knowing where in the bed ``fluid.pressure`` holds."""
        if not self.bed.working_pressure or self.settings.fluid.pressure_at:
            return 0.0
        # At the inlet or the outlet, the mean density would differ by twice this.
        return (self.drop or 0.0) / self.bed.working_pressure / 4

    @property
    def temperatures(self) -> list[float]:
        """The extremes that are known before any solve."""
        return [*self.bed.boundary_temperatures, *(self.measured or ())]

    @property
    def temperature_scale(self) -> float:
        return max(float(np.ptp(self.temperatures)), 1.0)

    @cached_property
    def typical_temperature(self) -> float:
        samples = self.observations.samples.get("T")
        return float(np.median(samples.value)) if samples else float(np.mean(self.temperatures))


@dataclass(frozen=True)
class Study:
    conditions: list[Condition]
    bounds: dict[str, tuple[float, float]]
    """For each unknown."""

    @property
    def fitted(self) -> list[Condition]:
        return [condition for condition in self.conditions if not condition.held_out]


def read_study(case: Case) -> Study:
    conditions = [_read_condition(operating) for operating in read_operating(case)]
    settings = conditions[0].settings
    study = Study(conditions, _read_bounds(case, settings))
    if not study.fitted:
        raise case.error("conditions", "every condition is held out: leave one to fit")
    if settings.training.method == "paper":
        _require_papers_bed(case, study)
    reference = settings.parameters.reference_temperature or np.mean(
        [c.bed.inlet_temperature for c in conditions]
    )
    shared = [replace(c, bed=replace(c.bed, reference_temperature=float(reference))) for c in conditions]
    for condition in conditions:
        _require_parameters(case, condition, study)
    if "wall_coefficient" in study.bounds and not any(c.bed.shares_coefficient for c in conditions):
        raise case.error(
            "unknowns.wall_coefficient", 'no wall uses it: write the wall as { ambient = "373 K" }'
        )
    return replace(study, conditions=shared)


def _read_condition(operating: Operating) -> Condition:
    case = operating.case
    settings = case.validate(BedCase)
    observations = read_observations(operating, settings.data or DataSection(), settings.bed)
    if not observations.samples and observations.pressure_drop is None:
        raise case.error("data", "there is nothing to fit: give a file or a pressure_drop")
    T = observations.samples.get("T")
    measured = (float(T.value.min()), float(T.value.max())) if T else None
    bed = read_bed(case, settings, measured)
    drop = observations.pressure_drop or _apparent_drop(observations, bed.length)
    bed = with_local_density(case, settings, bed, drop or 0.0)
    if operating.held_out and bed.unknown_ends:
        raise case.error(
            "bed.unknown_ends", "a condition with unknown ends cannot be predicted: fit it instead"
        )
    stated = {name: value for name, value in settings.values.items() if not getattr(settings.unknowns, name)}
    files = [*observations.files, *operating.borrowed]
    return Condition(
        operating.name, case, settings, bed, stated, observations, operating.held_out, files, measured, drop
    )


def _apparent_drop(observations: Observations, length: float) -> float | None:
    if (p := observations.samples.get("p")) is None:
        return None
    counts = np.maximum(np.bincount(p.source), 1)
    y, value = (column - (np.bincount(p.source, column) / counts)[p.source] for column in (p.y, p.value))
    if np.ptp(y) < 1e-3 * length:
        return None
    return float(abs(y @ value) / (y @ y) * length) or None


def _read_bounds(case: Case, settings: BedCase) -> dict[str, tuple[float, float]]:
    found = {}
    for name, bounds in settings.unknowns:
        if bounds is not None:
            signed = name in ("conductivity_slope", "heat_source")
            low = bounds.min if bounds.min is not None else -np.inf if signed else 0.0
            high = bounds.max if bounds.max is not None else np.inf
            if low >= high:
                raise case.error(f"unknowns.{name}", "no value lies within min and max: correct them")
            found[name] = low, high
    if not found:
        raise case.error("unknowns", "nothing is unknown: add a line such as permeability = {}")
    return found


def _require_parameters(case: Case, condition: Condition, study: Study) -> None:
    bed, named = condition.bed, {*condition.stated, *study.bounds}
    heated = (
        any(wall.passes_heat for wall in bed.walls) or bed.unknown_ends or condition.stated.get("heat_source")
    )
    matters = {
        "permeability": condition.drop or "p" in condition.observations.samples or "forchheimer" in named,
        "conductivity": heated
        or "heat_source" in study.bounds
        or {"axial_conductivity", "conductivity_slope"} & named,
        "wall_coefficient": bed.shares_coefficient,
    }
    require_parameters(
        case, [name for name in matters if matters[name]], named, ", or list it under [unknowns]"
    )


def _require_papers_bed(case: Case, study: Study) -> None:
    condition = study.conditions[0]
    extras = condition.stated.keys() - {"heat_source"}
    if (
        len(study.conditions) > 1
        or condition.bed.radial
        or extras
        or set(study.bounds) != {"permeability", "conductivity"}
    ):
        raise case.error(
            "training.method",
            'the paper\'s recipe finds permeability and conductivity of one slab, and no more: use "tuned"',
        )
