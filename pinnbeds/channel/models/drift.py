"""Slow drift of the mean flow, as in a simulation that has not reached thermal equilibrium.

Training planes are shifted to the mean profiles of their last instant. A later frame is placed further
along the same trend only as far as its own mean velocity shows. Age is in lengths of the training stretch.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from pinnbeds.channel.models.fields import Arrays, VelocityField, row_means
from pinnbeds.io.channel import Plane

_FEWEST_FOR_TREND, _FEWEST_FOR_AGE = 6, 24
_NODES, _BANDS = 129, 12
_WANDER = 0.25
"""A steady flow's mean temperature wanders too, but by less than this share of the rms of T'."""
_PRIOR_AGE = 0.25
"""The standard deviation of a frame's age before it is seen."""
_VELOCITY_ERROR = 0.01
"""Relative errors that a measured profile has, both in each band and common to all."""


@dataclass(frozen=True, eq=False)
class Drift:
    """``slope`` holds the change of mean u and T for one unit of age, shaped ``(2, len(y))``.

    ``u`` and ``covariance`` are the last mean and the scatter of u in bands, for planes ``length`` long.
    """

    y: np.ndarray
    slope: np.ndarray
    u: np.ndarray
    covariance: np.ndarray
    length: np.ndarray

    @property
    def arrays(self) -> Arrays:
        return vars(self)

    def change(self, velocity: VelocityField) -> np.ndarray:
        """How far mean u and T have moved since the training, shaped ``(2, len(velocity.y), 1)``."""
        slope = np.array([np.interp(velocity.y, self.y, row) for row in self.slope])
        excess = row_means(velocity.components[0]) - (last := np.interp(velocity.y, self.y, self.u))
        bands = _bands(velocity.y, self.y) * np.isfinite(excess)
        seen = bands.any(axis=1)
        if not (self.covariance.size and seen.any()):
            return np.zeros((2, len(velocity.y), 1))
        bands = bands[seen] / bands[seen].sum(axis=1, keepdims=True)
        length = np.ptp(velocity.x) * velocity.known[np.isfinite(excess)].mean()
        error, trend = _VELOCITY_ERROR * bands @ last, bands @ slope[0]
        noise = self.covariance[np.ix_(seen, seen)] * max(1, self.length / length)
        weights = np.linalg.solve(noise + np.outer(error, error) + np.diag(error**2 + 1e-12), trend)
        age = weights @ bands @ np.nan_to_num(excess) / (weights @ trend + _PRIOR_AGE**-2)
        return np.clip(age, 0, 1) * slope[..., None]


def detrended(planes: Sequence[Plane], height: float) -> tuple[Sequence[Plane], Drift]:
    y = height * (1 - np.cos(np.linspace(0, np.pi, _NODES))) / 2
    length = np.median([np.ptp(plane.x) for plane in planes])
    times = np.array([plane.time for plane in planes], dtype=float)
    if not np.isfinite(times).all():
        times = np.arange(len(planes), dtype=float)
    steady = planes, Drift(y, np.zeros((2, _NODES)), np.zeros(_NODES), np.zeros((0, 0)), length)
    if len(np.unique(times)) < _FEWEST_FOR_TREND:
        return steady

    means = np.array([[_on_nodes(plane.y, field, y) for field in (plane.u, plane.T)] for plane in planes])
    # Where a plane has no rows it takes the others' mean, which adds no trend.
    means = np.where(np.isfinite(means), means, np.nan_to_num(row_means(np.moveaxis(means, 0, -1))))
    trend = np.stack([_trend(times, means[:, field]) for field in range(2)], axis=1)
    trend[..., [0, -1]] = 0
    shifts = trend[-1] - trend
    scatter = np.mean([np.nanstd(p.T - row_means(p.T)[:, None]) for p in planes[:: -(-len(planes) // 16)]])
    if abs(np.trapezoid(shifts[0, 1], y)) / height < _WANDER * scatter:
        return steady
    shifted = [
        replace(p, u=p.u + np.interp(p.y, y, du)[:, None], T=p.T + np.interp(p.y, y, dT)[:, None])
        for p, (du, dT) in zip(planes, shifts, strict=True)
    ]
    u, bands = means[:, 0] + shifts[:, 0], _bands(y, y)
    covariance = np.cov(bands @ u.T / bands.sum(axis=1, keepdims=True))
    enough = len(planes) >= _FEWEST_FOR_AGE
    return shifted, Drift(y, shifts[0], u.mean(axis=0), covariance if enough else np.zeros((0, 0)), length)


def _on_nodes(y: np.ndarray, field: np.ndarray, nodes: np.ndarray) -> np.ndarray:
    return np.interp(nodes, y, row_means(field), left=np.nan, right=np.nan)


def _trend(times: np.ndarray, profiles: np.ndarray) -> np.ndarray:
    """A parabola in time about the mean. Each term is shrunk by the share that scatter alone would give."""
    basis = np.linalg.qr(np.vander((times - times[0]) / np.ptp(times), 3, increasing=True))[0]
    terms = basis.T @ profiles
    scatter = np.sum((profiles - basis @ terms) ** 2) / (len(times) - 3)
    caution = max(2, 36 / len(times))  # few planes give a poor measure of their own scatter
    kept = np.maximum(1 - caution * scatter / (np.sum(terms**2, axis=1) + 1e-30), 0)
    return (basis * kept)[:, 1:] @ terms[1:]


def _bands(y: np.ndarray, nodes: np.ndarray) -> np.ndarray:
    """Which of ``y`` lie in each band, shaped ``(bands, len(y))``."""
    edges = np.interp(np.linspace(0, len(nodes) - 1, _BANDS + 1), np.arange(len(nodes)), nodes)
    return (np.digitize(y, edges[1:-1]) == np.arange(_BANDS)[:, None]).astype(float)
