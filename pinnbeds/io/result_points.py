"""Predictions, a row a point, in the format that the file's name asks for."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path

import pandas as pd
import xarray as xr

from pinnbeds.errors import InputError
from pinnbeds.io.netcdf import write_netcdf
from pinnbeds.io.result_csv import append_csv

Writer = Callable[[Iterable[pd.DataFrame], Path], None]


def writer_for(path: Path) -> Writer:
    writers = {".csv": _write_csv, ".nc": _write_netcdf, ".vtu": _write_vtu}
    if path.suffix.lower() not in writers:
        raise InputError(f"{path}: unknown output format: end the name in {', '.join(writers)}")
    return writers[path.suffix.lower()]


def _write_csv(tables: Iterable[pd.DataFrame], path: Path) -> None:
    columns: list[str] = []
    with path.open("w", encoding="utf-8", newline="") as file:
        for index, table in enumerate(tables):
            columns = columns or list(table.columns)
            if differing := set(columns) ^ set(table.columns):
                raise InputError(
                    f"input {index + 1} differs from the first in {', '.join(sorted(differing))}: "
                    "predict on them separately"
                )
            append_csv(table[columns], file, header=index == 0)


def _write_netcdf(tables: Iterable[pd.DataFrame], path: Path) -> None:
    write_netcdf(_as_dataset(tables), path)


def _write_vtu(tables: Iterable[pd.DataFrame], path: Path) -> None:
    from pinnbeds.io.result_vtu import write_vtu

    write_vtu(_as_dataset(tables), path)


def _as_dataset(tables: Iterable[pd.DataFrame]) -> xr.Dataset:
    """The unit in a header such as ``T (K)`` becomes the variable's attribute."""
    variables = {}
    for header, column in pd.concat(tables, ignore_index=True).items():
        match = re.fullmatch(r"(.+?) \((.*)\)", str(header))
        name, attributes = (match[1], {"units": match[2]}) if match else (str(header), {})
        variables[name] = ("point", column.to_numpy(), attributes)
    return xr.Dataset(variables)
