"""A logged history as a few cubic pieces, which keep its steps and its integral but not its noise."""

from collections.abc import Callable

import numpy as np
from scipy.interpolate import PPoly

from pinnbeds.training.marching.units import NODES, SHARES

History = Callable[[np.ndarray], np.ndarray]
_FEWEST = 20
"""Fewer entries than this cannot show their own noise."""
_NOISIEST = 200
"""Scatter of more tolerances than this is no noise, but changes that the scans barely resolve."""
_CUBICS = np.polynomial.legendre.legvander(2 * NODES - 1, 3)
_POWERS = np.linalg.solve(np.vander(NODES), _CUBICS)
"""From Legendre's coefficients on [0, 1] to those of the falling powers."""


def noise(knots: np.ndarray, values: np.ndarray) -> float:
    """One standard deviation, from the median fourth difference, which ignores steps and smooth changes."""
    if len(knots) < _FEWEST:
        return 0.0
    windows, heights = (np.lib.stride_tricks.sliding_window_view(a, 5) for a in (knots, values))
    factors = 1 / (windows[:, :, None] - windows[:, None, :] + np.eye(5)).prod(axis=2)
    differences = (factors * heights).sum(axis=1) / np.linalg.norm(factors, axis=1)
    scatter = float(np.median(np.abs(differences))) / 0.6745
    # A logger that rounds coarsely repeats most of its values, and its noise is that of the rounding.
    gaps = np.diff(np.unique(values))
    rounding = gaps.min() / 2 if len(gaps) and gaps.min() < 2e-3 * np.abs(values).max() else 0.0
    return max(scatter, float(rounding))


def projected(history: History, knots: np.ndarray, edges: np.ndarray) -> PPoly:
    """The least-squares cubic between each two ``edges``. ``history`` is a cubic between its ``knots``."""
    cuts = np.union1d(edges, np.clip(knots, edges[0], edges[-1]))
    piece, lengths = np.searchsorted(edges, cuts[:-1], "right") - 1, np.diff(edges)
    times = cuts[:-1, None] + np.diff(cuts)[:, None] * NODES
    cubics = np.polynomial.legendre.legvander(2 * (times - edges[piece, None]) / lengths[piece, None] - 1, 3)
    moments = np.einsum("ij,ijk->ik", np.diff(cuts)[:, None] * SHARES * history(times), cubics)
    terms = np.add.reduceat(moments, np.searchsorted(cuts, edges[:-1])) * np.arange(1, 8, 2)
    return PPoly(_POWERS @ terms.T / lengths ** np.arange(4, 0, -1)[:, None], edges)


def edges_of(history: History, knots: np.ndarray, tolerance: float) -> np.ndarray:
    """The knots at which to begin a new piece, and the last.

    Each piece spans 1, 2, 4, ... intervals: the most over which what a cubic misses is within the
    ``tolerance``, or looks like the history's noise.
    """
    scatter = noise(knots, history(knots))
    scatter = scatter if scatter < _NOISIEST * tolerance else 0.0

    def fits(own: np.ndarray) -> bool:
        piece, between = projected(history, own, own[[0, -1]]), (own[1:] + own[:-1]) / 2
        missed = history(own) - piece(own)
        worst = max(np.abs(missed).max(), np.abs(history(between) - piece(between)).max())
        # Noise averages out. A small step hides in the scatter, but shows in the running sum.
        drift = np.abs(np.cumsum(missed - np.clip(missed, -tolerance, tolerance))).max()
        return bool(worst <= 5 * scatter + tolerance and drift <= 1.2 * scatter * len(own) ** 0.5)

    edges, count = [0], len(knots) - 1
    while (first := edges[-1]) < count:
        reach = 1
        while first + reach < count and fits(knots[first : first + 2 * reach + 1]):
            reach *= 2
        edges.append(min(first + reach, count))
    return knots[edges]
