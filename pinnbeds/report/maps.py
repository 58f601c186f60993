"""Fields over a plane, at their true aspect ratio."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.image import NonUniformImage
from matplotlib.ticker import MaxNLocator

from pinnbeds.report.style import DIVERGING, SEQUENTIAL, colour_bar, grid, label, title

_MOST_PANELS = 24


@dataclass(frozen=True)
class Plane:
    """The grid that maps are drawn on, in metres."""

    x: np.ndarray
    y: np.ndarray
    across: str = "x"

    @property
    def unit(self) -> tuple[float, str]:
        """The factor from metres to the axes' unit, and its name."""
        longest = max(np.ptp(self.x), np.ptp(self.y))
        return (1.0, "m") if longest >= 1 else (1e3, "mm") if longest >= 1e-3 else (1e6, "µm")

    def size(self, width: float, height: float) -> tuple[float, float]:
        """The largest panel of the plane's shape within ``width`` by ``height``."""
        scale = min(width / np.ptp(self.x), height / np.ptp(self.y))
        return scale * float(np.ptp(self.x)), scale * float(np.ptp(self.y))

    def frame(self, axes: Axes, heading: str) -> None:
        factor, unit = self.unit
        axes.set(xlim=factor * self.x[[0, -1]], ylim=factor * self.y[[0, -1]], aspect="equal")
        axes.set(xlabel=f"{self.across} ({unit})", ylabel=f"y ({unit})")
        inches = axes.get_position().size * axes.figure.bbox.size / axes.figure.dpi
        for axis, length in zip((axes.xaxis, axes.yaxis), inches, strict=True):
            axis.set_major_locator(
                MaxNLocator(int(np.clip(2 * length, 1, 4)), min_n_ticks=1, steps=[1, 2, 5, 10])
            )
        title(axes, heading)

    def image(self, axes: Axes, values: np.ndarray, colours: ScalarMappable) -> None:
        x, y = self.unit[0] * self.x, self.unit[0] * self.y
        image = NonUniformImage(
            axes,
            interpolation="bilinear",
            extent=(x[0], x[-1], y[0], y[-1]),
            cmap=colours.cmap,
            norm=colours.norm,
        )
        image.set_data(x, y, values)
        axes.add_image(image)


def sequential(*arrays: Any) -> ScalarMappable:
    values = np.concatenate([np.ravel(array) for array in arrays])
    values = values[np.isfinite(values)]
    low, high = (values.min(), values.max()) if values.size else (0.0, 0.0)
    return ScalarMappable(Normalize(low, high if high > low else low + 1), SEQUENTIAL)


def diverging(values: Any) -> ScalarMappable:
    """Centred on zero. The largest hundredth saturates, so that a corner does not bleach the rest."""
    sizes = np.abs(np.ravel(values))
    sizes = sizes[np.isfinite(sizes)]
    limit = (np.quantile(sizes, 0.99, method="higher") if sizes.size else 0.0) or 1.0
    return ScalarMappable(Normalize(-limit, limit), DIVERGING)


def field_figure(field: xr.DataArray, across: str = "x") -> Figure:
    """One field: a map over ``(y, x)`` for each entry of its other dimensions, or else a curve."""
    name = label(field.attrs.get("long_name", str(field.name)), field.attrs.get("units"))
    if not {"x", "y"} <= set(field.dims):
        figure, axes = grid(caption=name, size=(5, 3.2))
        along = field[field.dims[-1]]
        axes[0, 0].plot(along, field.values.reshape(-1, along.size).T)
        axes[0, 0].set(xlabel=label(str(along.name), along.attrs.get("units")), ylabel=name)
        return figure

    field = field.sortby(["y", "x"]).transpose(..., "y", "x")
    plane = Plane(field["x"].values, field["y"].values, across)
    entries = list(np.ndindex(field.shape[:-2]))[:_MOST_PANELS]
    columns = min(len(entries), 3)
    size = plane.size(6, 4) if len(entries) == 1 else plane.size(2.2, 2.6)
    figure, axes = grid(math.ceil(len(entries) / columns), columns, caption=name, size=size, right=1.1)
    colours = diverging(field) if "residual" in str(field.name) else sequential(field)
    for panel, entry in zip(axes.flat, entries, strict=False):
        part = field[entry]
        plane.image(panel, part.values, colours)
        plane.frame(
            panel,
            ", ".join(f"{dim} {field[dim].values[i]}" for dim, i in zip(field.dims, entry, strict=False)),
        )
        colour_bar(panel, colours, name)
    for panel in axes.flat[len(entries) :]:
        panel.remove()
    return figure
