"""Fields for ParaView."""

import re
from pathlib import Path

import meshio
import numpy as np
import xarray as xr


def write_vtu(fields: xr.Dataset, path: Path) -> None:
    """Write the fields over ``x`` and ``y``: quadrilaterals on a grid, and otherwise points.

    A further dimension, such as a condition or a snapshot, gives one array for each of its entries.
    """
    axes = xr.broadcast(*(fields[name] for name in ("y", "x") if name in fields.variables))
    # Where the grid itself differs by condition, each is a sheet of its own, with the condition's number.
    axes = tuple(axis.transpose("condition", ..., missing_dims="ignore") for axis in axes)
    dims, shape = axes[0].dims, axes[0].shape
    points = np.zeros((axes[0].size, 3))
    for axis in axes:
        points[:, "xy".index(str(axis.name))] = axis.values.ravel()

    index = np.arange(len(points)).reshape(shape)
    if len(dims) > 1 and min(shape) > 1:
        corners = index[..., :-1, :-1], index[..., :-1, 1:], index[..., 1:, 1:], index[..., 1:, :-1]
        cells = [("quad", np.stack(corners, axis=-1).reshape(-1, 4))]
    else:
        cells = [("vertex", index.reshape(-1, 1))]

    arrays = {"condition": np.indices(shape)[0].ravel()} if "condition" in dims else {}
    for name, variable in fields.data_vars.items():
        if set(dims) <= set(variable.dims) and variable.dtype.kind in "biuf":
            values = variable.transpose(..., *dims).values.astype(float)
            for entry in np.ndindex(values.shape[: -len(dims)]):
                # meshio puts names into the XML as they are.
                label = re.sub(r"[^\w.-]", "_", "_".join(map(str, (name, *entry))))
                arrays[label] = values[entry].ravel()
    if "u" in arrays and "v" in arrays:
        arrays["velocity"] = np.column_stack([arrays["u"], arrays["v"], arrays.get("w", points[:, 2])])
    meshio.vtu.write(path, meshio.Mesh(points, cells, point_data=arrays), compression=None)
