"""What every model takes and gives."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pinnbeds.io.channel import Plane
from pinnbeds.io.channel.conditions import FluidInChannel
from pinnbeds.physics import realgas
from pinnbeds.physics.velocity import row_mean

if TYPE_CHECKING:
    import xarray as xr

Arrays = dict[str, np.ndarray]


@dataclass(frozen=True, eq=False)
class VelocityField:
    """Components shaped ``(2 or 3, len(y), len(x))`` on ascending coordinates. Missing vectors are NaN."""

    x: np.ndarray
    y: np.ndarray
    components: np.ndarray

    @classmethod
    def of(cls, plane: Plane) -> "VelocityField":
        return cls(plane.x, plane.y, np.array([c for c in (plane.u, plane.v, plane.w) if c is not None]))

    @classmethod
    def shown(cls, fields: "xr.Dataset") -> "VelocityField":
        """Of the plane that a result shows."""
        components = np.array([fields[name].values for name in "uvw" if name in fields])
        return cls(fields["x"].values, fields["y"].values, components)

    @property
    def known(self) -> np.ndarray:
        return np.isfinite(self.components[:2]).all(axis=0)

    def sampled(self, plane: Plane, fields: np.ndarray) -> np.ndarray:
        """Fields on ``plane``'s grid, at those of its points that this velocity has."""
        return fields[..., np.searchsorted(plane.y, self.y)[:, None], np.searchsorted(plane.x, self.x)]


@dataclass(frozen=True, eq=False)
class Reconstruction:
    """Fields on a velocity's grid. ``low`` and ``high`` bound the 90 % interval of ``T``."""

    T: np.ndarray
    rho: np.ndarray
    std: np.ndarray | None = None
    low: np.ndarray | None = None
    high: np.ndarray | None = None
    drifted: np.ndarray | float = 0.0
    """The part of ``T`` that comes from a drift which the mean velocity suggests. A reading replaces it."""


Estimator = Callable[[VelocityField], Reconstruction]


@dataclass(frozen=True)
class Learnt:
    """A model as plain arrays, with the record of its training."""

    arrays: Arrays
    history: pd.DataFrame = field(default_factory=pd.DataFrame)
    validation: dict[str, float] = field(default_factory=dict)
    reasons: Sequence[str] = ()
    """Why it cannot be trusted."""


def density(flow: FluidInChannel, T: np.ndarray) -> np.ndarray:
    """At the channel's pressure."""
    return realgas.density(flow.fluid.substance, T, flow.fluid.pressure)


def row_means(field: np.ndarray) -> np.ndarray:
    """Along the last axis, leaving out NaN. An empty row gives NaN, and no warning."""
    return row_mean(field)[..., 0]
