"""Fields to start from: a disturbed mean flow, or a flow on another grid."""

import numpy as np
from scipy.interpolate import make_interp_spline
from scipy.ndimage import gaussian_filter

from pinnbeds.channel.simulate.flow import ChannelFlow
from pinnbeds.channel.simulate.grid import StaggeredGrid

_EDDY = (0.5, 0.12, 0.12)
"""The size of the disturbances along x, y and z."""


def wall_law(y_plus: np.ndarray | float) -> np.ndarray:
    """Reichardt's mean velocity."""
    return np.log1p(0.41 * y_plus) / 0.41 + 7.8 * (
        1 - np.exp(-y_plus / 11) - y_plus / 11 * np.exp(-y_plus / 3)
    )


def disturbed(grid: StaggeredGrid, reynolds: float, seed: int) -> list[np.ndarray]:
    """``u``, ``v``, ``w`` and ``h``: turbulent mean profiles, and eddies strong enough to trip the flow."""
    nx, ny, nz = grid.cells
    y = grid.centres[1][:, None, None]
    from_wall = np.minimum(y, 2 - y) * reynolds
    mean = wall_law(from_wall)
    random = np.random.default_rng(seed)
    cells = _EDDY[1] * ny / 2, _EDDY[2] * nz / grid.width, _EDDY[0] * nx / grid.length
    eddies = [gaussian_filter(random.standard_normal((ny, nz, nx)), cells, mode="wrap") for _ in range(3)]
    u, v, w = (0.12 * mean * (e - e.mean(axis=(1, 2), keepdims=True)) / e.std() for e in eddies)
    h = 0.5 + 0.5 * np.sign(y - 1) * (1 - mean / wall_law(reynolds))
    return [mean + u, v, w, np.broadcast_to(h, u.shape)]


def regridded(flow: ChannelFlow, target: StaggeredGrid) -> list[np.ndarray]:
    """``u``, ``v``, ``w`` and ``h`` of ``flow``, interpolated linearly to their places on ``target``."""
    grid = flow.grid
    u, v, w, rho, rho_h = map(grid.inside, flow.velocity + flow.scalars)
    fields = []
    for staggered, values in enumerate((u + flow.frame, v, w, rho_h / rho)):
        for direction, axis in enumerate((2, 0, 1)):
            old, new = (
                g.faces[direction][:-1] if direction == staggered else g.centres[direction]
                for g in (grid, target)
            )
            values = np.moveaxis(values, axis, 0)
            if direction == 1:
                hot = np.full_like(values[:1], staggered == 3)
                old, values = np.r_[-1e-12, old, 2], np.concatenate([0 * hot, values, hot])
            else:
                period = grid.faces[direction][-1]
                old, values = (
                    np.r_[old[-1] - period, old, old[0] + period],
                    np.r_[values[-1:], values, values[:1]],
                )
            values = np.moveaxis(make_interp_spline(old, values, k=1)(new), 0, axis)
        fields.append(values)
    return fields
