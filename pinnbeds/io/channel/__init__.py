"""Planes of velocity and temperature, from the simulator, from RHEA or from a table."""

from collections.abc import Iterator, Mapping
from os import PathLike
from pathlib import Path

import h5py

from pinnbeds.errors import InputError
from pinnbeds.io.channel.plane import Plane
from pinnbeds.io.channel.rhea import rhea_planes
from pinnbeds.io.channel.stored import MARK, simulated_planes
from pinnbeds.io.channel.table import table_plane

__all__ = ["Plane", "read_planes"]

_HDF5 = (".nc", ".h5", ".hdf5", ".hdf")


def read_planes(
    path: str | PathLike[str],
    *,
    central: bool = False,
    gradients: bool = False,
    columns: Mapping[str, str] | None = None,
    units: Mapping[str, str] | None = None,
    section: str | None = "data",
) -> Iterator[Plane]:
    """Yield a file's planes one at a time, in order of time and then of ``z``.

    ``central`` keeps each snapshot's mid-span plane alone. ``gradients`` fills ``spanwise_gradient`` where
    the file holds whole snapshots. ``columns``, ``units`` and ``section`` go to the table reader.
    """
    if Path(path).suffix.lower() not in _HDF5:
        yield table_plane(path, columns, units, section)
        return
    if not Path(path).is_file():
        raise InputError(f"{path}: no such file: check the path")
    try:
        with h5py.File(path, "r") as file:
            yield from (simulated_planes if MARK in file.attrs else rhea_planes)(file, central, gradients)
    except (OSError, KeyError) as error:
        raise InputError(
            f"{path}: not a complete HDF5 file ({' '.join(str(error).split())}): copy or write it again"
        ) from None
