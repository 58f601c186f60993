"""OpenFOAM's samples in raw and CSV form. They are in SI, but ``p`` may be divided by the density."""

import re
from dataclasses import replace
from pathlib import Path

from pinnbeds.errors import InputError
from pinnbeds.io.tables.sheet import SI_UNITS, Sheet

KINEMATIC = {"p": "OpenFOAM's incompressible solvers write the kinematic pressure, in m^2/s^2"}
_COMPONENT = r"U_?([xyz012])"


def convention(sheet: Sheet) -> Sheet | None:
    path = Path(sheet.name)
    has_fields = "p" in sheet.headers and any(re.fullmatch("U_[x0]", header) for header in sheet.headers)
    named_by_fields = list(sheet.headers) == ["x", "y", "z", *path.stem.split("_")[1:]]
    is_raw = path.suffix.lower() in (".xy", ".raw") or re.search("(POINT|FACE)_DATA", sheet.preamble)
    if not (is_raw or has_fields or (named_by_fields and "p" in sheet.headers)):
        return None
    headers = _from_name(path, len(sheet.headers)) if sheet.headless else sheet.headers
    aliases = {
        i: "uvw"["xyz012".index(match[1]) % 3]
        for i, header in enumerate(headers)
        if (match := re.fullmatch(_COMPONENT, header))
    }
    if "p_rgh" in headers:  # the pressure less its hydrostatic part, which Darcy's law here leaves out too
        aliases |= {
            i: "p" if header == "p_rgh" else ""
            for i, header in enumerate(headers)
            if header in ("p", "p_rgh")
        }
    units = {key: unit for key, unit in SI_UNITS.items() if key != "p"}
    return replace(sheet, format="OpenFOAM", headers=headers, aliases=aliases, units=units, doubts=KINEMATIC)


def _from_name(path: Path, count: int) -> list[str]:
    """A sampled set has no header. Its file is named after the set and the fields, as line_T_p.xy."""
    fields: list[str] = []
    for word in reversed(re.findall(r"p_rgh|[^_]+", path.stem)[1:]):
        fields = (["U_x", "U_y", "U_z"] if word == "U" else [word]) + fields
        if len(fields) + 3 == count and len(fields) >= len(re.findall(r"_(?:p|T|U)(?=_|$)", path.stem)):
            return ["x", "y", "z", *fields]
    raise InputError(
        f"{path}: its {count} columns are not x, y, z and the fields in its name: "
        "sample the set with 'axis xyz', or add a header"
    )
