"""Where sensors may go. Places are arrays of shape (sensors, 2), across and along the bed."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from pinnbeds.bed.model import Bed
from pinnbeds.bed.plan.section import PlanSection
from pinnbeds.bed.study import Condition

_LINES = {1: 161, 2: 27}
"""Candidates along each axis, by the number of axes."""


@dataclass(frozen=True)
class Room:
    bed: Bed
    limits: np.ndarray
    """Shape (2 axes, 2 ends)."""
    spacing: float

    @classmethod
    def of(cls, conditions: list[Condition]) -> "Room":
        """By default a pebble, or else a twentieth of the bed, from walls, faces and each other."""
        case, section = conditions[0].case, conditions[0].settings.plan or PlanSection()
        beds = [condition.bed for condition in conditions]
        bed = max(beds, key=lambda one: len(one.axes))
        whole = np.array(
            [[max(b.span[0] for b in beds), min(b.span[1] for b in beds)], [0, min(b.length for b in beds)]]
        )
        sizes = np.ptp(whole, axis=1)
        margins = np.minimum(bed.pebble_diameter or sizes / 20, sizes / 4)
        limits = whole + margins[:, None] * [
            [not bed.walls[0].symmetry, -(not bed.walls[1].symmetry)],
            [1, -1],
        ]
        for n, key in enumerate(("across", "along")):
            if stated := getattr(section, key):
                if not whole[n, 0] - 1e-9 <= stated[0] <= stated[1] <= whole[n, 1] + 1e-9:
                    span = "{:g} to {:g} mm".format(*1e3 * whole[n])
                    raise case.error(f"plan.{key}", f"should be a least and a greatest place within {span}")
                limits[n] = stated
            if "xy"[n] not in bed.axes:
                limits[n] = limits[n].mean()
        usual = min(margins["xy".index(axis)] for axis in bed.axes)
        return cls(bed, limits, usual if section.spacing is None else section.spacing)

    def _crossed(self, across: np.ndarray, along: np.ndarray) -> np.ndarray:
        """At these shares of the limits, rounded to what a drawing would state."""
        digits = 2 - np.floor(np.log10([self.bed.width, self.bed.length])).astype(int)
        lines = [
            np.unique((low + (high - low) * shares).round(own).clip(low, high))
            for (low, high), shares, own in zip(self.limits, (across, along), digits, strict=True)
        ]
        return np.array([(x, y) for y, x in product(*lines[::-1])])

    def candidates(self) -> np.ndarray:
        shares = np.linspace(0, 1, _LINES[len(self.bed.axes)])
        return self._crossed(shares, shares)

    def grids(self, count: int) -> Iterator[np.ndarray]:
        """Every even grid of so many: from limit to limit, and in the middles of equal cells."""
        for across in (n for n in range(1, count + 1) if count % n == 0):
            counts = across, count // across
            for inset in (0.0, 0.5):
                shares = (
                    (np.arange(n) + inset) / (n - 1 + 2 * inset) if n > 1 else np.array([0.5]) for n in counts
                )
                grid = self._crossed(*shares)
                if len(grid) == count and self.crowded(grid, grid).sum() == count:
                    yield grid

    def crowded(self, places: np.ndarray, others: np.ndarray) -> np.ndarray:
        """Whether each of the ``places`` is too near each of the ``others``."""
        apart = (places[:, None] - others) * [axis in self.bed.axes for axis in "xy"]
        return np.linalg.norm(apart, axis=2) < max(self.spacing * (1 - 1e-6), 1e-9)

    @property
    def names(self) -> dict[str, str]:
        """What a sensor map calls each axis that matters."""
        return {axis: ("rz" if self.bed.radial else "xy")["xy".index(axis)] for axis in self.bed.axes}

    def described(self, place: np.ndarray) -> str:
        return ", ".join(
            f"{name} = {1e3 * place['xy'.index(axis)]:.5g} mm" for axis, name in self.names.items()
        )

    def sensor_map(self, places: np.ndarray) -> pd.DataFrame:
        """As ``data.sensors`` reads it."""
        columns = {
            f"{name} (mm)": (1e3 * places[:, "xy".index(axis)]).round(6) for axis, name in self.names.items()
        }
        return pd.DataFrame({"sensor": [f"TC{n + 1}" for n in range(len(places))]} | columns)
