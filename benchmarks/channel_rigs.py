"""The shipped models on separately simulated rigs, from u and v, through `predict`.

Run: python benchmarks/channel_rigs.py OUT (12 core-minutes). What OUT already holds is not made again.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

import pinnbeds
from pinnbeds.channel.models.kinds import ChannelModel
from pinnbeds.channel.predict import predict, stored_model
from pinnbeds.channel.simulate.run import simulate
from pinnbeds.io.case import read_case
from pinnbeds.io.channel import read_planes
from pinnbeds.io.channel.conditions import ChannelSection
from pinnbeds.physics import realgas

ROOT, OUT = Path(__file__).parents[1], Path(sys.argv[1])


def rig(name, cells, seed, settling, **changes):
    if not (file := OUT / name / "planes.nc").exists():
        stages = zip(([40, 48, 40], [64, 64, 64], cells), (20, 10, settling), strict=True)
        simulation = {
            "cells": cells,
            "seed": seed,
            "spin_up": [{"cells": grid, "flow_throughs": time} for grid, time in stages],
            "output": [{"name": "planes", "start": 1, "snapshots": 24, "planes": 4 if seed > 1 else 7}],
        }
        simulate(read_case(ROOT / "data/channel_steady", {"simulation": simulation} | changes), file.parent)
    return list(read_planes(file))


def trained(name):
    if not (OUT / name / "summary.json").exists():
        pinnbeds.run(ROOT / "cases" / name, OUT / name, report=False)
    return stored_model(pinnbeds.load(OUT / name))


def mixed_temperature(planes):
    """What a thermocouple in the mixed outflow reads."""
    rho, u, T = (np.array([getattr(plane, name) for plane in planes]) for name in ("rho", "u", "T"))
    h = np.average(
        realgas.enthalpy(realgas.NITROGEN, rho, T), weights=rho * u * np.gradient(planes[0].y)[:, None]
    )
    return f"{np.interp(h, steady.doubts.isobar.h, steady.doubts.isobar.T):.2f} K"


def judge(label, model, planes, **options):
    x, y = (axis.ravel() for axis in np.meshgrid(planes[0].x, planes[0].y))
    frames = [pd.DataFrame({"x": x, "y": y, "u": p.u.ravel(), "v": p.v.ravel()}) for p in planes]
    found, true = pd.concat(predict(model, frames, **options)), np.ravel([plane.T for plane in planes])
    error, covered = found["T (K)"] - true, (found["T_low (K)"] <= true) & (true <= found["T_high (K)"])
    print(
        f"{label:<52} {np.sqrt(np.mean(error**2)):.2f} K rms, bias {error.mean():+.2f} K, "
        f"{covered.mean():.1%} covered",
        flush=True,
    )


steady, cooling = trained("channel_steady"), trained("channel_case1")
finer, coarse = rig("finer", [104, 72, 88], 1, 14), rig("coarse", [64, 64, 48], 3, 14)
off = rig(
    "off", [96, 64, 80], 2, 10, **{"channel.hot_wall": "192.288 K", "simulation.friction_reynolds": 104.5}
)
stated = {"height": "200 um", "cold_wall": "94.644 K", "hot_wall": "189.288 K +- 3 K"}
channel = ChannelSection.model_validate(stated | {"bulk_velocity": "2.95 m/s +- 5 %"})
doubting = ChannelModel(steady.settings.model_copy(update={"channel": channel}), steady.arrays)

judge("steady model, finer grid", steady, finer)
judge("steady model, coarse grid", steady, coarse)
judge("  with the bulk temperature", steady, coarse, bulk_temperature=mixed_temperature(coarse))
judge("steady model, hot wall 3 K and flow 5 % off", steady, off)
judge("  with those accuracies stated", doubting, off)
for name, planes in (("finer", finer), ("coarse", coarse)):
    judge(f"Case I model, {name} grid", cooling, planes)
    judge("  with the bulk temperature", cooling, planes, bulk_temperature=mixed_temperature(planes))
