"""A table whose columns are known by what they measure."""

from dataclasses import dataclass
from os import PathLike

import numpy as np
import pandas as pd

from pinnbeds.errors import InputError
from pinnbeds.io.units import conversion

Source = str | PathLike[str] | pd.DataFrame
SI = dict.fromkeys("xyzrd", "m") | dict.fromkeys("uvw", "m/s") | {"p": "Pa", "T": "K", "rho": "kg/m^3"}


@dataclass(frozen=True)
class Column:
    header: str
    unit: str | None
    values: np.ndarray


@dataclass(frozen=True)
class Table:
    name: str
    format: str
    columns: dict[str, Column]
    valid: np.ndarray

    def __contains__(self, key: str) -> bool:
        return key in self.columns

    def __len__(self) -> int:
        return len(self.valid)

    def si(self, key: str, assume: str | None = None) -> np.ndarray:
        if key not in self:
            raise InputError(f"{self.name}: no column for {key}")
        column = self.columns[key]
        if (unit := column.unit or assume) is None:
            raise InputError(f"{self.name}: column {column.header!r} has no unit")
        factor, offset = conversion(unit, SI[key])
        return column.values * factor + offset
