"""The channel's figures: maps, joint densities, profiles in wall units, and the training."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

from pinnbeds.io.result import Result
from pinnbeds.report.maps import MapFrame, diverging, sequential
from pinnbeds.report.style import COLOURS, colour_bar, grid, label, title

_NAMES = {
    "rho": "density",
    "T": "temperature",
    "cp": "heat capacity",
    "c": "sound speed",
    "mu": "viscosity",
    "kappa": "conductivity",
}


def figures(result: Result) -> dict[str, Callable[[], Figure]]:
    drawn: dict[str, Callable[[], Figure]] = {
        "temperature": partial(maps, result.fields, "T"),
        "density": partial(maps, result.fields, "rho"),
        "joint_densities": partial(joint_densities, result.fields),
        "profiles": partial(profiles, result.fields),
    }
    return drawn | ({"training": partial(training, result.history)} if len(result.history) else {})


def maps(fields: xr.Dataset, name: str) -> Figure:
    true, predicted = fields[f"{name}_data"].values, fields[name].values
    shared = sequential(true)
    panels = [
        ("Data", true, shared),
        ("Model", predicted, shared),
        ("Model less data", predicted - true, diverging(predicted - true)),
    ]
    if f"{name}_std" in fields:
        std = fields[f"{name}_std"].values
        panels.append(("Standard error that the model states", std, sequential(std)))
    plane = MapFrame(fields["x"].values, fields["y"].values)
    caption = f"The {_NAMES[name]} on one plane. The cold wall is below, and the flow runs to the right."
    figure, axes = plane.panels(len(panels), caption)
    for panel, (heading, values, colours) in zip(axes, panels, strict=True):
        plane.image(panel, values, colours)
        title(panel, heading)
        colour_bar(panel, colours, label(name, fields[name].attrs["units"]))
    return figure


def joint_densities(fields: xr.Dataset) -> Figure:
    caption = "Joint densities of data and model, over four decades. A perfect model lies on the diagonal."
    figure, axes = grid(2, 3, caption=caption, size=(2.4, 2.4), left=1.0)
    for panel, (name, words) in zip(axes.flat, _NAMES.items(), strict=True):
        joint, values = fields[f"{name}_joint_density"].values, fields[f"{name}_true"]
        top = joint.max() or 1.0
        panel.pcolormesh(values, values, joint, norm=LogNorm(1e-4 * top, top), cmap="viridis")
        panel.plot(values[[0, -1]], values[[0, -1]], color=COLOURS[1], linewidth=0.8)
        panel.set(xlabel="data", ylabel="model")
        panel.ticklabel_format(scilimits=(-3, 5))
        title(panel, label(words, values.attrs["units"]))
    return figure


def profiles(fields: xr.Dataset) -> Figure:
    caption = "Mean profiles from each wall to mid-height, in that wall's units. Lines: data. Points: model."
    figure, axes = grid(2, 3, caption=caption, size=(2.6, 2.2), left=0.8)
    height = fields["height"].values
    cold_half = height < (height[0] + height[-1]) / 2
    for panel, (name, words) in zip(axes.flat, _NAMES.items(), strict=True):
        for wall, half, colour in zip(("cold", "hot"), (cold_half, ~cold_half), COLOURS, strict=False):
            rows = fields.isel(height=np.flatnonzero(half & (fields[f"y_plus_{wall}"].values > 1e-3)))
            distance = rows[f"y_plus_{wall}"]
            panel.semilogx(distance, rows[f"{name}_profile_data"], color=colour, label=f"{wall} wall")
            panel.semilogx(
                distance, rows[f"{name}_profile"], "o", color=colour, markersize=3, fillstyle="none"
            )
        panel.set(xlabel="y⁺")
        panel.xaxis.set_major_formatter("{x:g}")
        title(panel, label(words, fields[f"{name}_profile"].attrs["units"]))
    axes[0, 0].legend(frameon=False)
    return figure


def training(history: pd.DataFrame) -> Figure:
    figure, axes = grid(
        caption="The losses. The U-Net's members train in turn, and its data loss is that of one batch.",
        size=(5.5, 3),
    )
    names = [name for name in ("data", "equation_of_state", "validation") if name in history]
    for name, colour in zip(names, COLOURS, strict=False):
        rows = history.dropna(subset=name)
        axes[0, 0].semilogy(rows["step"], rows[name], color=colour, label=label(name, None))
    axes[0, 0].set(xlabel="step", ylabel="mean square, scaled")
    axes[0, 0].legend(frameon=False)
    return figure
