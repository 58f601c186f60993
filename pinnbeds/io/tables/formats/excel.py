"""Excel workbooks. Each sheet is read as the text table that it would be saved as."""

import warnings
import zipfile
from dataclasses import replace
from functools import partial
from io import StringIO
from pathlib import Path

import pandas as pd

from pinnbeds.errors import InputError
from pinnbeds.io.tables import limits
from pinnbeds.io.tables.sheet import Sheet
from pinnbeds.io.tables.table import Settings
from pinnbeds.io.tables.text import text_sheet


def read(path: Path, settings: Settings) -> list[Sheet] | None:
    if path.suffix.lower() in (".xls", ".xlsb", ".ods"):
        raise InputError(f"{path}: this kind of workbook is not read: save it as .xlsx or CSV")
    if path.suffix.lower() not in (".xlsx", ".xlsm"):
        return None
    try:
        with zipfile.ZipFile(path) as archive:
            limits.check_bytes(
                path, sum(part.file_size for part in archive.infolist()), limits.MAX_EXCEL_BYTES
            )
        with warnings.catch_warnings(action="ignore"):  # about styles and charts
            book = pd.read_excel(path, sheet_name=None, header=None, dtype=object, engine="openpyxl")
    except (InputError, OSError):
        raise
    except Exception:  # openpyxl lets its parsers' own exceptions through
        raise InputError(
            f"{path}: not a workbook that can be read: save it again as .xlsx, with no password"
        ) from None
    sheets = []
    for title, cells in book.items():
        text = cells.replace(r"\s+", " ", regex=True).to_csv(
            sep="\t", header=False, index=False, lineterminator="\n"
        )
        if sheet := text_sheet(partial(StringIO, text), f"{path}, sheet {title!r}", "row"):
            sheets.append(replace(sheet, format="Excel", title=str(title)))
    if not sheets:
        raise InputError(
            f"{path}: no sheet holds a table of numbers: give a header and one row for each point"
        )
    return sheets
