"""A bed's fields on a grid, with their units."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import xarray as xr

from pinnbeds.bed.model import Bed
from pinnbeds.bed.observables import KINDS, Kind

LINES = {"x": "column", "y": "row", "t": "moment"}
FIELDS = KINDS | {
    f"{kind}_solver": Kind(f"{KINDS[kind].title}, by finite elements", KINDS[kind].unit) for kind in "pT"
}


def bed_dataset(bed: Bed, count: int, values: Mapping[str, np.ndarray]) -> xr.Dataset:
    """``values`` are on ``bed.grid(count)``, flattened from shape (y, x)."""
    x, y = bed.lines(count).values()
    return xr.Dataset(
        {
            name: (("y", "x"), values[name].reshape(len(y), len(x)), {"long_name": title, "units": unit})
            for name, (title, unit) in FIELDS.items()
            if name in values
        },
        coords={
            "x": (
                "x",
                x,
                {"long_name": "radius" if bed.radial else "distance from the left wall", "units": "m"},
            ),
            "y": ("y", y, {"long_name": "distance from the inlet face", "units": "m"}),
        },
        attrs={"shape": bed.shape},
    )


def joint_dataset(sets: Sequence[xr.Dataset], names: Sequence[str]) -> xr.Dataset:
    """Where the beds differ in size, a coordinate lies along numbered lines and differs by condition."""
    for axis, lines in LINES.items():
        if axis in sets[0].dims and any(not np.array_equal(own[axis], sets[0][axis]) for own in sets):
            most = max(own.sizes[axis] for own in sets)  # a transient that is uniform on it has only two
            sets = [
                own.interp({axis: np.linspace(own[axis].item(0), own[axis].item(1), most)})
                if own.sizes[axis] < most
                else own
                for own in sets
            ]
            sets = [own.swap_dims({axis: lines}) for own in sets]
    conditions = pd.Index(names, name="condition", dtype=object)
    return xr.concat(sets, conditions, data_vars="all", coords="different", compat="equals")
