"""A bed's fields on a grid, with their units."""

from collections.abc import Mapping

import numpy as np
import xarray as xr

from pinnbeds.bed.model import Bed

_FIELDS = {
    "p": ("pressure above the outlet", "Pa"),
    "T": ("temperature", "K"),
    "u": ("superficial velocity across the flow", "m/s"),
    "v": ("superficial velocity along the flow", "m/s"),
    "p_solver": ("pressure by finite elements", "Pa"),
    "T_solver": ("temperature by finite elements", "K"),
    "energy_residual": ("residual of the energy equation", "W/m^3"),
}


def bed_dataset(bed: Bed, count: int, values: Mapping[str, np.ndarray]) -> xr.Dataset:
    """``values`` are on ``bed.grid(count)``, flattened from shape (y, x)."""
    x, y = bed.grid(count)
    return xr.Dataset(
        {
            name: (("y", "x"), values[name].reshape(len(y), len(x)), {"long_name": title, "units": unit})
            for name, (title, unit) in _FIELDS.items()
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
