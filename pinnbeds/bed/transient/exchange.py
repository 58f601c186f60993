"""A fitted exchange coefficient beside the correlation of Wakao and Kaguei (1982)."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from pinnbeds.bed.correlations import wakao_kaguei
from pinnbeds.report.style import COLOURS, grid, label


def exchange_figure(summary: Mapping[str, Any]) -> Figure:
    """Over the pebbles' diameter, which a case need not state."""
    state, fitted = dict(summary["exchange"]), summary["parameters"]["exchange_coefficient"]
    stated, _ = state.pop("diameter"), state.pop("wakao_kaguei")
    sizes = np.geomspace(1e-5, 1, 200)
    estimates = np.array([wakao_kaguei(diameter=size, **state) for size in sizes])
    implied = sizes[np.abs(np.log(estimates / fitted["value"])).argmin()]
    near = (sizes > min(implied, stated or implied) / 1.6) & (sizes < max(implied, stated or implied) * 2)
    caption = (
        "The fitted exchange coefficient, with two standard errors, beside Wakao and Kaguei's for spheres "
        f"at {state['mass_flux']:.3g} kg/(m² s). Theirs leaves out conduction within the pebbles, and goes "
        "with an axial dispersion of 0.5, so a fit without that dispersion comes out lower."
    )
    figure, axes = grid(caption=caption, size=(4.6, 2.6))
    panel, value, error = axes[0, 0], fitted["value"] / 1e3, 2 * (fitted["std"] or 0) / 1e3
    panel.plot(1e3 * sizes[near], estimates[near] / 1e3, color=COLOURS[1], label="Wakao and Kaguei")
    panel.axhline(value, color=COLOURS[0], label="fitted")
    panel.axhspan(value - error, value + error, color=COLOURS[0], alpha=0.25, linewidth=0)
    if stated:
        panel.axvline(1e3 * stated, color="k", linestyle=":", label="these pebbles")
    panel.legend(frameon=False, loc="upper right")
    panel.set(xlabel="pebble diameter (mm)", ylabel=label("exchange coefficient", "kW/(m^3 K)"), ylim=0)
    return figure
