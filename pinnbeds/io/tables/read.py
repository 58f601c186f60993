"""From a file or data frame to a table."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from pinnbeds.errors import InputError
from pinnbeds.io.tables import limits
from pinnbeds.io.tables.cells import Cells
from pinnbeds.io.tables.columns import choose_columns, column_unit, named
from pinnbeds.io.tables.formats import open_sheets, with_conventions
from pinnbeds.io.tables.log import Log
from pinnbeds.io.tables.quantities import QUANTITIES, is_known
from pinnbeds.io.tables.sheet import Sheet, frame_sheet
from pinnbeds.io.tables.table import AmbiguousError, Column, Settings, Source, Table, listed

_LAST_ROWS = 200


def read_table(
    source: Source,
    wanted: Iterable[str],
    *,
    columns: Mapping[str, str | int] | None = None,
    units: Mapping[str, str] | None = None,
    section: str | None = "data",
) -> Table:
    """Read the ``wanted`` keys of ``QUANTITIES`` that the source holds.

    ``columns`` gives a quantity's header or number, or "" to leave it out. ``units`` gives the units
    that headers leave out. Messages point to these two keys in the case file's ``section``.
    """
    table = read_with(source, wanted, Settings(columns or {}, units or {}, section))
    for message in table.unused.values():
        raise InputError(message)
    return table


def read_with(source: Source, wanted: Iterable[str], settings: Settings) -> Table:
    """As ``read_table``, for settings that several files share: those that do not suit are only listed."""
    with _opening(source, settings):
        return _table(_sheet(source, settings), list(wanted), settings)


def read_log(source: Source, settings: Settings, not_sheet: str = "") -> Log:
    """Every column of a table, whatever it is named. ``not_sheet`` is known to hold something else."""
    with _opening(source, settings):
        sheet = _sheet(source, settings, not_sheet)
        for message in _unknown_filters(sheet, settings).values():
            raise InputError(message)
        return Log(sheet, settings, list(_rows(sheet, settings)))


@contextmanager
def _opening(source: Source, settings: Settings) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{source}: {error.strerror}: check the path") from None
    except UnicodeError:
        raise settings.undecoded(f"{source}: this") from None


def _sheet(source: Source, settings: Settings, not_sheet: str = "") -> Sheet:
    if isinstance(source, pd.DataFrame):
        limits.check_shape("the data frame", *source.shape)
        return with_conventions(frame_sheet(source, "the data frame", "table"))
    sheets = open_sheets(Path(source), settings)
    titles = {sheet.title: sheet for sheet in sheets}
    if settings.sheet is not None and any(titles):
        for title, sheet in titles.items():
            if title.strip().lower() == settings.sheet.strip().lower():
                return sheet
        raise InputError(f"{source}: no table on a sheet {settings.sheet!r}: choose from {listed([*titles])}")
    sheets = [sheet for sheet in sheets if sheet.title.strip().lower() != not_sheet] or sheets
    likely = [sheet for sheet in sheets if sum(map(is_known, sheet.headers)) >= 2] or sheets
    if len(likely) > 1:
        remedy = settings.remedy("sheet", likely[0].title, "save it alone")
        names = listed([sheet.title for sheet in likely])
        message = f"{source}: the sheets {names} each hold a table: for the first, {remedy}"
        raise AmbiguousError(message, "sheet", likely[0].title)
    return likely[0]


def _unknown_filters(sheet: Sheet, settings: Settings) -> dict[str, str]:
    return {
        f"where.{name}": f"{sheet.name}: where.{name}: no such column among {listed(sheet.headers)}"
        for name in settings.where
        if not named(sheet, name)
    }


def _rows(sheet: Sheet, settings: Settings) -> Iterator[Cells]:
    """Those that ``where`` keeps, some at a time."""
    filters = {found[0]: value for name, value in settings.where.items() if (found := named(sheet, name))}
    count = 0
    for frame in sheet.chunks():
        cells = Cells(frame, sheet.headers, sheet.decimal, f"{sheet.name}: {sheet.line}")
        for column, value in filters.items():
            cells = replace(cells, frame=cells.frame[cells.equals(column, value)])
        limits.check_shape(sheet.name, rows=(count := count + len(cells.frame)))
        yield cells
    if not count:
        fault = f"no row has {dict(settings.where)}: correct where" if filters else "no rows: add the points"
        raise InputError(f"{sheet.name}: {fault}")


def _table(sheet: Sheet, wanted: list[str], settings: Settings) -> Table:
    chosen, unused = choose_columns(sheet, wanted, settings)
    unused |= _unknown_filters(sheet, settings)
    parts: dict[str, list[np.ndarray]] = {key: [] for key in chosen}
    valid, lines = [], []
    last: list[pd.DataFrame] = []
    read = [column for key, column in chosen.items() if key != "sensor"]
    for cells in _rows(sheet, settings):
        for key, column in chosen.items():
            is_label = QUANTITIES[key].si is None
            parts[key].append(np.array(cells.frame[column] if is_label else cells.numbers(column)))
        valid.append(sheet.valid(cells) if sheet.valid else np.ones(len(cells.frame), bool))
        lines.append(cells.frame.index.to_numpy())
        last = [*last[-1:], cells.frame.tail(_LAST_ROWS).drop(columns=read).astype("string")]
    columns = {}
    for key, column in chosen.items():
        unit, clash = column_unit(sheet, key, column, settings)
        columns[key] = Column(sheet.headers[column], unit, np.concatenate(parts.pop(key)))
        unused |= clash
    labels = pd.concat(last).tail(_LAST_ROWS).fillna("")
    return Table(sheet, settings, columns, np.concatenate(valid), np.concatenate(lines), unused, labels)
