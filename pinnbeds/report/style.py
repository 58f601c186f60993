"""Figures that are cheap to draw: placed by arithmetic, without pyplot or a layout pass."""

import io
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, ScalarFormatter
from PIL import Image

from pinnbeds.report.typeset import typeset

COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
"""Okabe and Ito's palette, which colour-blind readers can tell apart."""
MARKERS = "osD^vP*"
SEQUENTIAL, DIVERGING = "viridis", "RdBu_r"
_DPI = 100


class Plot(Figure):
    """A figure that shows itself in Jupyter although pyplot does not know it."""

    def _repr_png_(self) -> bytes:
        return png(self)


def grid(
    rows: int = 1,
    columns: int = 1,
    *,
    caption: str = "",
    size: tuple[float, float] = (3.6, 2.6),
    left: float = 0.9,
    right: float = 0.2,
    top: float = 0.4,
    bottom: float = 0.55,
) -> tuple[Figure, Any]:
    """A figure and its ``(rows, columns)`` array of axes. Sizes and margins are each panel's, in inches."""
    width, height = left + size[0] + right, bottom + size[1] + top
    figure = Plot(figsize=(columns * width, rows * height), dpi=_DPI)
    figure.set_label(caption)
    axes: Any = np.empty((rows, columns), dtype=object)
    for row, column in np.ndindex(rows, columns):
        corner = (column + left / width) / columns, (rows - 1 - row + bottom / height) / rows
        axes[row, column] = figure.add_axes((*corner, size[0] / width / columns, size[1] / height / rows))
        for axis in axes[row, column].xaxis, axes[row, column].yaxis:
            axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 2.5, 5, 10]))
            axis.set_major_formatter(ScalarFormatter(useOffset=False))
    return figure, axes


def title(axes: Axes, text: str) -> None:
    # A stated height spares matplotlib from measuring everything else on the axes.
    axes.set_title(text, y=1.0, fontsize=11, parse_math=False)


def colour_bar(axes: Axes, image: ScalarMappable, text: str) -> None:
    """A bar in the margin to the right of ``axes``, which needs 1 inch."""
    figure, box = axes.figure, axes.get_position()
    inch = figure.dpi / figure.bbox.width
    height = max(box.height, figure.dpi / figure.bbox.height)  # an inch at least
    bar = figure.add_axes((box.x1 + 0.1 * inch, box.y0 + (box.height - height) / 2, 0.13 * inch, height))
    figure.colorbar(image, cax=bar, label=text, ticks=MaxNLocator(4, steps=[1, 2, 5, 10]))
    bar.ticklabel_format(axis="y", useOffset=False, scilimits=(-3, 5))


def label(name: str, unit: str | None) -> str:
    """``name (unit)`` with raised exponents, which mathtext would take 50 ms to parse."""
    name = name.replace("_", " ")
    return name if unit in (None, "", "1", "-") else f"{name} ({typeset(str(unit))})"


def vector(figure: Figure, suffix: str) -> bytes:
    """As PDF or SVG."""
    figure.savefig(file := io.BytesIO(), format=suffix)
    return file.getvalue()


def png(figure: Figure) -> bytes:
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    file = io.BytesIO()
    Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB").save(file, "png", compress_level=2)
    return file.getvalue()
