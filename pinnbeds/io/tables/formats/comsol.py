"""COMSOL's spreadsheet export, as text or CSV."""

import re
from dataclasses import replace

from pinnbeds.errors import InputError
from pinnbeds.io.tables.sheet import Sheet
from pinnbeds.io.units import spelt

# A variable may carry its component and physics interface, and a number: comp1.dl.pA, T2.
_VARIABLE = re.compile(r"(?:\w+\.)*(pA|[pTuvwU]|rho)\d?(\s*[(@].*)?")
_MEANING = {"pA": "absolute pressure", "U": "speed"}


def convention(sheet: Sheet) -> Sheet | None:
    if not re.search(r"(?im)^\W*%\s*(version\W+comsol|length unit)", sheet.preamble):
        return None
    if sheet.headless:
        raise InputError(f"{sheet.name}: COMSOL wrote no columns: export with the data format Spreadsheet")
    aliases = {
        i: _MEANING.get(match[1], match[1]) + (match[2] or "")
        for i, header in enumerate(sheet.headers)
        if (match := _VARIABLE.fullmatch(header))
    }
    sheet = replace(sheet, format="COMSOL", aliases=aliases)
    length = re.search(r'(?i)length unit[:,;"\s]+([^\s,;"]+)', sheet.preamble)
    if length and length[1].lower() in ("null", "1"):
        doubt = "the COMSOL model has no unit system"
        return replace(sheet, doubts=dict.fromkeys(("length", "velocity", "p", "T"), doubt))
    return replace(sheet, units={"length": spelt(length[1]) or length[1]} if length else {})
