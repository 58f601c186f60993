"""Statistics of one frame, and how far chance alone can move them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pinnbeds.channel.models.fields import VelocityField, row_means
from pinnbeds.channel.models.profile import Profile

_EDDY = (0.2, 2.0)
"""The patch within which u' keeps its sign, across and along, in channel heights."""


@dataclass(frozen=True, eq=False)
class Window:
    """A frame's rows that hold a vector, their shares of its area, and the eddies that it has room for."""

    y: np.ndarray
    u: np.ndarray
    v: np.ndarray
    share: np.ndarray
    eddies: float
    length: float

    @classmethod
    def of(cls, velocity: VelocityField, height: float) -> "Window":
        filled, thickness = velocity.known.mean(axis=1), np.gradient(velocity.y)
        area, seen = thickness * filled, filled > 0
        across = thickness[seen].sum()
        along = np.ptp(velocity.x) * area.sum() / across
        eddies = max(across / height / _EDDY[0], 1) * max(along / height / _EDDY[1], 1)
        u, v = np.where(velocity.known, velocity.components[:2], np.nan)[:, seen]
        return cls(velocity.y[seen], u, v, area[seen] / area.sum(), eddies, along)

    def mean(self, field: np.ndarray) -> float:
        """By area, of a value for each vector or for each row."""
        return float(self.share @ np.nan_to_num(row_means(field)))

    @cached_property
    def noise(self) -> float:
        """An upper bound, from second differences where turbulence is smoothest: u along x, and v along y."""
        kinks = (np.abs(np.diff(self.u, 2, axis=1)), np.abs(np.diff(self.v, 2, axis=0)))
        medians = [np.nanmedian(kink) for kink in kinks if np.isfinite(kink).any()]
        return float(min(medians, default=0.0) / (0.6745 * 6**0.5))

    def speed(self, profile: Profile, y: np.ndarray | None = None) -> tuple[float, float]:
        """The logarithm of mean u over the training flow's (at ``y``), and its scatter by chance."""
        mean, rms = profile.at(self.y if y is None else y)
        expected = max(self.mean(mean[0]), 1e-3 * profile.bulk_velocity)
        excess = np.log(max(self.mean(self.u) / expected, 1e-3))
        return float(excess), self.mean(rms[0]) / expected / self.eddies**0.5


def at_training_speed(velocity: VelocityField, profile: Profile) -> VelocityField:
    """Scale away what chance cannot explain, or a slightly faster flow would read as one large eddy."""
    if not velocity.known.any():
        return velocity
    excess, chance = Window.of(velocity, profile.height).speed(profile)
    beyond = excess - np.clip(excess, -1.5 * chance, 1.5 * chance)
    return VelocityField(velocity.x, velocity.y, velocity.components / np.exp(beyond))
