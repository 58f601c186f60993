"""The U-Net's own grid, and velocity fluctuations moved onto it from any other."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pinnbeds.channel.models.fields import Arrays, VelocityField
from pinnbeds.channel.models.profile import Profile
from pinnbeds.io.channel import Plane

STRIDE = 8
"""Both sides of the network's input are multiples of this."""
CHANNELS = 5
_MOST_ROWS = 64
_QUIET = 0.005
"""The smallest scale of a fluctuation, as a share of the bulk velocity. At the walls the rms vanishes."""


@dataclass(frozen=True, eq=False)
class NetworkGrid:
    """Rows at ``y``, stretched as the training data's are, and columns ``dx`` apart."""

    y: np.ndarray
    dx: float
    height: float

    @classmethod
    def suiting(cls, planes: Sequence[Plane], profile: Profile) -> "NetworkGrid":
        y = profile.y[1:-1]
        rows = min(-(-len(y) // STRIDE) * STRIDE, _MOST_ROWS)
        dx = float(np.median([spacing(plane.x) for plane in planes]))
        # A finer grid would shrink what the network sees below the size of the large eddies.
        dx *= max(1, round(profile.height / 24 / dx))
        return cls(np.interp(np.linspace(0, len(y) - 1, rows), np.arange(len(y)), y), dx, profile.height)

    @classmethod
    def stored(cls, arrays: Arrays) -> "NetworkGrid":
        return cls(arrays["y"], float(arrays["dx"]), float(arrays["height"]))

    @property
    def arrays(self) -> Arrays:
        return {name: np.asarray(value) for name, value in vars(self).items()}

    def columns(self, x: np.ndarray) -> np.ndarray:
        """Columns from ``x[0]`` to at least ``x[-1]``."""
        needed = int(np.ceil(np.ptp(x) / self.dx - 1e-3)) + 1
        return x[0] + self.dx * np.arange(-(-needed // STRIDE) * STRIDE)

    def encode(self, velocity: VelocityField, profile: Profile, x: np.ndarray) -> np.ndarray:
        """The network's input on the columns ``x``: u', v', w', and how well (u, v) and w are known."""
        count = len(velocity.components)
        mean, rms = profile.at(velocity.y)
        scale = np.hypot(rms[:count], _QUIET * profile.bulk_velocity)
        fluctuation = np.where(velocity.known, (velocity.components - mean[:count]) / scale, np.nan)
        values, cover = resampled(fluctuation, (velocity.y, velocity.x), (self.y, x))
        inputs = np.zeros((len(self.y), len(x), CHANNELS), np.float32)
        inputs[..., :count] = np.moveaxis(2 * np.arcsinh(values / 2), 0, -1)
        inputs[..., 3 : count + 2] = np.moveaxis(cover[1:], 0, -1)
        return inputs


def spacing(lines: np.ndarray) -> float:
    return float(np.median(np.diff(lines)))


def resampled(
    fields: np.ndarray, source: Sequence[np.ndarray], target: Sequence[np.ndarray]
) -> tuple[np.ndarray, np.ndarray]:
    """Fields shaped ``(..., ny, nx)`` on other lines ``(y, x)``, and the share of each value that is known.

    Linear interpolation where the source is coarser, a mean where it is finer. A gap takes its
    neighbours' mean, and is zero if it has none.
    """
    rows, columns = (_weights(old, new) for old, new in zip(source, target, strict=True))
    known = np.isfinite(fields)
    total, cover = (rows @ a.astype(np.float32) @ columns.T for a in (np.where(known, fields, 0), known))
    return total / (cover + 1e-5), cover


def _weights(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Shaped ``(len(target), len(source))``. Rows sum to 1 in the source's range, and to 0 far outside."""
    apart = np.abs(_index(target, source)[:, None] - np.arange(len(source)))
    apart_in_target = np.abs(np.arange(len(target))[:, None] - _index(source, target))
    apart = np.minimum(apart, apart_in_target).astype(np.float32)
    weights = np.maximum(1 - apart, 0) + np.float32(0.01) * np.maximum(2 - apart, 0)
    return weights / np.maximum(weights.sum(axis=1, keepdims=True), 1)


def _index(points: np.ndarray, lines: np.ndarray) -> np.ndarray:
    """Fractional positions among ``lines``, continued at the spacing of each end."""
    before = np.minimum(points - lines[0], 0) / (lines[1] - lines[0])
    after = np.maximum(points - lines[-1], 0) / (lines[-1] - lines[-2])
    return np.interp(points, lines, np.arange(len(lines))) + before + after


def interpolated(
    fields: np.ndarray, source: Sequence[np.ndarray], target: Sequence[np.ndarray]
) -> np.ndarray:
    """Complete fields shaped ``(..., ny, nx)`` on other lines, held constant beyond the ends."""
    for axis, old, new in zip((-2, -1), source, target, strict=True):
        position = np.interp(new, old, np.arange(len(old)))
        below = np.minimum(position.astype(int), len(old) - 2)
        share = (position - below).reshape(-1, *[1] * (-1 - axis))
        fields = (1 - share) * fields.take(below, axis) + share * fields.take(below + 1, axis)
    return fields
