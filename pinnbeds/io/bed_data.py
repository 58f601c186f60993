"""A bed's observations, from users' files to points in the bed's own frame."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from pinnbeds.io.case import Case, Section
from pinnbeds.io.tables import Source, read_table
from pinnbeds.io.units import Pressure

if TYPE_CHECKING:
    from pinnbeds.io.bed_case import BedSection


class DataSection(Section):
    file: str | None = None
    pressure_drop: Pressure | None = None


@dataclass(frozen=True)
class Samples:
    x: np.ndarray
    y: np.ndarray
    value: np.ndarray
    weight: np.ndarray
    accuracy: np.ndarray | None
    source: np.ndarray


@dataclass(frozen=True)
class Observations:
    samples: dict[str, Samples]
    pressure_drop: float | None
    pressure_drop_accuracy: float | None
    max_temperature: float | None
    files: list[Path]
    description: list[tuple[str, str]]
    notes: list[str]


def read_observations(case: Case, data: DataSection, bed: "BedSection") -> Observations:
    samples = {}
    files = [case.folder / data.file] if data.file else []
    for file in files:
        table = read_table(file, "xyrpTuv")
        x, y = table.si("r" if "r" in table else "x"), table.si("y")
        for kind in filter(table.__contains__, "pTuv"):
            value = table.si(kind)
            keep = np.isfinite(value) & (y >= -1e-9) & (y <= bed.length + 1e-9)
            if n := keep.sum():
                samples[kind] = Samples(x[keep], y[keep], value[keep], np.ones(n), None, np.zeros(n, int))
    hottest = float(samples["T"].value.max()) if "T" in samples else None
    return Observations(samples, data.pressure_drop, None, hottest, files, [], [])


def read_points(source: Source, data: DataSection | None, bed: "BedSection") -> tuple[np.ndarray, np.ndarray]:
    table = read_table(source, "xyr")
    return table.si("r" if "r" in table else "x"), table.si("y")
