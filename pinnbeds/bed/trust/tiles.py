"""Tiles over scattered points, which tell a pattern in the misfit from noise."""

import numpy as np

DENSE = 100
"""From this many points on, misfit can be seen to be correlated between neighbours."""


def tiles(x: np.ndarray, y: np.ndarray, side: int) -> np.ndarray:
    """The number of the tile, among ``side`` by ``side`` over the points' extent, that each lies in."""
    i, j = (((c - c.min()) / (np.ptp(c) * (1 + 1e-9) or 1) * side).astype(int) for c in (x, y))
    return i * side + j


def pattern(tile: np.ndarray, error: np.ndarray) -> float:
    """The root mean square of the tiles' mean errors, less what noise alone would give."""
    _, tile, counts = np.unique(tile, return_inverse=True, return_counts=True)
    means = (np.bincount(tile, error) / counts)[tile]
    noise = np.sum((error - means) ** 2) / max(len(error) - len(counts), 1) * len(counts) / len(error)
    return float(np.sqrt(max(np.mean(means**2) - 2 * noise, 0)))
