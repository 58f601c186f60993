"""Collocation points that follow the networks' units."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from pinnbeds.bed.equations import Side
from pinnbeds.bed.network.layout import Corner
from pinnbeds.physics.grading import Grading

_OVERSAMPLING = 1.3


class Collocation(NamedTuple):
    at: dict[str, np.ndarray]
    measure: np.ndarray
    """The area or length that each point stands for."""


def _nodes(units: int) -> np.ndarray:
    count = math.ceil(_OVERSAMPLING * units)
    return -np.cos(np.pi * (np.arange(count) + 0.5) / count)


def _widths(nodes: np.ndarray, start: float, end: float) -> np.ndarray:
    return np.diff(np.r_[start, (nodes[1:] + nodes[:-1]) / 2, end])


class Region:
    """Chebyshev points in the stretched coordinates, and a fan of points in each singular corner."""

    def __init__(
        self,
        gradings: Mapping[str, Grading],
        units: Mapping[str, int],
        corners: Sequence[Corner] = (),
        fan: int = 0,
    ) -> None:
        self.gradings, self.corners = gradings, corners
        self._lines = {axis: grading.inverse(_nodes(units[axis])) for axis, grading in gradings.items()}
        self._fan = (_nodes(fan + 1) + 1) / 2
        # The inverse of ``Corner.radius``, out to where the grid takes over.
        self._radii = (radii := self._fan**2 / (1 - self._fan**2))[radii < 1.5]

    def _crossed(self, lines: Mapping[str, np.ndarray], flat: str = "") -> np.ndarray:
        """A row for each axis and one of measures, to which the ``flat`` axis adds nothing."""
        ends = {axis: (grading.start, grading.end) for axis, grading in self.gradings.items()}
        widths = [np.ones(1) if axis == flat else _widths(line, *ends[axis]) for axis, line in lines.items()]
        measure = np.prod(np.meshgrid(*widths), axis=0)
        return np.stack([*np.meshgrid(*lines.values()), measure]).reshape(len(lines) + 1, -1)

    def _named(self, rows: np.ndarray) -> Collocation:
        return Collocation(dict(zip(self.gradings, rows, strict=False)), rows[-1])

    def interior(self) -> Collocation:
        parts, angles = [self._crossed(self._lines)], 2 * np.arctan(self._fan)
        for corner in self.corners:
            radii = corner.length * self._radii
            x = corner.x + corner.inward * np.outer(radii, np.sin(angles))
            y = corner.y + corner.side * np.outer(radii, np.cos(angles))
            area = np.outer(radii * _widths(radii, 0, radii[-1]), _widths(angles, 0, np.pi / 2))
            parts.append(np.stack([x, y, area])[:, self._within("x", x) & self._within("y", y)])
        return self._named(np.hstack(parts))

    def _within(self, axis: str, places: np.ndarray) -> np.ndarray:
        return (places > self.gradings[axis].start) & (places < self.gradings[axis].end)

    def edge(self, side: Side) -> Collocation:
        grading, lines = self.gradings[side.axis], dict(self._lines)
        position = grading.end if side.end else grading.start
        for corner in self.corners:
            origin, directions = {"x": corner.x, "y": corner.y}, {"x": corner.inward, "y": corner.side}
            if origin[side.axis] == position:
                along = "y" if side.axis == "x" else "x"
                more = origin[along] + directions[along] * corner.length * self._radii
                lines[along] = np.sort(np.r_[lines[along], more[self._within(along, more)]])
        return self._named(self._crossed(lines | {side.axis: np.array([position])}, side.axis))
