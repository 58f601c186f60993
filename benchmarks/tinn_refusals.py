"""The share of frames that `predict` refuses, as they are and when made wrong, by window size.

Run: python benchmarks/tinn_refusals.py [PLANES.nc ...] (a minute). The frames are those of the files, or
the steady case's test planes. Half have noise, gaps and a coarser grid.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

import pinnbeds
from pinnbeds.channel.models import kinds
from pinnbeds.channel.models.degrade import Flaws
from pinnbeds.channel.models.fields import VelocityField
from pinnbeds.errors import UntrustedError
from pinnbeds.io.channel import read_planes
from pinnbeds.progress import silent

CASE = Path(__file__).parents[1] / "cases" / "channel_steady"
PLACES, FRAMES = 12, 20
study = pinnbeds.check(CASE, {"model.kind": "profile"}).inputs.study
model = kinds.ChannelModel(study.settings, kinds.train(study.settings, study.train, 0, silent).arrays)
sets = [list(read_planes(file)) for file in sys.argv[1:]] or [study.test]
height, rng = model.profile.height, np.random.default_rng(0)


def scaled(*factors):
    return lambda v: VelocityField(v.x, v.y, v.components * np.array(factors)[:, None, None])


def swapped(v):
    return scaled(1, -1, 1)(VelocityField(v.x, height - v.y[::-1], v.components[:, ::-1]))


def averaged(v):
    return VelocityField(v.x, v.y, v.components.mean(axis=-1, keepdims=True) + 0 * v.components)


CHANGES = {
    "as it is, walls stated": (scaled(1, 1, 1), True),
    "as it is, walls not stated": (scaled(1, 1, 1), False),
    "walls swapped, not stated": (swapped, False),
    "walls stated the wrong way round": (swapped, True),
    "v reversed": (scaled(1, -1, 1), True),
    "1.3 times as fast": (scaled(1.3, 1.3, 1.3), True),
    "twice as fast": (scaled(2, 2, 2), True),
    "averaged": (averaged, True),
}


def refusals(change, walls_given, across, along):
    for place in range(PLACES):
        planes, low = sets[place % len(sets)], rng.uniform(0, 1 - across) * height
        flaws = Flaws.drawn(rng) if place // len(sets) % 2 else Flaws()
        for index in rng.choice(len(planes), FRAMES):
            whole = change(VelocityField.of(planes[index]))
            rows, width = (whole.y >= low) & (whole.y <= low + across * height), int(along * len(whole.x))
            components = np.roll(whole.components, rng.integers(len(whole.x)), -1)[:, rows, :width]
            window = VelocityField(whole.x[:width], whole.y[rows], components)
            try:  # one seed for a place, so that its frames share a grid and a calibration
                model.screen(
                    flaws.applied(window, model.profile.bulk_velocity, np.random.default_rng(place)),
                    walls_given,
                )
                yield False
            except UntrustedError:
                yield True


shares = {
    f"{across:g} x {along:g}": {
        name: np.mean(list(refusals(*how, across, along))) for name, how in CHANGES.items()
    }
    for across, along in ((1, 1), (1, 0.25), (0.5, 0.5), (0.25, 0.25))
}
print(f"Percent refused of {PLACES * FRAMES} frames, by the window's share of the height and of the length")
print((100 * pd.DataFrame(shares)).round(1))
