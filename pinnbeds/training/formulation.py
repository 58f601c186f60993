"""A physics-informed inversion, stated once for every optimiser."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from pinnbeds.physics.jet import Jet, library
from pinnbeds.training.network import Network, Points

Jets = Mapping[str, Jet]
Transform = Callable[..., Jets]
"""From ``(*coordinates, raw outputs, parameters)`` to the named fields."""
Residuals = Callable[..., Sequence[Jet]]
"""From ``(*coordinates, fields, parameters)`` to what should vanish."""


@dataclass(frozen=True)
class Unknown:
    """Trained as ``theta``: ``start * exp(theta)``, or ``start + scale * theta`` given a scale."""

    name: str
    start: float
    scale: float | None = None
    bounds: tuple[float, float] = (-math.inf, math.inf)
    small: float = 0.0
    """Errors are relative to this if the value is smaller, so that zero can be a precise answer."""

    def value(self, theta: Any) -> Any:
        if self.scale is None:
            return self.start * library(theta).exp(theta)
        return self.start + self.scale * theta

    def theta(self, value: float) -> float:
        if self.scale is None:
            return math.log(value / self.start) if value > 0 else -math.inf
        return (value - self.start) / self.scale

    def slope(self, theta: float) -> float:
        return self.value(theta) if self.scale is None else self.scale


@dataclass(frozen=True)
class Group:
    """Observations that share a scatter, in units of their weighted residuals."""

    name: str
    least_scatter: float = 1e-4
    signal: float = 1.0
    """The range of the observed field; 0 for a prior, which observes none."""


@dataclass(frozen=True, init=False)
class Term:
    """Residuals at some points, each multiplied by its point's weight.

    With a ``group`` they are observations. Without, they are physics, and the weights should make the
    root of their sum of squares about the relative error that they cause in the fields.

    ``Term(name, x, y, residuals)`` lies in the plane. ``Term.at`` takes any coordinates.
    """

    name: str
    points: Points
    residuals: Residuals
    weight: np.ndarray | float
    group: Group | None

    def __init__(
        self,
        name: str,
        x: Any = None,
        y: Any = None,
        residuals: Residuals | None = None,
        weight: np.ndarray | float = 1.0,
        group: Group | None = None,
        points: Points | None = None,
    ) -> None:
        points = points or {"x": x, "y": y}
        vars(self).update(name=name, points=points, residuals=residuals, weight=weight, group=group)

    @classmethod
    def at(
        cls,
        name: str,
        points: Points,
        residuals: Residuals,
        weight: np.ndarray | float = 1.0,
        group: Group | None = None,
    ) -> "Term":
        return cls(name, points=points, residuals=residuals, weight=weight, group=group)

    @property
    def count(self) -> int:
        return len(next(iter(self.points.values())))


@dataclass(frozen=True)
class Formulation:
    network: Network
    transform: Transform
    terms: Sequence[Term]
    unknowns: Sequence[Unknown]
    geometry: Any
    """The ``dde.geometry`` that holds the terms' points."""
    given: Mapping[str, float] = field(default_factory=dict)

    @property
    def axes(self) -> tuple[str, ...]:
        """The first term's coordinates, in the order in which every function is given them."""
        return tuple(self.terms[0].points)

    def points(self, term: Term) -> Points:
        """A term's points, in the order of the ``axes``."""
        return {axis: term.points[axis] for axis in self.axes}
