"""A graded tensor mesh over the bed and its open sections."""

import math

import numpy as np
import skfem

from pinnbeds.bed.layers import gradings
from pinnbeds.bed.model import Bed, Parameters


class BedMesh:
    """``refinement`` scales the number of elements in each direction."""

    def __init__(self, bed: Bed, parameters: Parameters, refinement: float = 1.0) -> None:
        edges = {
            name: grading.inverse(
                np.linspace(-1, 1, 1 + math.ceil(refinement * _DENSITY[name] * grading.extent))
            )
            for name, grading in gradings(bed, parameters, 0.02 / refinement).items()
        }
        if bed.unknown_ends:  # room for the ripples of their profiles
            edges["across"] = np.sort(
                np.r_[edges["across"], (edges["across"][1:] + edges["across"][:-1]) / 2]
            )
        along = np.concatenate([edges.get("inlet", [0.0])[:-1], edges["bed"], edges.get("outlet", [0.0])[1:]])
        self.bed, self.edges = bed, (edges["across"], along)
        self.tolerance = min(np.diff(edge).min() for edge in self.edges) / 100
        mesh = skfem.MeshQuad.init_tensor(*self.edges)
        middle = mesh.p[1, mesh.t].mean(axis=0)
        self.in_bed = np.flatnonzero((middle > 0) & (middle < bed.length))
        self.whole = skfem.Basis(mesh, skfem.ElementQuad2(), intorder=4)
        self.packed = self.whole.with_elements(self.in_bed)
        column, row = (
            np.searchsorted(np.sort(np.r_[edge, (edge[1:] + edge[:-1]) / 2]), position - self.tolerance)
            for edge, position in zip(self.edges, self.whole.doflocs, strict=True)
        )
        self._node = np.empty((column.max() + 1, row.max() + 1), int)
        self._node[column, row] = np.arange(self.whole.N)

    def nodes_at(self, y: float) -> np.ndarray:
        return np.abs(self.whole.doflocs[1] - y) < self.tolerance

    def side(self, axis: int, end: int) -> tuple[skfem.Basis, np.ndarray]:
        """A basis along the bed's first (0) or last (-1) boundary on an ``axis``, and its nodes in the whole.

        A facet basis would invert the element map, which fails on elements this thin.
        """
        rows = np.flatnonzero((self.edges[1] >= 0) & (self.edges[1] <= self.bed.length))
        grid = self._node[:, 2 * rows[0] : 2 * rows[-1] + 1]
        nodes = grid[:, end] if axis else grid[end]
        line = skfem.MeshLine(self.edges[0] if axis else self.edges[1][rows])
        return skfem.Basis(line, skfem.ElementLineP2()), np.r_[nodes[::2], nodes[1::2]]

    def interpolate(
        self, nodal: np.ndarray, x: np.ndarray, y: np.ndarray, order: tuple[int, int] = (0, 0)
    ) -> np.ndarray:
        """A field or a first derivative at points in the bed, found by bisection in the tensor mesh."""
        inside = np.clip(y, self.tolerance / 100, self.bed.length - self.tolerance / 100)
        (i, a), (j, b) = _shapes(self.edges[0], x, order[0]), _shapes(self.edges[1], inside, order[1])
        grid = nodal[self._node]
        return np.sum([a[m] * b[n] * grid[2 * i + m, 2 * j + n] for m in range(3) for n in range(3)], axis=0)


_DENSITY = {"across": 1.6, "bed": 1.4, "inlet": 1.0, "outlet": 1.0}
"""Elements for each unit of a grading's extent."""


def _shapes(edges: np.ndarray, x: np.ndarray, order: int) -> tuple[np.ndarray, list[np.ndarray]]:
    cell = np.clip(np.searchsorted(edges, x) - 1, 0, len(edges) - 2)
    size = edges[cell + 1] - edges[cell]
    t = (x - edges[cell]) / size
    if order:
        return cell, [(4 * t - 3) / size, (4 - 8 * t) / size, (4 * t - 1) / size]
    return cell, [(1 - t) * (1 - 2 * t), 4 * t * (1 - t), t * (2 * t - 1)]
