"""How far the linearisation is believed."""

from collections.abc import Sequence

import numpy as np

from pinnbeds.training.formulation import Unknown
from pinnbeds.training.step import damped_step

_FURTHEST = 14.0
"""A logarithmic unknown stays within a millionfold of its start."""


class TrustRegion:
    """A box about the unknowns, ``reach`` times a stride each way.

    A stride is a factor of e in a logarithmic unknown, over which ``exp(s)`` and ``1 + s`` part by a
    quarter, and three scales in a linear one. The error of a linearisation is quadratic in the step and
    the gain is linear, so a short enough step always succeeds. A failure therefore cuts the box to a third
    of the failed step, and a success doubles it, up to one stride.
    """

    def __init__(self, unknowns: Sequence[Unknown]) -> None:
        logarithmic = np.array([u.scale is None for u in unknowns], bool)
        self.limits = np.array([[u.theta(bound) for bound in u.bounds] for u in unknowns]).reshape(-1, 2)
        self.limits[logarithmic] = np.clip(self.limits[logarithmic], -_FURTHEST, _FURTHEST)
        self.strides, self.reach = np.where(logarithmic, 1.0, 3.0), 1.0

    def step(self, form: np.ndarray, theta: np.ndarray, reach: float | None = None) -> np.ndarray:
        return damped_step(form, self.limits.T - theta, (reach or self.reach) * self.strides)

    def succeeded(self) -> None:
        self.reach = min(2 * self.reach, 1.0)

    def failed(self, step: np.ndarray) -> None:
        self.reach = float(np.abs(step / self.strides).max()) / 3
