"""Held-out frames, which tell how far a good measurement strays from the mean flow."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.ndimage import uniform_filter1d

from pinnbeds.channel.models.fields import Arrays, VelocityField
from pinnbeds.channel.models.grid import interpolated, resampled, spacing
from pinnbeds.channel.models.profile import Profile
from pinnbeds.physics import norms

_MOST_FRAMES, _MOST_ROWS, _MOST_COLUMNS = 64, 48, 128
_FEWEST_BLOCKS, _FEWEST_FRAMES = 6, 24
_SPEED, _SHAPE, _INTENSITY, _NOISE = 0.04, 0.025, 0.12, 0.035
"""How a good rig differs from the training flow: standard deviations of its speed, of each of two smooth
changes of its profile and of its fluctuations' size, and the most noise, as a share of the bulk velocity."""


@dataclass(frozen=True, eq=False)
class Reference:
    """u' and v' over their rms, shaped ``(frames, 2, len(y), len(x))``."""

    x: np.ndarray
    y: np.ndarray
    fluctuations: np.ndarray

    @classmethod
    def of(cls, frames: Sequence[VelocityField], profile: Profile) -> Self:
        frames = frames[:: -(-len(frames) // _MOST_FRAMES)]
        length = np.median([np.ptp(frame.x) for frame in frames])
        x = np.linspace(0, length, min(round(length / spacing(frames[-1].x)) + 1, _MOST_COLUMNS))
        y = profile.y[1:-1]
        y = y[np.linspace(0, len(y) - 1, min(len(y), _MOST_ROWS)).round().astype(int)]
        found = []
        for frame in frames:
            mean, rms = profile.at(frame.y)
            scaled = (frame.components[:2] - mean[:2]) / np.where(rms[:2] > 0, rms[:2], np.nan)
            found.append(resampled(scaled, (frame.y, frame.x - frame.x[0]), (y, x))[0])
        return cls(x, y, np.array(found, np.float16))

    @property
    def arrays(self) -> Arrays:
        return vars(self)

    def chance(self, y: np.ndarray, weights: np.ndarray, length: float) -> float | None:
        """The rms of a sum over rows of the scaled u', averaged along ``length``. None for few frames."""
        if len(self.fluctuations) < _FEWEST_FRAMES:
            return None
        onto = weights @ interpolated(np.eye(len(self.y)), (self.y, self.y), (y, self.y))
        columns = int(np.clip(length / spacing(self.x), 1, len(self.x)))
        return norms.rms(uniform_filter1d(onto @ self.fluctuations[:, 0].astype(np.float32), columns))

    def drawn(self, profile: Profile, y: np.ndarray, x: np.ndarray, count: int, speed: float) -> np.ndarray:
        """u and v as good rigs would measure them at these points, shaped ``(count, 2, len(y), len(x))``.

        Each is pieced together from random stretches of the frames (a block bootstrap). ``speed`` is the
        stated accuracy of the rig's flow, as a share.
        """
        rng, (frames, _, _, columns) = np.random.default_rng(0), self.fluctuations.shape
        rows = interpolated(self.fluctuations.astype(np.float32), (self.y, self.x), (y, self.x))
        longest = min(columns, frames * columns // _FEWEST_BLOCKS)
        block, column = np.divmod(((x - x[0]) / spacing(self.x)).round().astype(int), longest)
        frame = rng.integers(frames, size=(count, block[-1] + 1))[:, block]
        column = column + rng.integers(columns - column.max(), size=(count, block[-1] + 1))[:, block]
        fluctuations = rows[frame, :, :, column].transpose(0, 2, 3, 1)

        (mean, rms), normal = profile.at(y), rng.standard_normal((4, count, 1, 1, 1))
        waves = np.cos(np.pi * y[:, None] / profile.height * [[[1]], [[2]]])
        shape = 1 + _SHAPE * (normal[0] * waves[0] + normal[1] * waves[1])
        velocity = shape * mean[:2] + np.exp(_INTENSITY * normal[2]) * rms[:2] * fluctuations
        noise = rng.uniform(0, _NOISE * profile.bulk_velocity, (count, 1, 1, 1))
        velocity *= np.exp(max(_SPEED, speed) * normal[3])
        return velocity + noise * rng.standard_normal(velocity.shape, np.float32)
