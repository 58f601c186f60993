"""The largest input, refused before it is parsed."""

from pathlib import Path

from pinnbeds.errors import InputError

MAX_ROWS = 10_000_000
MAX_COLUMNS = 2_000
MAX_TEXT_BYTES = 2_000_000_000
MAX_VTK_BYTES = 1_000_000_000
MAX_EXCEL_BYTES = 200_000_000
"""Unzipped, since a small workbook can unzip to any size."""

_REMEDY = "export fewer points or fields; 20,000 points are enough for a fit"


def check_bytes(path: Path, size: int, limit: int) -> None:
    if size > limit:
        raise InputError(
            f"{path}: {size / 1e6:,.0f} MB is over the limit of {limit / 1e6:,.0f} MB: {_REMEDY}"
        )


def check_shape(name: str, rows: int = 0, columns: int = 0) -> None:
    for count, limit, what in ((rows, MAX_ROWS, "rows"), (columns, MAX_COLUMNS, "columns")):
        if count > limit:
            raise InputError(f"{name}: more than the limit of {limit:,} {what}: {_REMEDY}")


def check_lines(path: Path, header_lines: int) -> None:
    lines = -header_lines
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            lines += block.count(b"\n")
            check_shape(str(path), rows=lines)
