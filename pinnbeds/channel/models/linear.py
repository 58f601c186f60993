"""The linear stochastic estimate of T from smoothed velocities, which the U-Net then corrects.

It has some 200 coefficients and a closed form, so it is sound on one plane, where a network only memorises.
"""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from pinnbeds.channel.models.grid import NetworkGrid

_SCALES = ((1 / 64, 0.1), (1 / 32, 0.4))
"""The filters' widths: across as a share of the rows, and along in channel heights."""
_BASIS = 8
"""Each coefficient varies across the channel as a sum of this many Gaussians."""
_RIDGE = 0.23
"""The prior's weight, in points of a stretch of channel one height long."""


def _features(inputs: np.ndarray, grid: NetworkGrid) -> np.ndarray:
    """From ``(batch, rows, columns, channels)`` to ``(batch, rows, features, columns)``."""
    channels = np.ascontiguousarray(inputs.swapaxes(-1, -2))
    u, v, w, _, has_w = np.split(channels, channels.shape[2], axis=2)
    planar, known = channels[:, :, :2], channels[:, :, 3:4]
    features = [planar, 0.3 * (planar**2 - known), 0.3 * u * v, 0.3 * (w**2 - has_w)]
    for share, length in _SCALES:
        across, along = max(share * len(grid.y), 0.5), max(length * grid.height / grid.dx, 0.5)
        smooth = gaussian_filter1d(planar, across, axis=1, truncate=3)
        smooth = gaussian_filter1d(smooth, along, axis=3, truncate=3)
        features += [
            smooth,
            2 * across * np.gradient(smooth, axis=1),
            2 * along * np.gradient(smooth, axis=3),
        ]
    return np.concatenate(features, axis=2)


def row_basis(rows: np.ndarray, count: int) -> np.ndarray:
    """Gaussians that span ``rows`` from 0 to 1, shaped ``(len(rows), count)``."""
    basis = np.exp(-0.5 * (count * (rows[:, None] - np.linspace(0, 1, count))) ** 2)
    return basis / np.linalg.norm(basis, axis=1, keepdims=True)


def fit(inputs: np.ndarray, targets: np.ndarray, grid: NetworkGrid, length: float) -> np.ndarray:
    """Ridge regression for the coefficients, shaped ``(rows, features)``.

    The strips are drawn, with repetition, from planes whose lengths add up to ``length``.
    """
    known = targets[..., 1] > 0
    features = _features(inputs, grid) * known[:, :, None]
    gram = (features @ features.swapaxes(-1, -2)).sum(axis=0, dtype=float)
    moment = (features @ targets[..., :1]).sum(axis=0, dtype=float)[..., 0]
    basis = row_basis(np.linspace(0, 1, len(grid.y)), _BASIS)
    right = np.einsum("ra,rf->af", basis, moment)
    left = np.einsum("ra,rb,rfg->afbg", basis, basis, gram).reshape(right.size, -1)
    ridge = _RIDGE * max(known.sum(), 1) * grid.height / length
    solution = np.linalg.solve(left + ridge * np.eye(right.size), right.ravel())
    return (basis @ solution.reshape(right.shape)).astype(np.float32)


def appended(inputs: np.ndarray, coefficients: np.ndarray, grid: NetworkGrid) -> np.ndarray:
    """``inputs`` with the estimate as a last channel."""
    estimate = coefficients[:, None] @ _features(inputs, grid)
    return np.concatenate([inputs, estimate.swapaxes(-1, -2)], axis=-1)
