"""Data sets as NetCDF-4."""

from pathlib import Path

import h5netcdf
import xarray as xr


def write_netcdf(dataset: xr.Dataset, path: Path) -> None:
    # Dataset.to_netcdf imports all of dask.distributed to look for a cluster.
    with h5netcdf.File(path, "w") as file:
        dataset.dump_to_store(xr.backends.H5NetCDFStore(file))
