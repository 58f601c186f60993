"""Velocity fields as PIV programs save them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from pinnbeds.io.tables import Source, read_table


@dataclass(frozen=True)
class Frame:
    name: str
    x: np.ndarray
    y: np.ndarray
    u: np.ndarray
    v: np.ndarray
    w: np.ndarray | None
    length_unit: str | None
    velocity_unit: str | None


def read_frames(
    source: Source, *, columns: Mapping[str, str] | None = None, units: Mapping[str, str] | None = None
) -> Iterator[Frame]:
    table = read_table(source, "xyuvw", columns=columns, units=units)
    w = table.si("w") if "w" in table else None
    yield Frame(table.name, table.si("x"), table.si("y"), table.si("u"), table.si("v"), w, "m", "m/s")
