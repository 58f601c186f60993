"""The simulator's output: NetCDF-4 with ``u``, ``v``, ``w`` and ``T`` on ``(time, z, y, x)``.

Values are stored as multiples of a step, in the CF convention's ``scale_factor``, so xarray reads them
too. Density follows from ``T`` and the fluid that the file records.
"""

import json
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import h5netcdf
import h5py
import numpy as np

from pinnbeds.io.channel_plane import Plane
from pinnbeds.physics.realgas import Substance, density

MARK = "pinnbeds_channel"
_UNITS = {"u": "m/s", "v": "m/s", "w": "m/s", "T": "K"}


def create(
    path: Path,
    coordinates: Mapping[str, np.ndarray],
    steps: Mapping[str, float],
    fluid: Substance,
    pressure: float,
    attributes: Mapping[str, Any],
) -> None:
    """Start a file with no snapshot. ``attributes`` hold at least ``central_plane`` and ``whole``."""
    with h5netcdf.File(path, "w") as file:
        file.attrs.update({MARK: 1, "fluid": json.dumps(asdict(fluid)), "pressure": pressure, **attributes})
        file.dimensions = {"time": None} | {name: len(values) for name, values in coordinates.items()}
        file.create_variable("time", ("time",), float, chunks=(64,)).attrs["units"] = "s"
        for name, values in coordinates.items():
            file.create_variable(name, (name,), data=values).attrs["units"] = "m"
        plane = (1, 1, len(coordinates["y"]), len(coordinates["x"]))
        for name, unit in _UNITS.items():
            variable = file.create_variable(
                name, ("time", "z", "y", "x"), "i2", chunks=plane, shuffle=True, compression="gzip"
            )
            variable.attrs.update(units=unit, scale_factor=steps[name])


def store(path: Path, index: int, time: float, fields: Mapping[str, np.ndarray]) -> None:
    """Make snapshot ``index`` the file's last. Fields are shaped ``(z, y, x)``."""
    with h5netcdf.File(path, "a") as file:
        file.resize_dimension("time", index + 1)
        file["time"][index] = time
        for name in _UNITS:
            file[name][index] = np.rint(fields[name] / file[name].attrs["scale_factor"]).astype("i2")


def recorded_fluid(file: h5py.File) -> tuple[Substance, float]:
    constants = json.loads(file.attrs["fluid"])
    return Substance(**constants | {"nasa": tuple(constants["nasa"])}), file.attrs["pressure"].item()


def simulated_planes(file: h5py.File, central: bool, gradients: bool) -> Iterator[Plane]:
    x, y, z = file["x"][:], file["y"][:], file["z"][:]
    fluid, pressure = recorded_fluid(file)
    middle = file.attrs["central_plane"].item()
    stored = {name: (file[name], file[name].attrs["scale_factor"].item()) for name in _UNITS}

    def read(name: str, n: int, k: int) -> np.ndarray:
        integers, step = stored[name]
        return step * integers[n, k % len(z)]

    def across(n: int, k: int) -> np.ndarray:
        return np.array([read(name, n, k + 1) - read(name, n, k - 1) for name in "uvw"]) / (2 * (z[1] - z[0]))

    for n, time in enumerate(file["time"][:]):
        for k in [middle] if central else range(len(z)):
            u, v, w, T = (read(name, n, k) for name in _UNITS)
            yield Plane(
                source=f"{file.filename}, snapshot {n + 1}, plane {k + 1}",
                x=x,
                y=y,
                u=u,
                v=v,
                w=w,
                T=T,
                rho=density(fluid, T, pressure),
                time=float(time),
                z=float(z[k]),
                central=k == middle,
                periodic=True,
                spanwise_gradient=across(n, k) if gradients and file.attrs["whole"].item() else None,
            )
