"""COMSOL's spreadsheet export, as text or CSV."""

import re
from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from pinnbeds.errors import InputError
from pinnbeds.io.tables.quantities import parse_header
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


def over_time(sheet: Sheet) -> Sheet:
    """The columns ``T (K) @ t=0``, ``T (K) @ t=5`` and so on as one, with a row for each point and time."""
    steps: dict[str | None, list[int]] = {}
    for i, header in enumerate(sheet.headers):
        steps.setdefault(parse_header(header).step, []).append(i)
    shared = steps.pop(None, [])
    times = [re.fullmatch(r"t\s*=\s*([-+.\dEe]+)\s*(\w*)", step or "") for step in steps]
    if not (steps and all(times) and len({len(columns) for columns in steps.values()}) == 1):
        raise InputError(f'{sheet.name}: step = "all" needs the same columns at each time, as T (K) @ t=5')
    first = shared + next(iter(steps.values()))

    def chunks() -> Iterator[pd.DataFrame]:
        for frame in sheet.chunks():
            for time, columns in zip(filter(None, times), steps.values(), strict=True):
                rows = frame[shared + columns].assign(time=pd.to_numeric(time[1], errors="coerce"))
                yield rows.set_axis(range(len(first) + 1), axis=1)

    unit = next(filter(None, times))[2]
    headers = [sheet.headers[i].partition("@")[0].strip() for i in first] + [
        f"time ({unit})" if unit else "time"
    ]
    aliases = {n: sheet.aliases[i].partition("@")[0] for n, i in enumerate(first) if i in sheet.aliases}
    return replace(sheet, headers=headers, aliases=aliases, chunks=chunks)
