"""The figures of a packed-bed run."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from pinnbeds.bed.figures import maps as bed_maps
from pinnbeds.bed.figures.maps import KINDS
from pinnbeds.io.result import Result
from pinnbeds.physics.norms import rms
from pinnbeds.report.style import COLOURS, MARKERS, grid, label, title

_MOST_DOTS = 3000
_MOST_SENSORS = 400


def figures(result: Result) -> dict[str, Callable[[], Figure]]:
    """Figures 4 and 5 of Wang et al. (2024) and the residuals, as far as the run has their data."""
    shown = bed_maps.shown_condition(result)
    observations = result.tables.get("observations", pd.DataFrame())
    drawn: dict[str, Callable[[], Figure]] = {}
    # Without a permeability the pressure has no scale.
    unscaled = result.summary["verification"].get("pressure_drop", {}).get("model") is None
    for kind in ("T",) if unscaled else ("T", "p"):
        if kind in shown.fields and shown.fields[kind].notnull().any():
            drawn[KINDS[kind][0]] = partial(bed_maps.comparison, shown, kind)
    if 1 < len(shown.observed("T")) <= _MOST_SENSORS and "T" in result.fields:
        drawn["profiles"] = partial(profiles, shown)
    if len(result.history):
        drawn["history"] = partial(history, result)
    if len(observations):
        drawn["misfit"] = partial(misfit, observations)
    if "energy_residual" in result.fields:
        drawn["residuals"] = partial(bed_maps.residuals, shown)
    return drawn


def history(result: Result) -> Figure:
    """The paper's Figure 4: the losses and each unknown, step by step."""
    table, parameters = result.history, result.summary["parameters"]
    names = [name for name in parameters if name in table]
    count = 1 + len(names)
    columns = min(count, 3)
    caption = "Training. Grey lines mark where the physics weight was raised. Dashed lines are the results."
    figure, axes = grid(-(-count // columns), columns, caption=caption, size=(2.95, 2.4))
    for unused in axes.flat[count:]:
        unused.remove()
    step = table["step"].to_numpy()
    raised = step[1:][table["physics_weight"].diff()[1:] > 0]

    losses = axes.flat[0]
    for name, colour, style in zip(("physics", "data"), COLOURS, ("-", "--"), strict=False):
        loss = table[f"loss_{name}"]
        # A logarithmic axis draws its labels with mathtext, which costs more than the whole figure.
        losses.plot(step, np.log10(loss.where(loss > 0)), style, color=colour, label=name)
    losses.legend(frameon=False, loc="upper right")
    losses.set_ylabel("log₁₀ loss")
    for panel, name in zip(axes.flat[1:], names, strict=False):
        panel.plot(step, table[name], color=COLOURS[0])
        if (value := parameters[name]["value"]) is not None:
            panel.axhline(value, color="k", linestyle="--", linewidth=0.8)
        panel.set_ylabel(label(name, parameters[name]["unit"]))
    for panel in axes.flat[:count]:
        panel.vlines(
            raised, 0, 1, transform=panel.get_xaxis_transform(), color="0.85", linewidth=0.8, zorder=0
        )
        panel.set_xlabel("step")
        panel.locator_params("x", integer=True)
    return figure


def misfit(observations: pd.DataFrame) -> Figure:
    """Each kind of observation against the model's value, where a trend shows a wrong model."""
    kinds = [kind for kind in KINDS if (observations["kind"] == kind).any()]
    caption = "Scatter about zero is noise or pebbles. A trend is something that the model lacks."
    figure, axes = grid(1, len(kinds), caption=caption, size=(min(3.4, 11.6 / len(kinds) - 1.1), 2.4))
    for panel, kind in zip(axes.flat, kinds, strict=True):
        rows = observations[observations["kind"] == kind]
        model = bed_maps.modelled(rows)
        difference = rows["data"].to_numpy() - model
        # Every nth row of a grid, or of a quasi-random sequence, can lie in one part of the bed.
        some = np.random.default_rng(0).permutation(len(rows))[:_MOST_DOTS]
        size = 4 if len(rows) <= _MOST_SENSORS else 1.5
        name, unit = KINDS[kind]
        # The model's velocity hardly varies over a face, so velocities go by their place.
        along, text = (
            (rows["x"].to_numpy(), "x (m)") if kind in "uv" else (model, label(f"model {name}", unit))
        )
        panel.plot(along[some], difference[some], "o", color=COLOURS[0], markersize=size, markeredgewidth=0)
        panel.axhline(0, color="k", linewidth=0.8)
        panel.locator_params("x", nbins=3)
        panel.set(xlabel=text, ylabel=label(f"{kind}: data - model", unit))
        title(panel, f"{rms(difference):.3g} {unit} rms, n = {len(rows):,}")
    return figure


def profiles(shown: bed_maps.Condition) -> Figure:
    """A few sensors on the model's profiles through them."""
    rows, plane = shown.observed("T"), shown.plane
    factor, unit = plane.unit
    field = shown.field("T")
    # Sensors stand in rakes across the bed or along it: take whichever makes fewer curves.
    places = {axis: np.round(rows[axis] / np.ptp(field[axis].values), 2) for axis in "yx"}
    fixed, along = ("y", "x") if places["y"].nunique() <= places["x"].nunique() else ("x", "y")
    names = {"x": plane.across, "y": "y"}
    caption = f"Measured temperatures (markers) and the model (lines){shown.suffix}."
    figure, axes = grid(caption=caption, size=(5.5, 3.2), right=1.9)
    panel = axes[0, 0]
    if places[fixed].nunique() <= len(COLOURS):
        for (_, rake), colour, marker in zip(rows.groupby(places[fixed]), COLOURS, MARKERS, strict=False):
            place = float(np.clip(rake[fixed].mean(), *field[fixed].values[[0, -1]]))
            panel.plot(factor * field[along], field.interp({fixed: place}), color=colour, linewidth=1.2)
            text = f"{names[fixed]} = {factor * place:.3g} {unit}"
            panel.plot(factor * rake[along], rake["data"], marker, color=colour, markersize=5, label=text)
    else:
        figure.set_label(f"Measured temperatures and the model at the same points{shown.suffix}.")
        panel.plot(factor * rows[along], rows["data"], "o", color=COLOURS[0], fillstyle="none", label="data")
        panel.plot(factor * rows[along], bed_maps.modelled(rows), "+", color=COLOURS[1], label="model")
    panel.legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    panel.set(xlabel=f"{names[along]} ({unit})", ylabel="T (K)")
    return figure
