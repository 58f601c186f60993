"""The share of test frames that `predict` refuses, as they are and when made wrong, by window size.

Run: python benchmarks/tinn_refusals.py (30 s). Every other frame has noise, gaps and a coarser grid.
"""

from pathlib import Path

import numpy as np
import pandas as pd

import pinnbeds
from pinnbeds.channel.models.degrade import Flaws
from pinnbeds.channel.models.drift import detrended
from pinnbeds.channel.models.fields import VelocityField
from pinnbeds.channel.models.profile import Profile
from pinnbeds.channel.piv.screening import screened
from pinnbeds.errors import UntrustedError

tests = [f"../../data/channel/test_case{case}.nc" for case in (1, 2)]
study = pinnbeds.check(
    Path(__file__).parents[1] / "cases" / "channel_case1", {"data.test": tests}
).inputs.study
channel, rng = study.settings.channel, np.random.default_rng(0)
profile = Profile.of(detrended(study.train, channel.height)[0], channel)
REVERSE_V = np.array([1, -1, 1])[:, None, None]
CHANGES = {
    "as it is": lambda c: c,
    "walls swapped": lambda c: REVERSE_V * c[:, ::-1],
    "v reversed": lambda c: REVERSE_V * c,
    "1.3 times as fast": lambda c: 1.3 * c,
    "twice as fast": lambda c: 2 * c,
    "averaged": lambda c: np.broadcast_to(c.mean(axis=-1, keepdims=True), c.shape),
}


def refused(plane, change, across, along, flawed):
    low, width = rng.uniform(0, 1 - across) * channel.height, int(along * len(plane.x))
    rows, start = (
        (plane.y >= low) & (plane.y <= low + across * channel.height),
        rng.integers(len(plane.x) - width + 1),
    )
    columns = slice(start, start + width)
    velocity = VelocityField(
        plane.x[columns], plane.y[rows], change(VelocityField.of(plane).components)[:, rows, columns]
    )
    try:
        screened(
            Flaws.drawn(rng).applied(velocity, profile.bulk_velocity, rng) if flawed else velocity, profile
        )
    except UntrustedError:
        return True
    return False


shares = {
    f"{across:g} x {along:g}": {
        name: np.mean([refused(plane, change, across, along, i % 2) for i, plane in enumerate(study.test)])
        for name, change in CHANGES.items()
    }
    for across, along in ((1, 1), (1, 0.25), (0.5, 0.5), (0.25, 0.25))
}
print(f"Percent refused of {len(study.test)} frames, by the window's share of the height and of the length")
print((100 * pd.DataFrame(shares)).round().astype(int))
