"""Remakes the example frame of cases/channel_steady, and the picture of docs/piv.md.

Run: python benchmarks/piv_example.py RESULTS, with the results of that case.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

import pinnbeds
from pinnbeds.channel.models.degrade import Flaws
from pinnbeds.channel.models.fields import VelocityField
from pinnbeds.io.channel import read_planes
from pinnbeds.report.maps import field_figure
from pinnbeds.report.style import png

ROOT = Path(__file__).parents[1]
plane = next(read_planes(ROOT / "data/channel_steady/test.nc"))
flaws = Flaws(planar=True, noise=0.01, missing=0.03, coarsening=(2, 1))
seen = flaws.applied(VelocityField.of(plane), 2.95, np.random.default_rng(0))
x, y = np.meshgrid(seen.x, seen.y)
columns = {"x (um)": 1e6 * x, "y (um)": 1e6 * y, "u (m/s)": seen.components[0], "v (m/s)": seen.components[1]}
frame = ROOT / "cases/channel_steady/simulated_frame.csv"
pd.DataFrame({name: field.ravel() for name, field in columns.items()}).round(3).to_csv(frame, index=False)

T = pinnbeds.predict(sys.argv[1], frame)["T (K)"].to_numpy().reshape(x.shape)
lines = {"source": ["simulation", "from u and v"], "y": seen.y, "x": seen.x}
both = xr.DataArray([seen.sampled(plane, plane.T), T], lines, name="T", attrs={"units": "K"})
(ROOT / "docs/piv.png").write_bytes(png(field_figure(both.clip(105, 145))))
