"""A user's pebbles, from a table of centres and radii or a LIGGGHTS or LAMMPS dump."""

from pathlib import Path

import numpy as np

from pinnbeds.bed.pores.case import PoresSection
from pinnbeds.bed.pores.packing import Packing
from pinnbeds.errors import InputError
from pinnbeds.io.tables import Settings, Table, limits, read_with
from pinnbeds.io.tables.text import open_text
from pinnbeds.io.units import conversion

_NO_SIZE = "no column of radii or diameters: add one, or give bed.pebble_diameter"


def read_packing(path: Path, section: PoresSection, diameter: float | None) -> Packing:
    """The pebbles in the bed's frame. They have the ``diameter`` if the file gives no sizes."""
    try:
        limits.check_bytes(path, path.stat().st_size, limits.MAX_TEXT_BYTES)
        items = _last_frame(path)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}: correct pores.packing") from None
    packing = _dump(path, items, section.unit, diameter) if items else _table(path, section.unit, diameter)
    order = ["xyz".index(axis) for axis in section.axes]
    return Packing((packing.centres - section.origin)[:, order], packing.radii)


def _table(path: Path, unit: str | None, diameter: float | None) -> Packing:
    # Messages name the remedy in the header, since [pores] has no table of columns or units.
    table = read_with(path, [*"xyzd", "radius"], Settings(section=None))
    if not unit and (bare := [axis for axis in "xyz" if axis in table and not table.columns[axis].unit]):
        fault = f"column {table.columns[bare[0]].header!r} has no unit"
        raise InputError(f'{path}: {fault}: if it is in m, set pores.unit = "m" in case.toml')
    centres = np.column_stack([table.si(axis, unit) for axis in "xyz"])
    unit = unit or table.columns["x"].unit
    if "radius" in table or "d" in table:
        radii = table.si("radius", unit) if "radius" in table else table.si("d", unit) / 2
    elif other := _possible_sizes(table):
        raise InputError(
            f"{path}: column {other[0]!r} may hold the pebbles' sizes: name it radius or diameter, "
            "or remove it to use bed.pebble_diameter"
        )
    elif diameter:
        radii = np.full(len(table), diameter / 2)
    else:
        raise InputError(f"{path}: {_NO_SIZE}")
    if (row := _first_fault(centres, radii)) is not None:
        raise InputError(f"{table.place(row)}: a pebble needs x, y, z and a positive size: correct the row")
    return Packing(centres, radii)


def _possible_sizes(table: Table) -> list[str]:
    headers, read = table.sheet.headers, {column.header for column in table.columns.values()}
    named = [headers[i] for i in table.sheet.find(".*(size|radi|diam).*")]
    return [header for header in (*named, *table.lookalikes("d")) if header not in read]


def _first_fault(centres: np.ndarray, radii: np.ndarray) -> int | None:
    sound = np.isfinite(np.c_[centres, radii]).all(axis=1) & (radii > 0)
    return None if sound.all() else int(sound.argmin())


def _last_frame(path: Path) -> dict[str, list[str]]:
    """Each ``ITEM:`` line of a dump's last time step, with the lines below it. Empty for any other file."""
    items: dict[str, list[str]] = {}
    with open_text(path) as file:
        for line in filter(None, map(str.strip, file)):
            if line.startswith("ITEM:"):
                if (title := line.removeprefix("ITEM:").strip()) == "TIMESTEP":
                    items = {}
                lines = items[title] = []
            elif not items:
                break
            else:
                lines.append(line)
    return items


def _dump(path: Path, items: dict[str, list[str]], unit: str | None, diameter: float | None) -> Packing:
    def item(start: str) -> tuple[list[str], np.ndarray]:
        title = next((title for title in items if title.startswith(start) and items[title]), None)
        if title is None:
            raise InputError(f"{path}: its last time step has no ITEM: {start}: dump it again, whole")
        words = title.removeprefix(start).split()
        try:
            return words, np.array([line.split() for line in items[title]])
        except ValueError:
            raise InputError(f"{path}: a line under ITEM: {start} is cut short: dump it again") from None

    def numbers(cells: np.ndarray) -> np.ndarray:
        try:
            return cells.astype(float)
        except ValueError as error:
            raise InputError(f"{path}: {error}: dump it again") from None

    (names, rows), (sides, bounds) = item("ATOMS"), item("BOX BOUNDS")
    if rows.shape != (numbers(item("NUMBER OF ATOMS")[1]).flat[0], len(names)):
        raise InputError(f"{path}: its last time step does not hold the atoms that it states: dump it again")
    if bounds.shape != (3, 2):
        raise InputError(f"{path}: its box is not rectangular: dump an orthogonal one")
    metres = conversion(unit or "m", "m")[0]
    low, high = numbers(bounds).T * metres
    columns = dict(zip(names, rows.T, strict=True))
    style = next((s for s in ("", "u", "s", "su") if all(axis + s in columns for axis in "xyz")), None)
    if style is None:
        raise InputError(f"{path}: no columns x, y and z: add them to the dump command")
    centres = np.column_stack([numbers(columns[axis + style]) for axis in "xyz"])
    centres = low + centres * (high - low) if "s" in style else centres * metres
    if "radius" in columns:
        radii = numbers(columns["radius"]) * metres
    elif "diameter" in columns:
        radii = numbers(columns["diameter"]) * metres / 2
    elif diameter:
        radii = np.full(len(rows), diameter / 2)
    else:
        raise InputError(f"{path}: {_NO_SIZE}")
    if (row := _first_fault(centres, radii)) is not None:
        raise InputError(f"{path}: atom {row + 1} has no finite position or positive size: dump it again")
    periodic = [axis for axis, side in enumerate(sides[:3]) if side == "pp"]
    centres[:, periodic] = low[periodic] + (centres - low)[:, periodic] % (high - low)[periodic]
    packing = Packing(centres, radii)
    for axis in periodic:
        packing = packing.repeated(axis, high[axis] - low[axis])
    return packing
