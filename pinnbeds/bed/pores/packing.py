"""Pebbles as centres and radii."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

Size = tuple[float, float, float]


@dataclass(frozen=True, eq=False)
class Packing:
    centres: np.ndarray
    radii: np.ndarray

    def shrunk(self, fraction: float) -> "Packing":
        return Packing(self.centres, self.radii * (1 - fraction))

    def repeated(self, axis: int, period: float) -> "Packing":
        """With a periodic image on either side."""
        shift = period * np.eye(3)[axis]
        return Packing(np.vstack([self.centres + n * shift for n in (0, -1, 1)]), np.tile(self.radii, 3))

    def within(self, size: Size) -> "Packing":
        """The pebbles that reach into the bed from its sides, and have their centres between its faces."""
        reach = self.radii[:, None] * [1, 0, 1]
        kept = np.all((self.centres > -reach) & (self.centres < size + reach), axis=1)
        return Packing(self.centres[kept], self.radii[kept])

    def overlaps(self) -> tuple[np.ndarray, np.ndarray]:
        """The pairs that overlap, and by how much."""
        pairs = KDTree(self.centres).query_pairs(2 * self.radii.max(), output_type="ndarray").T
        depth = self.radii[pairs].sum(0) - np.linalg.norm(np.subtract(*self.centres[pairs]), axis=1)
        return pairs[:, depth > 0], depth[depth > 0]

    def porosity(self, size: Size) -> float:
        """From the exact volume between the bed's sides. A cap that stands out of a face counts as bed."""
        x, z, r = self.centres[:, :1], self.centres[:, 2:], self.radii[:, None]
        nodes, weights = np.polynomial.legendre.leggauss(32)
        low, high = np.clip(-x, -r, r), np.clip(size[0] - x, -r, r)
        disc = np.sqrt(np.maximum(r**2 - (low + (high - low) * (nodes + 1) / 2) ** 2, 1e-300))
        angles = np.arcsin(np.clip([-z / disc, (size[2] - z) / disc], -1, 1))
        areas = disc**2 * np.diff(angles + np.sin(2 * angles) / 2, axis=0)[0]
        volumes = (areas * (high - low) / 2) @ weights
        pairs, depth = self.overlaps()
        inside = (volumes / (4 / 3 * np.pi * self.radii**3))[pairs].mean(0)
        lenses = np.pi * depth**2 * self.radii[pairs].prod(0) / self.radii[pairs].sum(0)
        return float(1 - (volumes.sum() - lenses @ inside) / np.prod(size))
