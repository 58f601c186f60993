"""One convection-diffusion operator, and its multigrid cycle, for momentum, pressure and heat alike.

Everything is in single precision, since memory traffic sets the speed. Rows are summed as differences between
neighbours, so that rounding makes no false sink where a large conductance meets a nearly constant field.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numba import njit, prange
from numpy.typing import NDArray
from scipy.sparse import csc_matrix
from scipy.sparse.linalg import splu

from pinnbeds.bed.pores.grid import INNER, Field, PoreGrid, Vector

Index = NDArray[np.int64]
_SMALL = 12_000
_HALF, _ZERO = np.float32(0.5), np.float32(0)


@njit(inline="always")
def _link(conductance: np.float32, inflow: np.float32) -> np.float32:
    """Central differences, which turn upwind above a cell Peclet number of 2 (the hybrid scheme)."""
    return max(conductance, _HALF * abs(inflow)) + _HALF * inflow


@njit(cache=True, fastmath=True, error_model="numpy")
def _line(D: Field, F: Field, sink: Field, x: Field, b: Field, i: int, j: int, r: Field, d: Field) -> None:
    """The residual ``r`` and the diagonal ``d`` along one line of cells."""
    for n in range(x.shape[2] - 2):
        k = n + 1
        west, east = _link(D[0, i - 1, j, k], F[0, i - 1, j, k]), _link(D[0, i, j, k], -F[0, i, j, k])
        south, north = _link(D[1, i, j - 1, k], F[1, i, j - 1, k]), _link(D[1, i, j, k], -F[1, i, j, k])
        back, front = _link(D[2, i, j, n], F[2, i, j, n]), _link(D[2, i, j, k], -F[2, i, j, k])
        here = x[i, j, k]
        d[k] = west + east + south + north + back + front + sink[i, j, k]
        r[k] = (
            (b[i, j, k] - sink[i, j, k] * here)
            + (west * (x[i - 1, j, k] - here) + east * (x[i + 1, j, k] - here))
            + (south * (x[i, j - 1, k] - here) + north * (x[i, j + 1, k] - here))
            + (back * (x[i, j, n] - here) + front * (x[i, j, n + 2] - here))
        )


@njit(cache=True, parallel=True)
def _residual(D: Field, F: Field, sink: Field, x: Field, b: Field, out: Field) -> None:
    for plane in prange(x.shape[0] - 2):
        d = np.empty(x.shape[2], np.float32)
        for j in range(1, x.shape[1] - 1):
            _line(D, F, sink, x, b, plane + 1, j, out[plane + 1, j], d)


@njit(cache=True, parallel=True, error_model="numpy")
def _smooth(D: Field, F: Field, sink: Field, x: Field, b: Field, first: int) -> None:
    """Relax every second plane: Gauss-Seidel along the flow, and Jacobi within a line, which vectorises."""
    for plane in prange((x.shape[0] - first) // 2):
        i = first + 2 * plane
        r, d = np.zeros(x.shape[2], np.float32), np.zeros(x.shape[2], np.float32)
        for j in range(1, x.shape[1] - 1):
            _line(D, F, sink, x, b, i, j, r, d)
            for k in range(x.shape[2]):
                x[i, j, k] = x[i, j, k] + r[k] / d[k] if d[k] > 0 else _ZERO


@njit(cache=True)
def _restrict(fine: Field, groups: tuple[Index, ...], coarse: Field) -> None:
    """Add up the cells of each group. A negative index leaves a layer out."""
    ix, iy, iz = groups
    coarse[:] = 0
    for i in range(len(ix)):
        for j in range(len(iy)):
            if ix[i] >= 0 and iy[j] >= 0:
                line = coarse[ix[i], iy[j]]
                for k in range(len(iz)):
                    if iz[k] >= 0:
                        line[np.uint64(iz[k])] += fine[i, j, k]


@njit(cache=True)
def _prolong(coarse: Field, groups: tuple[Index, ...], fine: Field) -> None:
    ix, iy, iz = groups
    for i in range(len(ix)):
        for j in range(len(iy)):
            line = coarse[ix[i], iy[j]]
            for k in range(len(iz)):
                fine[i, j, k] += line[np.uint64(iz[k])]


@dataclass(frozen=True)
class Operator:
    """``flux . grad x - div(conductance grad x) + sink x``, integrated over each cell.

    Ghost cells of ``x`` hold boundary values. A cell with no link and no sink is no unknown.
    """

    conductance: Field
    flux: Field
    sink: Field

    def residual(self, x: Field, source: Field, out: Field) -> Field:
        _residual(self.conductance, self.flux, self.sink, x, source, out)
        return out

    def smooth(self, x: Field, source: Field) -> None:
        for first in (1, 2):
            _smooth(self.conductance, self.flux, self.sink, x, source, first)


def _pair(edges: Vector, longest: float) -> Index:
    """Each cell's group, ghosts included. Long cells stay single until the others have caught up."""
    groups, waiting = [0], False
    for width in np.diff(edges):
        short = width < longest
        groups.append(groups[-1] + (not (waiting and short)))
        waiting = short and not waiting
    return np.array([*groups, groups[-1] + 1])


def _direct(operator: Operator) -> Callable[[Field, Field], None]:
    """The exact inverse, by sparse LU."""
    number = np.arange(operator.sink.size).reshape(operator.sink.shape)
    rows, columns, links = number[INNER].ravel(), [], []
    for axis, (conductance, flux) in enumerate(zip(operator.conductance, operator.flux, strict=True)):
        for step, inflow in ((1, flux), (-1, -flux)):
            link = np.maximum(conductance, np.abs(inflow) / 2) + inflow / 2
            links.append(np.roll(link, max(step, 0), axis)[INNER].ravel())
            columns.append(np.roll(number, step, axis)[INNER].ravel())
    diagonal = np.sum(links, axis=0, dtype=float) + operator.sink[INNER].ravel()
    # The small excess keeps a closed pocket of gas from making the matrix singular.
    entries = np.r_[diagonal * (1 + 1e-10), -np.concatenate(links)]
    places = np.tile(rows, 7), np.concatenate([rows, *columns])
    unknowns = rows[diagonal > 0]
    matrix = csc_matrix((entries, places), (number.size, number.size))[unknowns][:, unknowns]
    matrix.eliminate_zeros()
    factors = splu(matrix, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})

    def solve(source: Field, out: Field) -> None:
        out.flat[unknowns] = factors.solve(source.flat[unknowns].astype(float))

    return solve


class Multigrid:
    """An approximate inverse of an operator: one V-cycle over cells merged in pairs.

    A small grid is solved directly. Merging blindly any further would step over the bed, whose
    permeability is thousands of times below that of the open sections.
    """

    def __init__(self, operator: Operator, grid: PoreGrid) -> None:
        self.operator = operator
        self.direct = _direct(operator) if operator.sink.size < _SMALL else None
        if self.direct:
            return
        self.groups = tuple(_pair(edges, 1.5 * grid.spacing.max()) for edges in grid.edges)
        kept = [np.diff(groups) > 0 for groups in self.groups]
        x, y, z = (edges[keep] for edges, keep in zip(grid.edges, kept, strict=True))
        merged = PoreGrid((x, y, z), 2 * grid.spacing, slice(0))
        coarse = Operator(merged.zeros(3), merged.zeros(3), merged.zeros())
        _restrict(operator.sink, self.groups, coarse.sink)
        for axis, keep in enumerate(kept):
            faces = list(self.groups)
            faces[axis] = np.where(np.r_[keep, False], faces[axis], -1)
            _restrict(operator.flux[axis], tuple(faces), coarse.flux[axis])
            per_length = operator.conductance[axis] * grid.gap(axis).clip(max=1e9)
            _restrict(per_length, tuple(faces), coarse.conductance[axis])
            coarse.conductance[axis] /= merged.gap(axis)
        self.coarse = Multigrid(coarse, merged)
        self.work, self.source, self.correction = grid.zeros(), merged.zeros(), merged.zeros()

    def __call__(self, source: Field, out: Field, sweeps: int = 1) -> Field:
        out[...] = 0
        if self.direct:
            self.direct(source, out)
            return out
        for _ in range(sweeps):
            self.operator.smooth(out, source)
        _restrict(self.operator.residual(out, source, self.work), self.groups, self.source)
        _prolong(self.coarse(self.source, self.correction, sweeps + 1), self.groups, out)
        for _ in range(sweeps):
            self.operator.smooth(out, source)
        return out


def gmres(apply: Callable[[Field, Field], object], error: Field, steps: int, reduction: float) -> Field:
    """Solve ``apply(x) = error`` roughly, where ``apply(x, out)`` is already preconditioned.

    SciPy's routine makes a temporary copy for each projection, which here would cost more than the operator.
    """
    size = float(np.linalg.norm(error))
    if not 0 < size < np.inf:
        return error
    basis = np.zeros((steps + 1, error.size), np.float32)
    basis[0] = error.ravel() / size
    hessenberg, target = np.zeros((steps + 1, steps)), np.r_[size, np.zeros(steps)]
    for n in range(1, steps + 1):
        apply(basis[n - 1].reshape(error.shape), basis[n].reshape(error.shape))
        hessenberg[:n, n - 1] = projections = basis[:n] @ basis[n]
        basis[n] -= projections @ basis[:n]
        hessenberg[n, n - 1] = length = np.linalg.norm(basis[n])
        weights = np.linalg.lstsq(hessenberg[:, :n], target)[0]
        if np.linalg.norm(hessenberg[:, :n] @ weights - target) < reduction * size:
            break
        basis[n] /= length
    return (weights.astype(np.float32) @ basis[:n]).reshape(error.shape)
