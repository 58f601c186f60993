"""Maps of a bed: data beside model, and the residuals."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure

from pinnbeds.bed.dataset import LINES
from pinnbeds.io.result import Result
from pinnbeds.report.maps import MapFrame, diverging, sequential
from pinnbeds.report.style import colour_bar, label, title

KINDS = {"T": ("temperature", "K"), "p": ("pressure", "Pa"), "u": ("u", "m/s"), "v": ("v", "m/s")}
_MOST_DOTS = 2000
_POINTS_A_CELL = 5


@dataclass(frozen=True)
class Condition:
    """One operating condition's share of a result."""

    fields: xr.Dataset
    observations: pd.DataFrame
    suffix: str = ""
    """Names the condition in a caption, if there are several."""

    @property
    def plane(self) -> MapFrame:
        across = "x" if self.fields.attrs.get("shape", "slab") == "slab" else "r"
        return MapFrame(self.fields["x"].values, self.fields["y"].values, across)

    def solved(self, kind: str) -> bool:
        return f"{kind}_solver" in self.fields and bool(self.fields[f"{kind}_solver"].notnull().any())

    def field(self, kind: str) -> xr.DataArray:
        """The finite-element solution, or the network's if there is none."""
        return self.fields[f"{kind}_solver" if self.solved(kind) else kind]

    def observed(self, kind: str) -> pd.DataFrame:
        """The observations of one kind inside the bed."""
        rows, y = self.observations, self.fields["y"].values
        slack = 0.01 * np.ptp(y)
        return rows[(rows["kind"] == kind) & rows["y"].between(y[0] - slack, y[-1] + slack)]


def shown_condition(result: Result) -> Condition:
    """Of several conditions, the one whose temperatures fit worst."""
    rows = result.tables.get("observations", pd.DataFrame())
    rows = rows.reindex(columns=["condition", "kind", "x", "y", "data", "model", "solver"])
    if "condition" not in result.fields.dims:
        return Condition(result.fields, rows)
    names = [str(name) for name in result.fields["condition"].values]
    labels = rows["condition"].astype(str)
    errors = ((rows["data"] - modelled(rows)) ** 2).where(rows["kind"] == "T").groupby(labels).mean()
    index = int(errors.reindex(names).fillna(0).to_numpy().argmax())
    suffix = f" in condition {names[index]}, the worst fit of {len(names)}"
    fields = result.fields.isel(condition=index)
    fields = fields.swap_dims({lines: axis for axis, lines in LINES.items() if lines in fields.dims})
    # In format 1, beds of different sizes share one grid, on which each leaves the others' lines empty.
    fields = fields.dropna("x", how="all").dropna("y", how="all")
    return Condition(fields, rows[labels == names[index]], suffix)


def modelled(rows: pd.DataFrame) -> np.ndarray:
    return rows["solver"].fillna(rows["model"]).to_numpy(dtype=float)


def comparison(shown: Condition, kind: str) -> Figure:
    """The paper's Figure 5: the data, the model with the fitted parameters, and their difference."""
    name, unit = KINDS[kind]
    rows, field, plane = shown.observed(kind), shown.field(kind).values, shown.plane
    source = "the finite-element solution with the fitted parameters" if shown.solved(kind) else "the network"
    caption = f"The {name}{shown.suffix}. The model is {source}."
    if len(rows) > _MOST_DOTS:
        caption += " Data are averaged over small cells, and white cells hold none."
    figure, panels = plane.panels(3 if len(rows) else 1, caption)
    colours = sequential(field, rows["data"])
    model = panels[len(panels) // 2]
    plane.image(model, field, colours)
    title(model, "model")
    colour_bar(model, colours, label(kind, unit))
    if len(rows):
        _draw_points(panels[0], plane, rows, rows["data"].to_numpy(), colours)
        title(panels[0], "data")
        colour_bar(panels[0], colours, label(kind, unit))
        differences = _draw_points(panels[2], plane, rows, rows["data"].to_numpy() - modelled(rows))
        title(panels[2], "data - model")
        colour_bar(panels[2], differences, unit)
    return figure


def residuals(shown: Condition) -> Figure:
    """How well the network solves the equations."""
    fields = shown.fields
    maps = {
        "energy residual": (fields["energy_residual"], label("", fields["energy_residual"].attrs["units"]))
    }
    for kind in filter(shown.solved, "Tp"):
        maps[f"{kind}: network - solver"] = fields[kind] - fields[f"{kind}_solver"], KINDS[kind][1]
    caption = (
        f"What the network leaves of the energy equation, and its distance from the solver{shown.suffix}."
    )
    figure, panels = shown.plane.panels(len(maps), caption)
    for panel, (heading, (field, unit)) in zip(panels, maps.items(), strict=True):
        colours = diverging(field[1:-1, 1:-1])  # corners and the axis are singular
        shown.plane.image(panel, field.values, colours)
        title(panel, heading)
        colour_bar(panel, colours, unit.strip(" ()"))
    return figure


def _draw_points(
    axes: Axes, plane: MapFrame, rows: pd.DataFrame, values: np.ndarray, colours: ScalarMappable | None = None
) -> ScalarMappable:
    """Draw few points as dots, and many as means over cells. Colours default to a scale about zero."""
    x, y = rows["x"].to_numpy(), rows["y"].to_numpy()
    if len(rows) <= _MOST_DOTS:
        colours = colours or diverging(values)
        plane.dots(axes, x, y, values, colours)
        return colours
    side = np.sqrt(np.ptp(plane.x) * np.ptp(plane.y) * _POINTS_A_CELL / len(rows))
    edges = [np.linspace(nodes[0], nodes[-1], 2 + int(np.ptp(nodes) / side)) for nodes in (plane.y, plane.x)]
    sums, counts = (np.histogram2d(y, x, edges, weights=weights)[0] for weights in (values, None))
    means = sums / np.where(counts > 0, counts, np.nan)
    colours = colours or diverging(means)
    plane.image(axes, means, colours, smooth=False)
    return colours
