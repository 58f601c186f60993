"""The simulator against Moser, Kim and Mansour (1999), Physics of Fluids 11, 943. About 7 core-minutes.

    python benchmarks/channel_moser.py OUT

It goes through the whole simulator, with walls 0.01 K apart, over which no property changes by 0.05 %.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from pinnbeds.channel.simulate.run import simulate
from pinnbeds.io.case import read_case
from pinnbeds.io.result_csv import read_csv
from pinnbeds.physics.realgas import NITROGEN, density

CASE = Path(__file__).parents[1] / "data/channel"
SETTINGS = {
    "channel.hot_wall": "94.654 K",
    "simulation.friction_reynolds": 180,
    "simulation.cells": [128, 96, 96],
    "simulation.stretching": [1.5, 1.5],
    "simulation.temperature_step": None,
    "simulation.spin_up": [{"cells": [96, 48, 64], "flow_throughs": 30}],
    "simulation.output": [{"name": "planes", "start": 6, "every": 14, "snapshots": 2}],
}
PUBLISHED = {"bulk velocity": (15.68, 0.04), "centreline velocity": (18.30, 0.04), "peak u rms": (2.66, 0.08)}


def measured(summary: dict, profiles: pd.DataFrame) -> list[float]:
    """In the friction velocity that the run reached, with the two halves of the channel averaged."""
    case = summary["case"]
    stress = (summary["cold_wall"]["stress"] + summary["hot_wall"]["stress"]) / 2
    friction = np.sqrt(stress / density(NITROGEN, summary["bulk_temperature"], case["fluid"]["pressure"]))
    centre = np.interp(case["channel"]["height"] / 2, profiles["y (m)"], profiles["u (m/s)"])
    variance = profiles["u rms (m/s)"].to_numpy() ** 2
    peak = np.sqrt(np.max(variance + variance[::-1]) / 2)
    return [value / friction for value in (summary["bulk_velocity"], centre, peak)]


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    out = Path(sys.argv[1])
    summary = simulate(read_case(CASE, SETTINGS), out)
    print(f"friction Reynolds number {summary['cold_wall']['friction_reynolds']:.1f}", *summary["reasons"])
    values = measured(summary, read_csv(out / "profiles.csv"))
    for value, (name, (published, allowed)) in zip(values, PUBLISHED.items(), strict=True):
        print(f"{name}: {value:.2f}, {value / published - 1:+.1%} from {published} (target {allowed:.0%})")
