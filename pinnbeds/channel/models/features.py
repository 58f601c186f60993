"""The paper's five features and two targets, each scaled to run from 0 to 1 (its section 4)."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from pinnbeds.channel.models.fields import Arrays, Reconstruction, VelocityField
from pinnbeds.errors import InputError
from pinnbeds.io.channel import Plane
from pinnbeds.physics.velocity import kinetic_energy


@dataclass(frozen=True, eq=False)
class Scaling:
    """``low`` and ``span`` hold y/height, u, v, [w], the kinetic energy, and then the targets rho and T."""

    low: np.ndarray
    span: np.ndarray

    @property
    def arrays(self) -> Arrays:
        return {"low": self.low, "span": self.span}

    @property
    def features(self) -> int:
        return len(self.low) - 2

    def scaled(self, state: np.ndarray) -> np.ndarray:
        """Of ``(rho, T)`` in the last axis."""
        return (state - self.low[-2:]) / self.span[-2:]

    def physical(self, outputs: Any) -> Any:
        return outputs * self.span[-2:] + self.low[-2:]

    def inputs(self, velocity: VelocityField, height: float) -> np.ndarray:
        """The scaled features, shaped ``(len(y), len(x), features)``."""
        components = self.features - 2
        if len(velocity.components) < components:
            raise InputError(
                'this model needs w: train the default one (kind = "unet"), or on planes without w'
            )
        features = _features(VelocityField(velocity.x, velocity.y, velocity.components[:components]), height)
        return ((features - self.low[:-2]) / self.span[:-2]).astype(np.float32)

    def estimate(
        self, velocity: VelocityField, height: float, regress: Callable[[np.ndarray], np.ndarray]
    ) -> Reconstruction:
        """Apply a map from scaled features to scaled targets, wherever there is a vector."""
        inputs = self.inputs(velocity, height)
        known = np.isfinite(inputs).all(axis=-1)
        state = np.full((*known.shape, 2), np.nan)
        state[known] = self.physical(regress(inputs[known]).astype(float))
        return Reconstruction(T=state[..., 1], rho=state[..., 0])


def training_points(planes: Sequence[Plane], height: float) -> tuple[Scaling, np.ndarray, np.ndarray]:
    """The scaling that these planes set, and their scaled features and targets, a row a point."""
    columns = (np.dstack([_features(VelocityField.of(p), height), np.asarray(p.rho), p.T]) for p in planes)
    points = np.vstack([table[np.isfinite(table).all(axis=-1)] for table in columns])
    low, span = points.min(axis=0), np.ptp(points, axis=0)
    low[0], span[0] = 0, 1  # the walls stay at 0 and 1
    span[span == 0] = 1
    points = ((points - low) / span).astype(np.float32)
    return Scaling(low, span), points[:, :-2], points[:, -2:]


def _features(velocity: VelocityField, height: float) -> np.ndarray:
    y = np.broadcast_to(np.clip(velocity.y / height, 0, 1)[:, None], velocity.known.shape)
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # a row may be wholly masked
        return np.dstack([y, *velocity.components, kinetic_energy(*velocity.components)])
