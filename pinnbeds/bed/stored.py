"""A fitted condition, rebuilt from a result's summary without its data."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pinnbeds.bed.build import given_parameters, read_bed, with_local_density
from pinnbeds.bed.case import BedCase
from pinnbeds.bed.model import Bed
from pinnbeds.bed.transient.initial import resumed
from pinnbeds.io.case import Case


@dataclass(frozen=True)
class Stored:
    name: str
    case: Case
    settings: BedCase
    bed: Bed
    parameters: dict[str, float]
    """Those given, and each unknown that the fit determined."""

    @classmethod
    def of(cls, summary: Mapping[str, Any], name: str) -> "Stored":
        entry = summary["conditions"][name]
        case = Case(Path("summary.json"), (("summary.json", entry["case"]),))
        settings = case.validate(BedCase)
        bed = read_bed(case, settings, entry["measured_temperatures"])
        bed = replace(
            with_local_density(case, settings, bed, entry["apparent_pressure_drop"] or 0.0),
            reference_temperature=entry["reference_temperature"],
            pressure_excess=entry.get("pressure_excess", 0.0),
        )
        if settings.initial:
            bed = resumed(bed, entry)
        found = {key: one["value"] for key, one in summary["parameters"].items() if one["value"] is not None}
        return cls(name, case, settings, bed, given_parameters(settings) | found)
