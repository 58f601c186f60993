"""The whole field for ParaView, and the pebbles as a table."""

from pathlib import Path

import numpy as np

from pinnbeds.bed.pores.grid import INNER, in_cells
from pinnbeds.bed.pores.packing import Packing
from pinnbeds.bed.pores.solver import Solution


def write_field(solution: Solution, path: Path) -> None:
    """A legacy VTK rectilinear grid, which unlike meshio's formats needs no list of points and cells."""
    grid, solid = solution.geometry.grid, solution.geometry.solid
    velocity = np.stack([in_cells(solution.velocity, axis) for axis in range(3)])
    pressure = np.where(solid < 0.9, solution.pressure, np.nan)
    with path.open("wb") as file:

        def block(title: str, values: np.ndarray) -> None:
            file.write(f"{title}\n".encode() + values.astype(">f4").tobytes(order="F") + b"\n")

        file.write(
            b"# vtk DataFile Version 3.0\nSimulated pebble bed, SI\nBINARY\nDATASET RECTILINEAR_GRID\n"
        )
        file.write(b"DIMENSIONS %d %d %d\n" % tuple(map(len, grid.edges)))
        for axis, edges in zip("XYZ", grid.edges, strict=True):
            block(f"{axis}_COORDINATES {len(edges)} float", edges)
        file.write(b"CELL_DATA %d\n" % solid[INNER].size)
        for name, field in {"T": solution.temperature, "p": pressure, "solid": solid}.items():
            block(f"SCALARS {name} float 1\nLOOKUP_TABLE default", field[INNER])
        block("VECTORS velocity float", velocity[INNER])


def write_pebbles(packing: Packing, path: Path) -> None:
    np.savetxt(
        path,
        np.c_[packing.centres, packing.radii],
        "%.9g",
        ",",
        header="x (m),y (m),z (m),r (m)",
        comments="",
    )
