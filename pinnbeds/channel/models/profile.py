"""The training flow's mean and rms profiles, and the baseline that knows nothing else."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.interpolate import PchipInterpolator

from pinnbeds.channel.case import ModelSettings
from pinnbeds.channel.models.fields import Arrays, Estimator, Learnt, Reconstruction, VelocityField, density
from pinnbeds.io.channel import Plane
from pinnbeds.io.channel.conditions import ChannelSection
from pinnbeds.problems.base import Progress


@dataclass(frozen=True, eq=False)
class Profile:
    """``mean`` and ``rms`` hold u, v, w and T, shaped ``(4, len(y))``. ``y`` starts and ends on the walls."""

    y: np.ndarray
    mean: np.ndarray
    rms: np.ndarray
    stress: np.ndarray
    """The mean of u'v'."""

    @classmethod
    def of(cls, planes: Sequence[Plane], channel: ChannelSection) -> "Profile":
        y = _rows(planes, channel.height)
        count, total, squares = np.sum([_row_sums(plane, y) for plane in planes], axis=0)
        seen = count[3] > 0
        y, count = y[seen], np.maximum(count[:, seen], 1e-9)
        mean = total[:, seen] / count
        rms = np.sqrt(np.maximum(squares[:, seen] / count - mean**2, 0))
        stress = np.pad(mean[4] - mean[0] * mean[1], 1)
        # No net flow crosses the channel or runs sideways, whatever a few planes suggest.
        rms[1:3], mean[1:3] = np.hypot(rms[1:3], mean[1:3]), 0
        mean, rms = (np.pad(rows[:4], ((0, 0), (1, 1))) for rows in (mean, rms))
        mean[3, [0, -1]] = channel.cold_wall, channel.hot_wall
        return cls(np.r_[0, y, channel.height], mean, rms, stress)

    @property
    def arrays(self) -> Arrays:
        return {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}

    @property
    def height(self) -> float:
        return float(self.y[-1])

    @property
    def reach(self) -> tuple[float, float]:
        """The heights that the data covers. It covers a wall if it comes within a tenth of the height."""
        margin, slack = 0.1 * self.height, 0.01 * self.height
        first, last = self.y[1] - slack, self.y[-2] + slack
        return (first if first > margin else -np.inf), (last if last < self.height - margin else np.inf)

    @cached_property
    def bulk_velocity(self) -> float:
        return float(np.trapezoid(self.mean[0], self.y) / self.height)

    @cached_property
    def _curves(self) -> PchipInterpolator:
        return PchipInterpolator(self.y, np.vstack([self.mean, self.rms]), axis=1)

    def at(self, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The mean and the rms, each shaped ``(4, len(y), 1)``."""
        values = self._curves(np.clip(y, 0, self.height))
        values[:, y >= self.height] = np.r_[self.mean[:, -1], self.rms[:, -1]][:, None]  # without rounding
        return values[:4, :, None], values[4:, :, None]


def _rows(planes: Sequence[Plane], height: float) -> np.ndarray:
    """The finest plane's rows, continued by those of planes that reach nearer to a wall."""
    y = max((plane.y for plane in planes), key=len)
    lowest, highest = min(planes, key=lambda p: p.y[0]).y, max(planes, key=lambda p: p.y[-1]).y
    y = np.r_[lowest[lowest < y[0]], y, highest[highest > y[-1]]]
    return y[(y > 1e-6 * height) & (y < (1 - 1e-6) * height)]


def _row_sums(plane: Plane, y: np.ndarray) -> np.ndarray:
    """The count, sum and sum of squares of u, v, w, T and uv, shaped ``(3, 5, len(y))``."""
    w = np.zeros_like(plane.u) if plane.w is None else plane.w
    fields = np.array([plane.u, plane.v, w, plane.T, plane.u * plane.v])
    known = np.isfinite(fields) & np.isfinite(plane.u + plane.v + plane.T)
    fields = np.where(known, fields, 0.0)
    sums = np.array([known.sum(-1), fields.sum(-1), (fields**2).sum(-1)])
    return np.apply_along_axis(lambda rows: np.interp(y, plane.y, rows, left=0, right=0), -1, sums)


def train(settings: ModelSettings, planes: Sequence[Plane], seed: int, progress: Progress) -> Learnt:
    return Learnt({})


def load(settings: ModelSettings, profile: Profile, arrays: Arrays) -> Estimator:
    def estimate(velocity: VelocityField) -> Reconstruction:
        T = np.broadcast_to(profile.at(velocity.y)[0][3], velocity.known.shape)
        return Reconstruction(T, density(settings, T))

    return estimate
