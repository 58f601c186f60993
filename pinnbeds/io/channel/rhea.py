"""Snapshots of the RHEA solver: root datasets shaped ``(Nz + 2, Ny + 2, Nx + 2)``, ghost cells outermost."""

from collections.abc import Iterator

import h5py
import numpy as np

from pinnbeds.errors import InputError
from pinnbeds.io.channel.plane import Plane

_INSIDE = slice(1, -1)
_NEEDED = ("x", "y", "z", "u", "v", "w", "T", "rho")


def rhea_planes(file: h5py.File, central: bool, gradients: bool) -> Iterator[Plane]:
    """Read one plane at a time, without ghost cells, with ``y`` from the colder wall."""
    if missing := [name for name in _NEEDED if not isinstance(file.get(name), h5py.Dataset)]:
        raise InputError(
            f"{file.filename}: no dataset {', '.join(missing)}: give a RHEA snapshot, "
            "or a file from pinnbeds simulate channel"
        )
    shape = file["x"].shape
    if len(shape) != 3 or min(shape) < 3 or any(file[name].shape != shape for name in _NEEDED):
        raise InputError(
            f"{file.filename}: {', '.join(_NEEDED)} must share one shape (Nz+2, Ny+2, Nx+2): "
            "give the snapshot as RHEA wrote it"
        )
    x, y, z = file["x"][1, 1, _INSIDE], file["y"][1, :, 1], file["z"][:, 1, 1]
    middle = (len(z) - 2) // 2 + 1
    # Seen from a cold wall on top, the flow is the mirror image: rows reverse and v changes sign.
    mirrored = file["T"][middle, :2, _INSIDE].mean() > file["T"][middle, -2:, _INSIDE].mean()
    sign = -1 if mirrored else 1
    y = sign * y[::sign]
    y = y[_INSIDE] - (y[0] + y[1]) / 2  # the wall lies midway between a ghost and the first cell
    time = float(np.ravel(file.attrs["Time"])[0]) if "Time" in file.attrs else None

    def read(name: str, k: int) -> np.ndarray:
        values = file[name][k, _INSIDE, _INSIDE][::sign].astype(float)
        if not np.isfinite(values).all():
            raise InputError(f"{file.filename}: {name} is not finite in plane {k}: use an earlier snapshot")
        return sign * values if name == "v" else values

    def across(k: int) -> np.ndarray:
        return np.array([read(name, k + 1) - read(name, k - 1) for name in "uvw"]) / (z[k + 1] - z[k - 1])

    for k in [middle] if central else range(1, len(z) - 1):
        yield Plane(
            source=f"{file.filename}, plane {k}",
            x=x,
            y=y,
            **{name: read(name, k) for name in ("u", "v", "w", "T", "rho")},
            time=time,
            z=float(z[k]),
            central=k == middle,
            periodic=True,
            spanwise_gradient=across(k) if gradients else None,
        )
