"""A staggered grid, periodic in x and z and stretched towards the walls."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pinnbeds.channel.simulate.compiled import HALO, Padded, Steps


@dataclass(frozen=True)
class StaggeredGrid:
    """Each velocity component sits on its cell's low face. The halo planes stand on the walls."""

    cells: tuple[int, int, int]
    length: float
    width: float
    stretching: tuple[float, float]
    """The faces are even steps along ``tanh`` from minus the first value to the second."""

    @cached_property
    def faces(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        nx, ny, nz = self.cells
        y = np.tanh(np.linspace(-self.stretching[0], self.stretching[1], ny + 1))
        y = 2 * (y - y[0]) / (y[-1] - y[0])
        return np.linspace(0, self.length, nx + 1), y, np.linspace(0, self.width, nz + 1)

    @cached_property
    def centres(self) -> tuple[np.ndarray, ...]:
        return tuple((faces[1:] + faces[:-1]) / 2 for faces in self.faces)

    @cached_property
    def dy(self) -> np.ndarray:
        return np.diff(self.faces[1])

    @cached_property
    def padded(self) -> tuple[int, int, int]:
        nx, ny, nz = self.cells
        return ny + 2 * HALO, nz + 2 * HALO, nx + 2 * HALO

    @cached_property
    def steps(self) -> Steps:
        _, rows, row = self.padded
        return np.uint64(1), np.uint64(rows * row), np.uint64(row)

    @cached_property
    def metrics(self) -> np.ndarray:
        """Shaped ``(direction, 3, plane)``: the reciprocal of the cell's size, that of the distance to the
        centre below, and the cell's share of that distance."""
        sizes = np.empty((3, self.padded[0] + 1))
        sizes[0], sizes[2] = self.faces[0][1], self.faces[2][1]
        sizes[1] = np.pad(self.dy, (HALO + 1, HALO), constant_values=1e-12)
        own, gap = sizes[:, 1:], (sizes[:, 1:] + sizes[:, :-1]) / 2
        return np.stack([1 / own, 1 / gap, own / (2 * gap)], axis=1).astype(np.float32)

    def inside(self, field: Padded, x: int = 0, y: int = 0, z: int = 0) -> np.ndarray:
        """A ``(y, z, x)`` view of the cells, or of their neighbours at an offset."""
        nx, ny, nz = self.cells
        return field.reshape(self.padded)[HALO + y :, HALO + z :, HALO + x :][:ny, :nz, :nx]

    def with_halo(self, values: np.ndarray, cold: float, hot: float) -> Padded:
        """The field that has these ``(y, z, x)`` values, and these values on the walls."""
        periodic = np.pad(values, ((0, 0), (HALO, HALO), (HALO, HALO)), mode="wrap")
        return np.pad(periodic, ((HALO, HALO), (0, 0), (0, 0)), constant_values=(cold, hot)).ravel()
