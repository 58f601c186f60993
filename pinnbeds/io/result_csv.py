"""Tables as CSV that a spreadsheet opens safely."""

import itertools
import re
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import pandas as pd

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_DEFUSED = re.compile(f"^'(?=[{re.escape(''.join(_FORMULA_STARTS))}])")
_BLOCK = 20_000
_SMALL = 1000


def write_csv(table: pd.DataFrame, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        append_csv(table, file, header=True)


def append_csv(table: pd.DataFrame, file: TextIO, header: bool) -> None:
    """Write numbers exactly in a small table, and to 12 digits in a large one.

    One format call for a block of rows is five times faster than ``DataFrame.to_csv``.
    """
    if header:
        file.write(",".join(_text(str(name)) for name in table.columns) + "\n")
    number = "%r" if len(table) <= _SMALL else "%.12g"
    for start in range(0, len(table) if table.size else 0, _BLOCK):
        block = table.iloc[start : start + _BLOCK]
        formats, columns = zip(*(_cells(column, number) for _, column in block.items()), strict=True)
        cells = tuple(itertools.chain.from_iterable(zip(*columns, strict=True)))
        file.write((",".join(formats) + "\n") * len(block) % cells)


def read_csv(path: Path) -> pd.DataFrame:
    """The inverse of ``write_csv``."""
    if path.stat().st_size == 1:  # a table without columns is a bare newline
        return pd.DataFrame()
    table = pd.read_csv(path, keep_default_na=False, na_values=[""])
    return table.replace(_DEFUSED, "", regex=True).rename(columns=lambda name: _DEFUSED.sub("", name))


def _cells(column: pd.Series, number: str) -> tuple[str, list[Any]]:
    if isinstance(column.dtype, np.dtype) and column.dtype.kind == "f":
        values = column.tolist()
        if not column.hasnans:
            return number, values
        return "%s", [number % value if value == value else "" for value in values]
    codes, distinct = pd.factorize(column)
    texts = [_text(value) if isinstance(value, str) else _quoted(str(value)) for value in distinct]
    return "%s", np.array([*texts, ""], dtype=object)[codes].tolist()


def _text(value: str) -> str:
    return _quoted(f"'{value}" if value.startswith(_FORMULA_STARTS) else value)


def _quoted(value: str) -> str:
    return '"' + value.replace('"', '""') + '"' if any(mark in value for mark in ',;"\r\n') else value
