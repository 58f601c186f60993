"""One x-y plane of a channel at one instant."""

from dataclasses import dataclass

import numpy as np

from pinnbeds.errors import InputError
from pinnbeds.io.channel.conditions import ChannelSection


@dataclass(frozen=True, eq=False)
class Plane:
    """SI fields shaped ``(len(y), len(x))`` on ascending coordinates, with ``y`` from the cold wall.

    Points that a table lacks or masks are NaN.
    """

    source: str
    x: np.ndarray
    y: np.ndarray
    u: np.ndarray
    v: np.ndarray
    T: np.ndarray
    w: np.ndarray | None = None
    rho: np.ndarray | None = None
    time: float | None = None
    z: float | None = None
    central: bool = True
    """Whether this is its snapshot's plane nearest to mid-span."""
    periodic: bool = False
    """Whether ``x`` spans exactly one period of the flow."""
    spanwise_gradient: np.ndarray | None = None
    """``d(u, v, w)/dz``, shaped ``(3, len(y), len(x))``, if asked for and the file can give it."""

    def require_inside(self, channel: ChannelSection) -> None:
        """Refuse a plane that cannot lie between these walls."""
        slack = 1e-3 * channel.height
        if self.y[0] < -slack or self.y[-1] > channel.height + slack:
            raise InputError(
                f"{self.source}: y runs from {self.y[0]:.4g} to {self.y[-1]:.4g} m, outside the channel's "
                f"{channel.height:.4g} m: measure y from the cold wall; check its unit and channel.height"
            )
        slack = 0.25 * (channel.hot_wall - channel.cold_wall)
        low, high = np.nanmin(self.T), np.nanmax(self.T)
        if low < channel.cold_wall - slack or high > channel.hot_wall + slack:
            raise InputError(
                f"{self.source}: T runs from {low:.4g} to {high:.4g} K, but the walls are at "
                f"{channel.cold_wall:.4g} and {channel.hot_wall:.4g} K: check its unit and the walls"
            )
