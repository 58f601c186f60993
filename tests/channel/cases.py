"""Cases and files that the channel tests share."""

import h5py
import numpy as np
import tomli_w

from pinnbeds.io.case import read_case

PAPER = {
    "fluid": {"name": "nitrogen", "pressure": "6.7916 MPa"},
    "channel": {"height": "200 um", "cold_wall": "94.644 K", "hot_wall": "189.288 K"},
}
SMALL = PAPER | {
    "simulation": {
        "friction_reynolds": 30,
        "cells": [24, 24, 16],
        "spin_up": [{"cells": [16, 16, 12], "flow_throughs": 0.5}],
        "output": [
            {"name": "planes", "start": 0.3, "every": 0.2, "snapshots": 3, "planes": 3, "gradients": True},
            {"name": "whole", "start": 0.7, "planes": "all"},
        ],
    }
}


def written_case(folder, overrides=None, document=SMALL):
    (folder / "case.toml").write_text(tomli_w.dumps(document))
    return read_case(folder, overrides)


def write_rhea(path, fields, shape=(6, 9, 8), bottom=-1e-4):
    """A snapshot as RHEA lays it out, 200 um high. ``fields(x, y, z)`` takes ``y`` from the bottom wall."""
    nz, ny, nx = shape
    faces = 1e-4 * (1 + np.tanh(np.linspace(-1, 1, ny + 1)) / np.tanh(1))
    centres = (faces[1:] + faces[:-1]) / 2
    heights = np.r_[-centres[0], centres, 4e-4 - centres[-1]]
    z, y, x = np.meshgrid(
        (np.arange(nz + 2) - 0.5) * 4e-4 / nz, heights, (np.arange(nx + 2) - 0.5) * 1e-3 / nx, indexing="ij"
    )
    with h5py.File(path, "w") as file:
        for name, values in ({"x": x, "y": y + bottom, "z": z} | fields(x, y, z)).items():
            file[name] = values + 0 * x
        file.attrs["Time"] = np.array([0.25])
    return centres
