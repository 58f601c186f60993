"""An ordinary model's fields, where its geometry has any."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import xarray as xr

from pinnbeds.errors import InputError
from pinnbeds.training.backend import dde

_ROUNDING = 1e-4
"""How far outside the geometry, as a share of its size, a point still counts as on its edge."""


def _box(geometry: Any) -> np.ndarray:
    """The least and the greatest of each coordinate."""
    if isinstance(geometry, dde.geometry.GeometryXTime):
        return np.hstack([_box(geometry.geometry), _box(geometry.timedomain)])
    return np.array(geometry.bbox, float)


def inside(geometry: Any, points: np.ndarray) -> np.ndarray:
    if isinstance(geometry, dde.geometry.GeometryXTime):
        return inside(geometry.geometry, points[:, :-1]) & inside(geometry.timedomain, points[:, -1:])
    corners = 2 * np.array([*np.ndindex(*[2] * geometry.dim)]) - 1
    nudges = _ROUNDING * np.ptp(_box(geometry), axis=0) * corners
    return np.any([np.ravel(geometry.inside(points + nudge)) for nudge in nudges], axis=0)


def predicted(model: Any, points: np.ndarray) -> np.ndarray:
    """NaN outside the geometry."""
    within = inside(model.data.geom, points)
    if not within.any():
        raise InputError("no point lies in the model's geometry: check the units")
    return np.where(within[:, None], model.predict(np.nan_to_num(points)), np.nan)


def on_grid(model: Any, inputs: Mapping[str, str], outputs: Mapping[str, str]) -> xr.Dataset:
    """Finely over x and y, or else along the first input, and at a few values of the others."""
    fine = ["y", "x"] if {"x", "y"} <= set(inputs) else list(inputs)[:1]
    lines = {
        name: np.linspace(low, high, 151 if name in fine else 4)
        for name, (low, high) in zip(inputs, _box(model.data.geom).T, strict=True)
    }
    grid = np.stack(np.meshgrid(*lines.values(), indexing="ij"), axis=-1)
    values = predicted(model, grid.reshape(-1, len(inputs)))
    if values.shape[1] != len(outputs):
        raise InputError(f"the network has {values.shape[1]} outputs, but {len(outputs)} are registered")
    fields = {
        name: (list(inputs), column.reshape(grid.shape[:-1]), {"units": unit})
        for (name, unit), column in zip(outputs.items(), values.T, strict=True)
    }
    coordinates = {name: (name, line, {"units": inputs[name]}) for name, line in lines.items()}
    return xr.Dataset(fields, coordinates).transpose(..., *fine)
