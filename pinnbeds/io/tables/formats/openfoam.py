"""OpenFOAM's samples in raw and CSV form. They are in SI, but ``p`` may be divided by the density."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from pinnbeds.errors import InputError
from pinnbeds.io.tables.cells import is_number
from pinnbeds.io.tables.sheet import SI_UNITS, Sheet

KINEMATIC = {"p": "OpenFOAM's incompressible solvers write the kinematic pressure, in m^2/s^2"}
_VECTOR = r"U(Mean)?"
_FIELD = rf"{_VECTOR}|(p|T|p_rgh|rho)(Mean)?|k|epsilon|omega|nut|nuTilda|alphat|h|e"


def convention(sheet: Sheet) -> Sheet | None:
    path, headers = Path(sheet.name), list(sheet.headers)
    has_p = bool({"p", "p_rgh"} & {*headers})
    is_set = bool({"U_x", "U_0"} & {*headers}) or headers == ["x", "y", "z", *_words(path)]
    is_raw = path.suffix.lower() in (".xy", ".raw") or re.search("(POINT|FACE)_DATA", sheet.preamble)
    if not (is_raw or (has_p and is_set)):
        return None
    headers = _from_name(path, sheet.first) if sheet.headless else headers
    aliases = {}
    for i, header in enumerate(headers):
        plain = header.replace("Mean", "")
        plain = header if plain in headers else plain
        match = re.fullmatch(r"U_?([xyz012])", plain)
        aliases[i] = "uvw"["xyz012".index(match[1]) % 3] if match else plain
    units = {key: unit for key, unit in SI_UNITS.items() if key != "p"}
    return replace(sheet, format="OpenFOAM", headers=headers, aliases=aliases, units=units, doubts=KINEMATIC)


def _words(path: Path) -> list[str]:
    return re.findall(r"p_rgh(?:Mean)?|[^_]+", path.stem)[1:]


def _from_name(path: Path, first: Sequence[str]) -> list[str]:
    """A sampled set has no header. Its file is named after the set and the fields, as line_T_p.xy.

    Three coordinates come first, or one that the file does not name. That is taken to run along the flow.
    """
    words, layouts = _words(path), []
    for start in range(len(words)):
        fields = [word + part for word in words[start:] for part in _parts(word)]
        if len(first) - len(fields) in (1, 3):
            layouts.append(fields)
        if re.fullmatch(_FIELD, words[start]):
            break  # no part of the set's name
    if len(layouts) != 1:
        raise InputError(
            f"{path}: its name does not settle what its {len(first)} columns hold: "
            "add a first line that names them, as # x y z T p U_x U_y U_z"
        )
    fields = layouts[0]
    if len(first) - len(fields) == 3:
        return ["x", "y", "z", *fields]
    row = zip(fields, first[1:], strict=True)
    speeds = {
        name[-1]: abs(float(cell.replace(",", ".")))
        for name, cell in row
        if name[0] == "U" and is_number(cell)
    }
    return [max(speeds, key=speeds.__getitem__) if any(speeds.values()) else "y", *fields]


def _parts(field: str) -> list[str]:
    return ["_x", "_y", "_z"] if re.fullmatch(_VECTOR, field) else [""]
