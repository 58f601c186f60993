"""Rows of statistics under the readings, in whichever language they are labelled."""

from collections.abc import Callable

import numpy as np

from pinnbeds.bed.readings.section import COORDINATES, MEASURED
from pinnbeds.errors import InputError
from pinnbeds.io.tables import Table

_LONGEST = 8
_FEWEST_ABOVE = 3
_ROUNDING = 0.005
"""Of a column's range."""
_STATISTICS: dict[str, Callable[[np.ndarray], float]] = {
    "mean": np.mean,
    "median": np.median,
    "sum": np.sum,
    "least": np.min,
    "most": np.max,
    "range": np.ptp,
    "spread": np.std,
    "sample spread": lambda values: np.std(values, ddof=1),
}


def count_footers(table: Table) -> int:
    """The last rows that are unlike the others in their labels, and are statistics of them too.

    A row with just one of these two signs could be either, and is refused.
    """
    columns = [column.values for key, column in table.columns.items() if key in (*COORDINATES, *MEASURED)]
    count = max((_odd_labels(table, column) for column in table.labels), default=0)
    end = len(table) - count
    for row in range(end, len(table)):
        has_numbers = any(np.isfinite(values[row]) for values in columns)
        if has_numbers and not any(_matches(columns, end, row, name) for name in _STATISTICS):
            raise InputError(
                f"{table.place(row)}: is labelled unlike the rows above it: if it is a mean or another "
                "summary, remove the row; if it is a reading, label it like the others or move it up"
            )
    # A sensor can stand at the mean position, but in two dimensions it seldom reads the mean value too.
    if len(table) == len(table.labels):
        for row in range(max(end - _LONGEST, 2 * _FEWEST_ABOVE), end):
            if _matches(columns, row, row, "mean") >= 3 and _is_last_of_its_kind(columns, row, end):
                raise InputError(
                    f"{table.place(row)}: holds the mean of the rows above it: remove it and any other "
                    "summary; if it is a reading, move it to the top"
                )
    return count


def _matches(columns: list[np.ndarray], end: int, row: int, statistic: str) -> int:
    """How many varying columns hold the statistic of the rows before ``end``. Zero if any does not."""
    count = 0
    for values in columns:
        above = values[:end][np.isfinite(values[:end])]
        if np.isfinite(values[row]) and len(above) > 1 and (extent := np.ptp(above)):
            if abs(values[row] - _STATISTICS[statistic](above)) > _ROUNDING * extent:
                return 0
            count += 1
    return count


def _is_last_of_its_kind(columns: list[np.ndarray], row: int, end: int) -> bool:
    """Whether only further statistics follow the row."""
    return all(any(_matches(columns, row, n, name) for name in _STATISTICS) for n in range(row + 1, end))


def _odd_labels(table: Table, column: int) -> int:
    """How many of the last rows hold one-off words, under labels such as TC1 and TC2, or under none."""
    labels = table.labels[column].str.strip()
    shapes = labels.str.replace(r"[\d.,]*\d", "0", regex=True)
    is_odd = ~shapes.duplicated(keep=False) & shapes.str.contains(r"[^\d\s]$")
    count = int(is_odd[::-1].astype(bool).cummin().sum())
    above = len(labels) - count
    if not 0 < count <= _LONGEST or above < _FEWEST_ABOVE or is_odd.iloc[:above].mean() > 0.2:
        return 0
    # Remarks stand to the right of the readings, and name no row.
    is_leading = set(range(column)) <= set(table.labels)
    return count if is_leading or labels.iloc[:above].nunique() > above / 2 else 0
