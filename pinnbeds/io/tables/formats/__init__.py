"""The register of file formats.

A reader opens a kind of file, and returns None for any other. A convention adds what one program means by
its headers, and returns None for another program's. Most programs write delimited text, so need only that.
"""

from collections.abc import Callable
from pathlib import Path

from pinnbeds.errors import InputError
from pinnbeds.io.tables.formats import cfdpost, comsol, excel, fluent, openfoam, piv, tecplot, vtk
from pinnbeds.io.tables.sheet import Sheet
from pinnbeds.io.tables.table import Settings
from pinnbeds.io.tables.text import read_text

READERS: list[Callable[[Path, Settings], list[Sheet] | None]] = [
    excel.read,
    vtk.read,
    tecplot.read,
    cfdpost.read,
]
CONVENTIONS: list[Callable[[Sheet], Sheet | None]] = [
    comsol.convention,
    fluent.convention,
    vtk.paraview,
    openfoam.convention,
    piv.davis,
    piv.dantec,
    piv.tsi,
    piv.pivlab,
    piv.openpiv,
]


def open_sheets(path: Path, settings: Settings) -> list[Sheet]:
    if not path.is_file():
        raise InputError(f"{path}: {'not a file' if path.exists() else 'no such file'}: check the path")
    sheets = next(filter(None, (read(path, settings) for read in READERS)), None) or read_text(path, settings)
    sheets = [with_conventions(sheet) for sheet in sheets]
    return [comsol.over_time(sheet) for sheet in sheets] if settings.step == "all" else sheets


def with_conventions(sheet: Sheet) -> Sheet:
    return next(filter(None, (convention(sheet) for convention in CONVENTIONS)), sheet)
