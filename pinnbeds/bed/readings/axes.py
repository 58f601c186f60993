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
    """The file's axes, each with its sign. Two axes ``across`` give a radius.

    Where the file has no axis across or ``flow`` is empty, its points lie in the middle of that range.
    """

    flow: str
    across: tuple[str, ...]
    origin: Mapping[str, float] = field(default_factory=dict)

    @property
    def keys(self) -> list[str]:
        return [axis[-1] for axis in (self.flow, *self.across) if axis]

    def along(self, coordinates: Coordinates, axis: str) -> np.ndarray:
        return sign(axis) * (coordinates[axis[-1]] - self.origin.get(axis[-1], 0.0))

    def place(self, coordinates: Coordinates, bed: BedSection) -> tuple[np.ndarray, np.ndarray]:
        parts = [self.along(coordinates, axis) for axis in self.across]
        y = self.along(coordinates, self.flow) if self.flow else np.full_like(parts[0], bed.length / 2)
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
        self, coordinates: Coordinates, bed: BedSection, present: Collection[str], named: Collection[str]
    ) -> dict[str, dict]:
        """For ``u`` and ``v``, the factor on each of the file's components that contributes.

        A solver's axial and radial components follow an axis of its own, which may not be the bed's. They
        serve only if the Cartesian ones are absent, or if the user has ``named`` them.
        """
        along = _component(self.flow or "y", coordinates, present)
        along = "axial" if "axial" in present and ("axial" in named or along not in present) else along
        found: dict[str, dict] = {"v": {along: sign(self.flow)}, "u": {}}
        if self.across == ("r",):
            found["u"] = {"v" if along == "u" else "u": np.sign(coordinates["r"])}
        elif bed.shape == "slab":
            found["u"] = {COMPONENT[axis[-1]]: sign(axis) for axis in self.across}
        elif self.across:
            parts = {axis: sign(axis) * self.along(coordinates, axis) for axis in self.across}
            radius = np.maximum(np.sqrt(sum(part**2 for part in parts.values())), 1e-300)
            found["u"] = {COMPONENT[axis[-1]]: part / radius for axis, part in parts.items()}
            # A plane through the axis has a third coordinate of zeros, and no third component.
            found["u"] = {key: factor for key, factor in found["u"].items() if np.nanmax(abs(factor)) > 1e-6}
        is_cartesian = found["u"] and found["u"].keys() <= set(present) and self.across != ("r",)
        if "radial" in present and bed.shape != "slab" and ("radial" in named or not is_cartesian):
            found["u"] = {"radial": 1.0}
        return {kind: parts for kind, parts in found.items() if parts and parts.keys() <= set(present)}

    def __str__(self) -> str:
        across = {0: "", 1: ", across it {}", 2: ", radius from {} and {}"}[len(self.across)]
        origin = "".join(f", origin at {key} = {value:g} m" for key, value in self.origin.items())
        return f"flow along {self.flow or 'no axis'}{across.format(*self.across)}{origin}"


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
