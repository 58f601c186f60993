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
from matplotlib.ticker import MaxNLocator

from pinnbeds.report.style import DIVERGING, SEQUENTIAL, colour_bar, grid, label, title

_MOST_PANELS = 24
_SLENDER = 2.5
"""Past this aspect ratio, maps lie with their long side across the page, one under the other."""
_THINNEST = 30
"""Past this one a map would be a line, so it is widened and its caption says so."""


@dataclass(frozen=True)
class MapFrame:
    """The ascending grid that maps are drawn on, in metres."""

    x: np.ndarray
    y: np.ndarray
    across: str = "x"
    along: str = "y"
    own_unit: tuple[float, str] | None = None

    @property
    def unit(self) -> tuple[float, str]:
        """The factor from metres to the axes' unit, and its name."""
        if self.own_unit:
            return self.own_unit
        longest = max(np.ptp(self.x), np.ptp(self.y))
        return (1.0, "m") if longest >= 1 else (1e3, "mm") if longest >= 1e-3 else (1e6, "µm")

    def on_page(self, x: Any, y: Any) -> tuple[Any, Any]:
        """What belongs to ``x`` and ``y``, as the horizontal and the vertical."""
        return (y, x) if self._turned else (x, y)

    @property
    def _turned(self) -> bool:
        return bool(np.ptp(self.y) > _SLENDER * np.ptp(self.x))

    def panels(self, count: int, caption: str) -> tuple[Figure, list[Axes]]:
        """A figure of framed panels, each with room for a colour bar."""
        spans = self.on_page(self.x, self.y)
        aspect = float(np.ptp(spans[0]) / np.ptp(spans[1]))
        if aspect > _THINNEST:
            caption += f" The short side is drawn {aspect / _THINNEST:.2g} times too wide."
        if aspect > _SLENDER:
            width = min(9.0, 2 * aspect)
            columns, size, spare = (
                1,
                (width, width / min(aspect, _THINNEST)),
                max(0, 0.7 - width / aspect / 2),
            )
        else:
            height = min(4.0, 5 / aspect) if count == 1 else min(3.2, 2.3 / aspect)
            columns, size, spare = min(count, 3), (height * aspect, height), 0.0
        figure, axes = grid(
            math.ceil(count / columns),
            columns,
            caption=caption,
            size=size,
            left=0.7,
            right=1.05,
            top=0.4 + spare,
        )
        for unused in axes.flat[count:]:
            unused.remove()
        factor, unit = self.unit
        for panel in axes.flat[:count]:
            panel.set(xlim=factor * spans[0][[0, -1]], ylim=factor * spans[1][[0, -1]])
            names = self.on_page(self.across, self.along)
            for axis, name, inches in zip((panel.xaxis, panel.yaxis), names, size, strict=True):
                axis.set_label_text(f"{name} ({unit})")
                axis.set_major_locator(MaxNLocator(int(np.clip(2 * inches, 2, 8)), steps=[1, 2, 5, 10]))
        return figure, list(axes.flat[:count])

    def image(self, axes: Axes, values: np.ndarray, colours: ScalarMappable, smooth: bool = True) -> None:
        """Draw ``values`` over ``(y, x)``: at the grid's nodes if ``smooth``, and else in equal cells."""
        if smooth:
            values = _resampled(_resampled(values, self.y).T, self.x).T
        extent = self.unit[0] * np.concatenate(self.on_page(self.x[[0, -1]], self.y[[0, -1]]))
        pixels = colours.to_rgba(values.T if self._turned else values, bytes=True)
        axes.imshow(pixels, origin="lower", extent=tuple(extent), aspect="auto", interpolation="nearest")

    def dots(self, axes: Axes, x: Any, y: Any, values: Any, colours: ScalarMappable) -> None:
        factor = self.unit[0]
        axes.scatter(
            *self.on_page(factor * x, factor * y),
            s=float(np.clip(4000 / len(x), 8, 60)),
            c=colours.to_rgba(values),
            edgecolors="k",
            linewidths=0.6 if len(x) < 200 else 0,
            clip_on=False,
            zorder=3,
        )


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


def field_figure(field: xr.DataArray) -> Figure:
    """One field: a map over ``(y, x)`` for each entry of its other dimensions, or else curves."""
    name, unit = field.attrs.get("long_name", str(field.name)), field.attrs.get("units")
    if not {"x", "y"} <= set(field.dims):
        figure, axes = grid(caption=name, size=(5, 3.2))
        along = field[field.dims[-1]]
        axes[0, 0].plot(along, field.values.reshape(-1, along.size).T)
        axes[0, 0].set(xlabel=label(str(along.name), along.attrs.get("units")), ylabel=label(name, unit))
        return figure

    field = field.sortby(["y", "x"]).transpose(..., "y", "x")
    plane = MapFrame(field["x"].values, field["y"].values)
    entries = list(np.ndindex(field.shape[:-2]))[:_MOST_PANELS]
    figure, panels = plane.panels(len(entries), name)
    colours = diverging(field) if "residual" in str(field.name) else sequential(field)
    for panel, entry in zip(panels, entries, strict=True):
        plane.image(panel, field.values[entry], colours)
        places = [f"{dim}: {field[dim].values[index]}" for dim, index in zip(field.dims, entry, strict=False)]
        title(panel, ", ".join(places) or name)
        colour_bar(panel, colours, label(str(field.name), unit))
    return figure


def _resampled(values: np.ndarray, nodes: np.ndarray, count: int = 300) -> np.ndarray:
    """Interpolate the rows, which lie at ``nodes``, to the centres of equal cells."""
    centres = nodes[0] + np.ptp(nodes) * (np.arange(count) + 0.5) / count
    place = np.interp(centres, nodes, np.arange(len(nodes)))
    below = place.astype(int)
    share = (place - below)[:, None]
    return (1 - share) * values[below] + share * values[below + 1]
