"""What the compiled loops share.

A field is one flat float32 array, ordered (y, z, x), with ``HALO`` extra cells on every side. A neighbour
is then a fixed step away in any direction, so one formula serves all three, and a whole x-z plane is one
loop that the compiler vectorises. Indices are unsigned, which spares the test for negative ones.
"""

from typing import Any

import numpy as np

from pinnbeds.errors import require

numba = require("numba", "simulate")

Padded = np.ndarray
Offset = Any
Real = Any
Steps = tuple[Offset, Offset, Offset]
"""The steps to the next cell along x, y and z."""

HALO = 2
ZERO, HALF, ONE = np.float32(0), np.float32(0.5), np.float32(1)


class _Unaliased(numba.core.compiler.Compiler):  # type: ignore[name-defined]
    """Promises that no output overlaps another argument. Without that, these loops stay scalar."""

    def define_pipelines(self) -> Any:
        self.state.flags.noalias = True
        return super().define_pipelines()


_OPTIONS = {"error_model": "numpy", "fastmath": {"reassoc", "contract", "arcp", "nsz"}}
kernel = numba.njit(pipeline_class=_Unaliased, nogil=True, cache=True, **_OPTIONS)
inlined = numba.njit(forceinline=True, **_OPTIONS)


@inlined
def span(j: int, steps: Steps) -> tuple[Offset, Offset]:
    """The indices that cover plane ``j``. The halo cells among them get junk, until ``wrap``."""
    start, margin = np.uint64(j) * steps[1], np.uint64(HALO) * steps[2]
    return start + margin, start + steps[1] - margin


@numba.njit
def wrap(field: Padded, j: int, steps: Steps) -> None:
    """Fill the periodic halo of plane ``j``."""
    first, last = span(j, steps)
    row, halo = steps[2], np.uint64(HALO)
    nx, margin = row - halo - halo, halo * row
    for start in range(first, last, row):
        for i in range(halo):
            field[start + i] = field[start + i + nx]
            field[start + i + halo + nx] = field[start + i + halo]
    for i in range(margin):
        field[first - margin + i] = field[last - margin + i]
    for i in range(margin):
        field[last + i] = field[first + i]
