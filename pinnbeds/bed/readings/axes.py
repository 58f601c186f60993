"""From a file's coordinates to the bed's: x from the left wall or the axis, y from the inlet face."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

import numpy as np

from pinnbeds.bed.case import BedSection
from pinnbeds.bed.readings.section import DataSection

Coordinates = Mapping[str, np.ndarray]
COMPONENT = {"x": "u", "y": "v", "z": "w"}
_ROUNDING = 2e-4
"""Of the bed's size: how far past a face a point saved with five digits may lie."""


@dataclass(frozen=True)
class Placement:
    """The file's axes, each with its sign. Two axes ``across`` give a radius, and none a row of taps."""

    flow: str
    across: tuple[str, ...]
    origin: Mapping[str, float] = field(default_factory=dict)

    @property
    def keys(self) -> list[str]:
        return [axis[-1] for axis in (self.flow, *self.across)]

    def along(self, coordinates: Coordinates, axis: str) -> np.ndarray:
        return sign(axis) * (coordinates[axis[-1]] - self.origin.get(axis[-1], 0.0))

    def place(self, coordinates: Coordinates, bed: BedSection) -> tuple[np.ndarray, np.ndarray]:
        y = self.along(coordinates, self.flow)
        parts = [self.along(coordinates, axis) for axis in self.across]
        if not parts:
            x = np.full_like(y, np.mean(bed.span))
        elif bed.shape == "slab":
            x = parts[0]
        else:
            x = np.hypot(*parts) if len(parts) == 2 else np.abs(parts[0])
        return _snapped(x, *bed.span), _snapped(y, 0.0, bed.length)

    def depth(self, coordinates: Coordinates) -> np.ndarray | None:
        """The coordinate that the bed's model does not depend on: a slab's third, or a tube's angle."""
        if len(self.across) == 2:
            angle = np.arctan2(*(self.along(coordinates, axis) for axis in self.across))
            return np.round(angle / (2 * np.pi), 5) % 1
        rest = [key for key in coordinates if key not in self.keys]
        return coordinates[rest[0]] if rest and "r" not in coordinates else None

    def velocities(
        self, coordinates: Coordinates, bed: BedSection, present: Collection[str]
    ) -> dict[str, dict]:
        """For ``u`` and ``v``, the factor on each of the file's components that contributes."""
        along = "axial" if "axial" in present else _component(self.flow, coordinates, present)
        found: dict[str, dict] = {"v": {along: sign(self.flow)}}
        if "radial" in present and bed.shape != "slab":
            found["u"] = {"radial": 1.0}
        elif self.across == ("r",):
            found["u"] = {"v" if along == "u" else "u": np.sign(coordinates["r"])}
        elif bed.shape == "slab":
            found["u"] = {COMPONENT[axis[-1]]: sign(axis) for axis in self.across}
        elif self.across:
            parts = {axis: sign(axis) * self.along(coordinates, axis) for axis in self.across}
            radius = np.maximum(np.sqrt(sum(part**2 for part in parts.values())), 1e-300)
            found["u"] = {COMPONENT[axis[-1]]: part / radius for axis, part in parts.items()}
            # A plane through the axis has a third coordinate of zeros, and no third component.
            found["u"] = {key: factor for key, factor in found["u"].items() if np.nanmax(abs(factor)) > 1e-6}
        return {
            kind: parts for kind, parts in found.items() if parts and all(key in present for key in parts)
        }

    def __str__(self) -> str:
        across = {0: "", 1: ", across it {}", 2: ", radius from {} and {}"}[len(self.across)]
        origin = "".join(f", origin at {key} = {value:g} m" for key, value in self.origin.items())
        return f"flow along {self.flow}{across.format(*self.across)}{origin}"


def choose_placement(present: Collection[str], data: DataSection, bed: BedSection) -> Placement:
    """What the case states, completed from the coordinates ``present``. The flow's may be missing."""
    stated_across = (data.axes.across or " ")[-1]
    usual = next((key for key in "yzx" if key in present and key != stated_across), "y")
    flow: str = data.axes.flow or usual
    if flow == "x" and not (data.axes.flow or data.axes.across or "r" in present or len(present) == 1):
        flow = "y"
    others = tuple(key for key in "xyz" if key in present and key != flow[-1])
    if data.axes.across:
        across: tuple[str, ...] = (data.axes.across,)
        if bed.shape != "slab" and len(others) == 2:
            across = others
    elif bed.shape == "slab":
        across = others[:1]
    else:
        across = ("r",) if "r" in present else others
    return Placement(flow, across, data.origin.model_dump(exclude_none=True))


def in_bed(x: np.ndarray, y: np.ndarray, bed: BedSection, sections: bool = False) -> np.ndarray:
    slack = 1 + _ROUNDING
    low, high = (
        (-bed.inlet_section * slack, bed.length + bed.outlet_section * slack) if sections else (0, bed.length)
    )
    return (x >= bed.span[0]) & (x <= bed.span[1]) & (y >= low) & (y <= high)


def sign(axis: str) -> float:
    return -1.0 if axis.startswith("-") else 1.0


def _component(axis: str, coordinates: Coordinates, present: Collection[str]) -> str:
    """A table of r and z, or x and z, may call its second component v."""
    is_second = axis[-1] == "z" and "y" not in coordinates and "w" not in present
    return "v" if is_second else COMPONENT[axis[-1]]


def _snapped(values: np.ndarray, low: float, high: float) -> np.ndarray:
    clipped = np.clip(values, low, high)
    return np.where(np.abs(values - clipped) <= _ROUNDING * (high - low), clipped, values)
