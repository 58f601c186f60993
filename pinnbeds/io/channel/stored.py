"""The simulator's output: NetCDF-4 with ``u``, ``v``, ``w`` and ``T`` on ``(time, z, x, y)``.

Values are whole steps above an offset, as the CF convention packs them, so xarray reads them too. Szip
codes the differences along the last axis, and they are smallest along ``y``: the files are a third smaller
than with gzip. Density follows from ``T`` and the fluid that the file records.
"""

import io
import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import h5netcdf
import h5py
import numpy as np

from pinnbeds.io.channel.plane import Plane
from pinnbeds.physics.realgas import Substance, density

MARK = "pinnbeds_channel"
GRADIENTS = ("du_dz", "dv_dz", "dw_dz")
_FIELDS = ("u", "v", "w", "T")


def write_snapshots(
    path: Path,
    snapshots: Callable[[], Iterable[Mapping[str, np.ndarray]]],
    coordinates: Mapping[str, np.ndarray],
    steps: tuple[float, float],
    fluid: Substance,
    pressure: float,
    attributes: Mapping[str, Any],
) -> None:
    """Write what ``snapshots()`` yields, one at a time. Each holds its ``time``, and ``(z, y, x)`` fields.

    ``steps`` are those of velocity and temperature. ``attributes`` hold ``central_plane`` and ``whole``.
    """
    x, y = coordinates["x"], coordinates["y"]
    kinds = dict.fromkeys("uvw", (steps[0], "m/s")) | {"T": (steps[1], "K")}
    kinds |= dict.fromkeys(GRADIENTS, (steps[0] / (x[1] - x[0]), "1/s"))
    extremes: dict[str, tuple[float, float]] = {}
    for snapshot in snapshots():
        for name in (name for name in kinds if name in snapshot):
            least, most = extremes.get(name, (np.inf, -np.inf))
            extremes[name] = min(least, float(snapshot[name].min())), max(most, float(snapshot[name].max()))
    # HDF5 crashes the process when the disk fills under it, so it writes to memory.
    with h5netcdf.File(image := io.BytesIO(), "w") as file:
        file.attrs.update({MARK: 1, "fluid": json.dumps(asdict(fluid)), "pressure": pressure, **attributes})
        file.dimensions = {"time": None} | {name: len(values) for name, values in coordinates.items()}
        file.create_variable("time", ("time",), float, chunks=(64,)).attrs["units"] = "s"
        for name, values in coordinates.items():
            file.create_variable(name, (name,), data=values).attrs["units"] = "m"
        for name, (least, most) in extremes.items():
            step, unit = kinds[name]
            offset = step * np.floor(least / step)
            variable = file.create_variable(
                name,
                ("time", "z", "x", "y"),
                "u2" if (most - offset) / step < np.iinfo("u2").max - 1 else "u4",
                chunks=(1, 1, len(x), len(y)),
                compression="szip",
                compression_opts=("nn", 8),
            )
            variable.attrs.update(units=unit, scale_factor=step, add_offset=offset)
        for n, snapshot in enumerate(snapshots()):
            file.resize_dimension("time", n + 1)
            file["time"][n] = snapshot["time"]
            for name in extremes:
                variable = file[name]
                counts = (snapshot[name] - variable.attrs["add_offset"]) / variable.attrs["scale_factor"]
                variable[n] = np.rint(counts).astype(variable.dtype).swapaxes(1, 2)
    path.write_bytes(image.getbuffer())


def simulated_planes(file: h5py.File, central: bool, gradients: bool) -> Iterator[Plane]:
    x, y, z = file["x"][:], file["y"][:], file["z"][:]
    constants, pressure = json.loads(file.attrs["fluid"]), file.attrs["pressure"].item()
    fluid = Substance(**constants | {"nasa": tuple(constants["nasa"])})
    middle = file.attrs["central_plane"].item()
    stored = {
        name: (file[name], file[name].attrs["scale_factor"].item(), file[name].attrs["add_offset"].item())
        for name in _FIELDS + GRADIENTS
        if name in file
    }

    def read(name: str, n: int, k: int) -> np.ndarray:
        counts, step, offset = stored[name]
        return offset + step * np.ascontiguousarray(counts[n, k % len(z)].T)

    def across(n: int, k: int) -> np.ndarray | None:
        if GRADIENTS[0] in stored:
            return np.array([read(name, n, k) for name in GRADIENTS])
        if not file.attrs["whole"].item():
            return None
        return np.array([read(name, n, k + 1) - read(name, n, k - 1) for name in "uvw"]) / (2 * (z[1] - z[0]))

    for n, time in enumerate(file["time"][:]):
        for k in [middle] if central else range(len(z)):
            u, v, w, T = (read(name, n, k) for name in _FIELDS)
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
                spanwise_gradient=across(n, k) if gradients else None,
            )
