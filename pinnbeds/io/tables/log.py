"""A table whose columns are known by their headers alone, as a logger saves it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from pinnbeds.errors import InputError
from pinnbeds.io.tables.cells import Cells, is_blank
from pinnbeds.io.tables.clock import clock_seconds, is_clock, is_date
from pinnbeds.io.tables.columns import named
from pinnbeds.io.tables.quantities import parse_header
from pinnbeds.io.tables.sheet import Sheet
from pinnbeds.io.tables.table import Settings
from pinnbeds.io.units import conversion, si_unit, spelt


@dataclass(frozen=True)
class Log:
    """Every cell of a file. Columns count from 0."""

    sheet: Sheet
    settings: Settings
    parts: Sequence[Cells]

    @property
    def name(self) -> str:
        return self.sheet.name

    @property
    def headers(self) -> Sequence[str]:
        return self.sheet.headers

    @cached_property
    def lines(self) -> np.ndarray:
        return np.concatenate([cells.frame.index for cells in self.parts])

    def __len__(self) -> int:
        return len(self.lines)

    def place(self, row: int) -> str:
        return f"{self.name}: {self.sheet.line} {self.lines[row]}"

    def find(self, name: str | int) -> list[int]:
        return named(self.sheet, name)

    def unit(self, column: int) -> str | None:
        """From the header's brackets or last word. A letter that ends only one header may be a label."""
        header = self.headers[column]
        if "\ufffd" in header:
            raise self.settings.undecoded(f"{self.name}: the header {header!r}")
        if unit := parse_header(header).unit:
            return unit
        for cut in re.finditer(r"[\s_/,]+", header):
            word = header[cut.end() :]
            is_shared = word.isupper() and sum(one.endswith(cut[0] + word) for one in self.headers) > 1
            if word != "in" and (len(word) > 1 or is_shared or si_unit(word) in ("s", "")) and spelt(word):
                return spelt(word)
        return None

    def numbers(self, column: int, strict: bool = True) -> np.ndarray:
        values = np.concatenate([cells.numbers(column, strict) for cells in self.parts])
        return np.where(np.isinf(values), np.nan, values)

    def text(self, column: int) -> np.ndarray:
        return np.concatenate([cells.text(column) for cells in self.parts])

    def is_clock(self, column: int) -> bool:
        """Whether it holds times of day, with or without their dates."""
        return is_clock(self._first(column))

    def is_date(self, column: int) -> bool:
        return is_date(self._first(column))

    def seconds(self, column: int, unit: str | None = None) -> np.ndarray:
        """``unit`` holds if the header states none. Dates count from 1970, and times of day from midnight."""
        header, unit = self.headers[column], self.unit(column) or unit
        try:
            if not (self.is_clock(column) or self.is_date(column)):
                if not unit:
                    remedy = self.settings.remedy("units.time", "s", f"name it '{header} (s)'")
                    raise ValueError(f"it has no unit: if it is in s, {remedy}")
                return self.numbers(column) * conversion(unit, "s")[0]
            text = pd.Series(self.text(column))
            seconds = clock_seconds(text, {"hh:mm": "h", "mm:ss": "min"}.get(str(unit).lower(), unit))
        except InputError:
            raise
        except ValueError as fault:
            raise InputError(f"{self.name}: column {header!r}: {fault}") from None
        for row in np.flatnonzero(np.isnan(seconds)).tolist():
            if not is_blank(text[row]):
                cell = f"{text[row][:40]!r} in column {header!r}"
                raise InputError(f"{self.place(row)}: {cell} is not a time: correct or empty the cell")
        return seconds

    def _first(self, column: int) -> str:
        filled = (cells.frame[column].dropna() for cells in self.parts)
        return next((str(cells.iloc[0]).strip() for cells in filled if len(cells)), "")
