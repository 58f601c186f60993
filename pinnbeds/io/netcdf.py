"""Data sets as NetCDF-4."""

import io
from pathlib import Path

import h5netcdf
import xarray as xr


def write_netcdf(dataset: xr.Dataset, path: Path) -> None:
    # HDF5 crashes the process when the disk fills under it, so it writes to memory.
    # Dataset.to_netcdf would import all of dask.distributed to look for a cluster.
    with h5netcdf.File(image := io.BytesIO(), "w") as file:
        dataset.dump_to_store(xr.backends.H5NetCDFStore(file))
    path.write_bytes(image.getbuffer())
