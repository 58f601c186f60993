"""A stored bed, restored and evaluated at new points."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pinnbeds.bed.case import BedCase
from pinnbeds.bed.forward import placed
from pinnbeds.bed.model import Bed
from pinnbeds.bed.network.paper_network import PaperNetwork
from pinnbeds.bed.network.trained import Trained
from pinnbeds.bed.observables import KINDS, mapped
from pinnbeds.bed.readings.points import read_points
from pinnbeds.bed.stored import Stored
from pinnbeds.bed.transient.trained import Marched
from pinnbeds.errors import InputError
from pinnbeds.io.arrays import under
from pinnbeds.io.case import suggestion
from pinnbeds.io.result import Result


@dataclass(frozen=True)
class Predictor:
    name: str
    settings: BedCase
    bed: Bed
    network: Trained | PaperNetwork | Marched
    kinds: tuple[str, ...]
    axes: list[list[str]]
    zero: float = 0.0
    """A transient's clock at t = 0."""

    @classmethod
    def restore(cls, result: Result, condition: object = None, **others: Any) -> "Predictor":
        if others:
            raise InputError(f"{next(iter(others))}: a packed bed's only option is condition")
        names = list(result.summary["conditions"])
        name = (
            names[0] if condition is None and len(names) == 1 else "" if condition is None else str(condition)
        )
        if name not in names:
            remedy = suggestion(name, names)
            raise InputError(f"condition: name one that was fitted, as --set condition=NAME: {remedy}")
        stored = Stored.of(result.summary, name)
        settings, bed = stored.settings, stored.bed
        arrays = under(str(names.index(name)), result.model)
        entry = result.summary["conditions"][name]
        if settings.initial:
            marched = Marched.restore(bed, arrays)
            temperatures = tuple(mapped(bed, marched.parameters))
            return cls(name, settings, bed, marched, temperatures, entry["axes"], entry["time_zero"])
        network = (
            PaperNetwork.restore(arrays)
            if settings.training.method != "tuned"
            else Trained.restore(bed, arrays)
        )
        has_pressure = result.summary["verification"]["pressure_drop"]["model"] is not None
        phases = [kind for kind in mapped(bed, network.parameters) if kind.startswith("T_")]
        kinds = *["p"] * has_pressure, "T", *phases, *("u", "v", "rho") * (settings.fluid is not None)
        return cls(name, settings, bed, network, kinds, entry.get("axes", []))

    def of_table(self, source: Path | pd.DataFrame) -> pd.DataFrame:
        """For points in the frame of the case's own data files."""
        needed = *self.bed.axes, *["t"] * bool(self.settings.initial)
        points = read_points(source, self.settings.data, self.settings.bed, self.axes, needed, self.zero)
        return self.at(**points, name=str(source) if isinstance(source, Path) else "points")

    def at(
        self, x: np.ndarray, y: np.ndarray, t: np.ndarray | None = None, name: str = "points"
    ) -> pd.DataFrame:
        """For points in the bed's frame. Those outside the bed get empty cells."""
        bed = self.bed
        table, inside, points = placed(bed, x, y, t)
        if len(x) and not inside.any():
            during = f", from 0 to {bed.duration:g} s" * bool(self.settings.initial)
            raise InputError(
                f"{name}: no point lies in the bed, which spans {bed.span[0]:g} to {bed.span[1]:g} m across "
                f"and 0 to {bed.length:g} m along{during}: check the units"
            )
        for kind, values in self.network.at(points, *self.kinds).items():
            table[f"{kind} ({KINDS[kind].unit})"] = column = np.full(len(x), np.nan)
            column[inside] = values
        return pd.DataFrame(table)
