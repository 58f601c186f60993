"""The regions of a bed as DeepXDE geometries, with collocation points that follow the networks' units."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pinnbeds.bed.network.layout import Corner
from pinnbeds.physics.grading import Grading
from pinnbeds.training.backend import dde

_OVERSAMPLING = 1.3


class Points(NamedTuple):
    x: np.ndarray
    y: np.ndarray
    measure: np.ndarray
    """The area or length that each point stands for."""


def _nodes(units: int) -> np.ndarray:
    count = math.ceil(_OVERSAMPLING * units)
    return -np.cos(np.pi * (np.arange(count) + 0.5) / count)


def _widths(nodes: np.ndarray, start: float, end: float) -> np.ndarray:
    return np.diff(np.r_[start, (nodes[1:] + nodes[:-1]) / 2, end])


class Region(dde.geometry.Rectangle):
    """Chebyshev points in the stretched coordinates, and a fan of points in each singular corner."""

    def __init__(
        self,
        gradings: tuple[Grading, Grading],
        units: tuple[int, int],
        corners: Sequence[Corner] = (),
        fan: int = 0,
    ) -> None:
        super().__init__([grading.start for grading in gradings], [grading.end for grading in gradings])
        self.gradings, self.corners = gradings, corners
        self._lines = [grading.inverse(_nodes(count)) for grading, count in zip(gradings, units, strict=True)]
        self._fan = (_nodes(fan + 1) + 1) / 2
        # The inverse of ``Corner.radius``, out to where the grid takes over.
        self._radii = (radii := self._fan**2 / (1 - self._fan**2))[radii < 1.5]

    def interior(self) -> Points:
        widths = [_widths(line, g.start, g.end) for line, g in zip(self._lines, self.gradings, strict=True)]
        parts = [np.stack([*np.meshgrid(*self._lines), np.outer(widths[1], widths[0])]).reshape(3, -1)]
        angles = 2 * np.arctan(self._fan)
        for corner in self.corners:
            radii = corner.length * self._radii
            x = corner.x + corner.inward * np.outer(radii, np.sin(angles))
            y = corner.y + corner.side * np.outer(radii, np.cos(angles))
            area = np.outer(radii * _widths(radii, 0, radii[-1]), _widths(angles, 0, np.pi / 2))
            fan = np.stack([x, y, area]).reshape(3, -1)
            parts.append(fan[:, self.inside(fan[:2].T)])
        return Points(*np.hstack(parts))

    def edge(self, axis: int, position: float) -> Points:
        """Points on the side where the coordinate ``axis`` equals ``position``."""
        grading, line = self.gradings[1 - axis], self._lines[1 - axis]
        for corner in self.corners:
            origin, directions = (corner.x, corner.y), (corner.inward, corner.side)
            if origin[axis] == position:
                line = np.r_[line, origin[1 - axis] + directions[1 - axis] * corner.length * self._radii]
        line = np.sort(line[(line > grading.start) & (line < grading.end)])
        level = np.full_like(line, position)
        x, y = (line, level) if axis else (level, line)
        return Points(x, y, _widths(line, grading.start, grading.end))
