"""What the U-Net trains on: strips of the planes, some clean and some as a camera would see them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from pinnbeds.channel.models import linear
from pinnbeds.channel.models.degrade import Flaws, windowed
from pinnbeds.channel.models.fields import VelocityField
from pinnbeds.channel.models.grid import NetworkGrid, resampled
from pinnbeds.channel.models.profile import Profile
from pinnbeds.io.channel import Plane
from pinnbeds.training.backend import dde, tf

_STRIP = 64
"""Columns."""
_FLAWED, _PLANAR, _WINDOWED = 0.5, 0.25, 0.15
"""The shares of strips with a measurement's flaws, of the others without w, and of all with a mask."""
_STRETCH = 0.2


class Strips(dde.data.Data):
    """Targets hold the scaled fluctuation of T and each point's weight, which is 0 where T is unknown."""

    def __init__(self, grid: NetworkGrid, planes: Sequence[Plane], rng: np.random.Generator) -> None:
        self.grid, self.rng = grid, rng
        self.width = min(_STRIP, max(len(grid.columns(plane.x)) for plane in planes))

    def draw_from(self, planes: Sequence[Plane], profile: Profile) -> None:
        """Turn to these planes, and fit the linear estimate to them."""
        self.planes, self.profile = planes, profile
        variance = profile.at(self.grid.y)[1][3] ** 2
        # Rows count by their variance in kelvin, as they do in the error that users see.
        self.row_weight = 0.9 * variance / variance.mean() + 0.1
        length = sum(np.ptp(plane.x) * np.isfinite(plane.T).mean() for plane in planes)
        drawn = self._drawn(min(16 + 8 * len(planes), 256))
        self.coefficients = linear.fit(*drawn, self.grid, length)
        self._fixed = self.train_next_batch(1)

    def train_next_batch(self, batch_size: int | None = None) -> tuple[np.ndarray, np.ndarray]:
        inputs, targets = self._drawn(batch_size or 1)
        return linear.appended(inputs, self.coefficients, self.grid), targets

    def test(self) -> tuple[np.ndarray, np.ndarray]:
        return self._fixed

    def losses(
        self, targets: Any, outputs: Any, loss_fn: Any, inputs: Any, model: Any, aux: Any = None
    ) -> list[Any]:
        """Least squares for the fluctuation, and the Laplace likelihood of what remains for its error."""
        square, weight, log_std = (outputs[..., 0] - targets[..., 0]) ** 2, targets[..., 1], outputs[..., 1]
        surprise = log_std + tf.sqrt(1e-12 + 2 * tf.stop_gradient(square)) * tf.exp(-log_std)
        return [tf.reduce_mean(weight * square), 0.05 * tf.reduce_mean(tf.sign(weight) * surprise)]

    def _drawn(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        chosen = self.rng.integers(len(self.planes), size=count)
        inputs, targets = zip(*(self._strip(self.planes[i]) for i in chosen), strict=True)
        return np.array(inputs), np.array(targets)

    def _strip(self, plane: Plane) -> tuple[np.ndarray, np.ndarray]:
        rng, dx = self.rng, self.grid.dx
        clean, T = VelocityField.of(plane), plane.T
        if plane.periodic:
            shift = rng.integers(len(plane.x))
            clean, T = replace(clean, components=np.roll(clean.components, shift, -1)), np.roll(T, shift, -1)
        # A slight stretch along x keeps the network from recognising a plane.
        lines = plane.x * np.exp(rng.uniform(-_STRETCH, _STRETCH))
        spare = round(np.ptp(lines) / dx) + 1 - self.width
        x = lines[0] + dx * (
            rng.integers(min(spare, 0), max(spare, 0), endpoint=True) + np.arange(self.width)
        )
        near = slice(max(np.searchsorted(lines, x[0]) - 1, 0), np.searchsorted(lines, x[-1]) + 1)
        velocity = VelocityField(lines[near], plane.y, clean.components[..., near])
        if rng.random() < 0.5:  # the mirror image in z is as likely a flow
            velocity.components[2:] *= -1
        if rng.random() < _FLAWED:
            velocity = Flaws.drawn(rng).applied(velocity, self.profile.bulk_velocity, rng)
        elif rng.random() < _PLANAR:
            velocity = replace(velocity, components=velocity.components[:2])
        if rng.random() < _WINDOWED:
            velocity = windowed(velocity, rng)
        mean, rms = self.profile.at(plane.y)
        fluctuation = (T[:, near] - mean[3]) / np.where(rms[3] > 0, rms[3], np.nan)
        target, cover = resampled(fluctuation, (plane.y, lines[near]), (self.grid.y, x))
        targets = np.dstack([target, (cover > 0.5) * self.row_weight]).astype(np.float32)
        return self.grid.encode(velocity, self.profile, x), targets
