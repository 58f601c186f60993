"""Simulated planes made to look like measurements."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import uniform_filter

from pinnbeds.channel.models.fields import VelocityField


@dataclass(frozen=True)
class Flaws:
    """``noise`` is each component's standard deviation, as a share of the bulk velocity."""

    planar: bool = False
    noise: float = 0.0
    missing: float = 0.0
    coarsening: tuple[int, int] = (1, 1)
    """Every so many rows and columns are kept."""
    blurred: bool = False
    """Whether each vector is its neighbourhood's mean, as in an interrogation window."""

    @classmethod
    def drawn(cls, rng: np.random.Generator) -> "Flaws":
        return cls(
            planar=rng.random() < 0.6,
            noise=rng.uniform(0, 0.035) * (rng.random() < 0.85),
            missing=rng.uniform(0, 0.4) ** 2,
            coarsening=(rng.choice([1, 2, 2, 3]), rng.choice([1, 2, 2, 3])),
            blurred=rng.random() < 0.25,
        )

    def applied(
        self, velocity: VelocityField, bulk_velocity: float, rng: np.random.Generator
    ) -> VelocityField:
        components = velocity.components[: 2 if self.planar else 3]
        if self.blurred:
            components = uniform_filter(components, (1, 3, 3), mode="nearest")
        rows, columns = (slice(rng.integers(step), None, step) for step in self.coarsening)
        components = components[:, rows, columns]
        components = components + self.noise * bulk_velocity * rng.standard_normal(components.shape)
        components[:, rng.random(components.shape[1:]) < self.missing] = np.nan
        return VelocityField(velocity.x[columns], velocity.y[rows], components)


PLANAR_PIV = Flaws(planar=True, noise=0.02, missing=0.05, coarsening=(2, 2))
"""The measurement that every run is also tested on."""


def windowed(velocity: VelocityField, rng: np.random.Generator) -> VelocityField:
    """Keep only a random rectangle, or mask one."""
    inside = np.zeros(velocity.known.shape, bool)
    lengths = rng.integers(np.array(inside.shape) // 4, inside.shape, endpoint=True)
    row, column = rng.integers(0, inside.shape - lengths, endpoint=True)
    inside[row : row + lengths[0], column : column + lengths[1]] = True
    kept = inside if rng.random() < 0.7 else ~inside
    return VelocityField(velocity.x, velocity.y, np.where(kept, velocity.components, np.nan))
