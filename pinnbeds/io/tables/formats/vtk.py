"""VTK meshes, and the tables that ParaView saves from them. Neither states units."""

import re
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pinnbeds.errors import InputError
from pinnbeds.io.tables import limits
from pinnbeds.io.tables.formats.openfoam import KINEMATIC
from pinnbeds.io.tables.quantities import is_known
from pinnbeds.io.tables.sheet import Sheet, frame_sheet
from pinnbeds.io.tables.table import Settings

_REMEDY = "open it in ParaView and save the data as .csv, after the filter Cell Centers for cell data"


def read(path: Path, settings: Settings) -> list[Sheet] | None:
    suffix = path.suffix.lower()
    if suffix in (".vtp", ".vti", ".vtr", ".vts", ".vtm", ".pvtu", ".pvd"):
        raise InputError(f"{path}: of VTK's formats only .vtu and .vtk are read: {_REMEDY}")
    if suffix not in (".vtu", ".vtk"):
        return None
    limits.check_bytes(path, path.stat().st_size, limits.MAX_VTK_BYTES)
    import meshio

    try:
        mesh = _vtu(path) if suffix == ".vtu" else meshio.vtk.read(str(path))
    except Exception as error:  # meshio lets its parsers' own exceptions through
        reason = " ".join(str(error).split())[:100] or "damaged"
        raise InputError(f"{path}: not a VTK grid that can be read ({reason}): {_REMEDY}") from None
    points, fields = mesh.points, mesh.point_data
    if sum(map(_is_field, mesh.cell_data)) > sum(map(_is_field, fields)):
        points = np.concatenate([_centres(mesh.points, np.asarray(block.data)) for block in mesh.cells])
        fields = {name: np.concatenate(blocks) for name, blocks in mesh.cell_data.items()}
    columns: dict[str, np.ndarray] = {}
    for name, array in {**fields, "Points": points}.items():
        parts = np.reshape(array, (len(points), -1)).T.astype(float)
        columns |= {name: parts[0]} if len(parts) == 1 else {f"{name}:{i}": a for i, a in enumerate(parts)}
    return [frame_sheet(pd.DataFrame(columns, copy=False), str(path), "VTK")]


def _vtu(path: Path) -> Any:
    """meshio reads few meshes with polyhedra. Only their corners matter here, so they pass as polygons."""
    import meshio

    xml, mark, appended = path.read_bytes().partition(b"<AppendedData")
    if not re.search(rb'Name="face|<VTKFile[^>]*\sversion="2', xml):
        return meshio.vtu.read(str(path))
    counts = map(int, re.findall(rb'NumberOfCells="(\d+)', xml))
    polygons = b'<DataArray type="UInt8" Name="types" format="ascii">%b</DataArray></Cells>'
    xml = re.sub(rb'(<VTKFile[^>]*\sversion=")[^"]*', rb"\g<1>1.0", xml).replace(b'"types"', b'"unused"')
    xml = re.sub(b"</Cells>", lambda _: polygons % (b"7 " * next(counts)), xml)
    with tempfile.TemporaryDirectory() as folder:
        (copy := Path(folder, "mesh.vtu")).write_bytes(xml + mark + appended)
        return meshio.vtu.read(str(copy))


def paraview(sheet: Sheet) -> Sheet | None:
    masks = sheet.find("vtkvalidpointmask")
    if not (masks or sheet.find("(points|cellcenters)0")):
        return None
    aliases = {}
    for i, header in enumerate(sheet.headers):
        if match := re.fullmatch(r"(?i)(u|v|vel|velocity|cellcenters)\s*([(\[].*)?[:_ ]([012])", header):
            names = "xyz" if match[1].lower() == "cellcenters" else "uvw"
            aliases[i] = names[int(match[3])]
    from_openfoam = bool({"p", "p_rgh"} & set(sheet.headers) and {"U:0", "U_0"} & set(sheet.headers))
    return replace(
        sheet,
        format="ParaView" if sheet.format == "table" else sheet.format,
        aliases=aliases,
        doubts=KINEMATIC if from_openfoam else {},
        valid=(lambda cells: cells.numbers(masks[0]) != 0) if masks else None,
    )


def _is_field(name: str) -> bool:
    return is_known(name) or name.lower() == "velocity"


def _centres(points: np.ndarray, cells: np.ndarray) -> np.ndarray:
    return sum(points[corner] for corner in cells.T) / cells.shape[1]
