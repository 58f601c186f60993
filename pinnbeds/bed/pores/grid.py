"""The staggered grid: even cells around the pebbles, and longer ones out in the open sections.

Every field has one layer of ghost cells. Entry ``[axis, i, j, k]`` of a field on faces belongs to the upper
face of cell ``[i, j, k]``, so index 0 along ``axis`` is the lower boundary.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Field = NDArray[np.float32]
Vector = NDArray[np.float64]
INNER = np.s_[..., 1:-1, 1:-1, 1:-1]
GROWTH = 1.25


def layer(axis: int, index: int | slice) -> tuple[int | slice, ...]:
    return (slice(None),) * axis + (index,)


def above(field: NDArray, axis: int) -> NDArray:
    """Each entry's upper neighbour. The last, a ghost, stands for its own."""
    return np.concatenate([field[layer(axis, slice(1, None))], field[layer(axis, slice(-1, None))]], axis)


def on_faces(field: Field, axis: int) -> Field:
    return 0.5 * (field + above(field, axis))


def in_cells(velocity: Field, axis: int) -> Field:
    return np.roll(on_faces(velocity[axis], axis), 1, axis)


def along(axis: int, values: NDArray) -> Field:
    """``values`` shaped to broadcast along ``axis``."""
    return values.astype(np.float32).reshape([-1 if a == axis else 1 for a in range(3)])


@dataclass(frozen=True)
class PoreGrid:
    edges: tuple[Vector, Vector, Vector]
    spacing: Vector
    """The size of the even cells."""
    even: slice
    """The rows along y that have that size."""

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(len(edges) + 1 for edges in self.edges)

    def zeros(self, *leading: int) -> Field:
        return np.zeros((*leading, *self.shape), np.float32)

    def centres(self, axis: int) -> Vector:
        """Ghosts have no width, so they lie on the boundary."""
        edges = self.edges[axis]
        return np.r_[edges[0], (edges[1:] + edges[:-1]) / 2, edges[-1]]

    def width(self, axis: int) -> Field:
        return along(axis, np.r_[0, np.diff(self.edges[axis]), 0])

    def gap(self, axis: int) -> Field:
        """The distance from each centre to the next."""
        return along(axis, np.r_[np.diff(self.centres(axis)), np.inf])

    def area(self, axis: int) -> Field:
        return self.width((axis + 1) % 3) * self.width((axis + 2) % 3)

    @property
    def volume(self) -> Field:
        return self.area(0) * self.width(0)


def _section(length: float, cell: float, margin: float) -> tuple[Vector, int]:
    """Distances of an open section's edges from the bed, and how many of its cells are even."""
    even = int(np.ceil(margin / cell))
    rest = length - even * cell
    count = max(1, round(np.log1p(rest / cell * (1 - 1 / GROWTH)) / np.log(GROWTH)))
    stretched = np.cumsum(GROWTH ** np.arange(count))
    return np.r_[cell * np.arange(1, even + 1), even * cell + rest * stretched / stretched[-1]], even


def build_grid(
    size: tuple[float, float, float], sections: tuple[float, float], cell: float, margin: float
) -> PoreGrid:
    """Cells of about ``cell`` in the bed and for ``margin`` beyond its two faces."""
    counts = np.round(np.divide(size, cell)).astype(int)
    spacing = np.divide(size, counts)
    x, y, z = (np.linspace(0, extent, count + 1) for extent, count in zip(size, counts, strict=True))
    (inlet, even), (outlet, _) = (_section(length, spacing[1], margin) for length in sections)
    rows = slice(len(inlet) + 1 - even, len(inlet) + len(y) + even)
    return PoreGrid((x, np.r_[-inlet[::-1], y, size[1] + outlet], z), spacing, rows)
