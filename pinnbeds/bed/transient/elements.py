"""The independent solver: finite elements in space, and SciPy's Radau integrator in time."""

import itertools
import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import scipy.integrate
import scipy.sparse

from pinnbeds.bed.elements.forms import Forms
from pinnbeds.bed.elements.mesh import Mesh
from pinnbeds.bed.equations import heat_balances
from pinnbeds.bed.model import Bed, Points, State
from pinnbeds.bed.transient.course import Sizes, initial_temperature
from pinnbeds.errors import UntrustedError
from pinnbeds.physics.grading import Grading

_TOLERANCE = 1e-4
"""Of each step, as a share of the temperatures' range."""
_CHUNK = 2**22


@dataclass(frozen=True)
class Integrated:
    mesh: Mesh
    fields: tuple[str, ...]
    changes: scipy.integrate.OdeSolution
    """Of each field's nodes in turn, since the start."""
    initial: np.ndarray

    def at(self, points: Points, field: str) -> np.ndarray:
        patch = self.mesh.probe(points)
        nodes = patch.nodes + self.fields.index(field) * self.mesh.size
        times, which = np.unique(np.clip(points["t"], 0, self.changes.t_max), return_inverse=True)
        nodal, count = self.initial[nodes], max(_CHUNK // len(self.initial), 1)
        for first in range(0, len(times), count):
            rows = np.flatnonzero((which >= first) & (which < first + count))
            nodal[rows] += self.changes(times[first : first + count])[nodes[rows], which[rows, None] - first]
        return np.einsum("gn,gn->g", patch.shapes[""][:, 0], nodal)


def node_volumes(mesh: Mesh, bed: Bed) -> np.ndarray:
    """The integral of each node's shape function, times the metric."""
    patch = mesh.quadrature("bed")
    weight = patch.measure * bed.metric(patch.at.get("x", np.mean(bed.span)))
    shares = np.einsum("gp,gpn->gn", weight, patch.shapes[""])
    # A node on the axis would store nothing.
    shares = np.maximum(shares, 1e-4 * shares.max(axis=1, keepdims=True))
    return np.bincount(patch.nodes.ravel(), shares.ravel())


class _Equations:
    """The nodes' rates of change. The storage is lumped, since SciPy's integrators take no mass matrix."""

    def __init__(self, sizes: Sizes, mesh: Mesh) -> None:
        self.course, self.parameters, self.mesh = sizes.course, sizes.parameters, mesh
        self.balances = heat_balances(self.course.bed, self.parameters)
        self.fields = tuple(balance.field for balance in self.balances)
        start = initial_temperature(self.course.bed, mesh.nodes) * np.ones(mesh.size)
        self.initial = np.tile(start, len(self.fields))
        self.lag = sizes.shortest / 1000
        """A held node follows its wall this closely."""
        self.piece, self._volumes = (0.0, self.course.bed.duration), node_volumes(mesh, self.course.bed)
        self._forms = lru_cache(4)(self._forms_at)

    def _forms_at(self, t: float) -> tuple[Forms, np.ndarray]:
        forms = Forms(self.mesh, self.course.at(t), self.parameters, self.balances)
        return forms, forms.held({})

    def _about(
        self, t: float, changes: np.ndarray
    ) -> tuple[Forms, np.ndarray, dict[str, np.ndarray], np.ndarray]:
        forms, held = self._forms(min(t, math.nextafter(self.piece[1], 0)))
        nodal = dict(zip(self.fields, (self.initial + changes).reshape(len(self.fields), -1), strict=True))
        s = State.of(forms.bed, self.parameters, self.mesh.nodes, nodal)
        storages = [balance.storage(s) for balance in self.balances]
        least = 1e-7 * sum(storages)
        return (
            forms,
            held,
            nodal,
            np.concatenate([np.maximum(own, least) * self._volumes for own in storages]),
        )

    def rates(self, t: float, changes: np.ndarray) -> np.ndarray:
        forms, held, nodal, storage = self._about(t, changes)
        return np.where(
            np.isnan(held), -forms.residual(nodal) / storage, (held - self.initial - changes) / self.lag
        )

    def jacobian(self, t: float, changes: np.ndarray) -> scipy.sparse.csc_array:
        forms, held, nodal, storage = self._about(t, changes)
        free, diagonal = np.isnan(held), scipy.sparse.diags_array
        return (diagonal(-1 / storage * free) @ forms.jacobian(nodal) - diagonal(~free / self.lag)).tocsc()

    def start_piece(self, start: float, end: float, changes: np.ndarray) -> np.ndarray:
        """Held nodes jump to their wall's temperature at once."""
        self.piece = start, end
        held = self._forms(start)[1]
        return np.where(np.isnan(held), changes, held - self.initial)

    def tolerances(self, rise: float) -> np.ndarray:
        """A gas stores so little that it follows the solid at once, so its own settling is skipped."""
        storage = self._about(0.0, 0 * self.initial)[3].reshape(len(self.fields), -1)
        return (_TOLERANCE * rise * storage.max(axis=0) / storage).ravel()


def _edges(grading: Grading, count: int) -> np.ndarray:
    """Half the elements follow the thin layers. Half are even, for a front that crosses the whole bed."""
    stretched = np.linspace(-1, 1, 2001)
    places = grading.inverse(stretched)
    even = 2 * (places - grading.start) / (grading.end - grading.start) - 1
    return np.interp(np.linspace(-1, 1, count + 1), (stretched + even) / 2, places)


def integrate(sizes: Sizes, refinement: float = 1.0) -> Integrated:
    bed = sizes.course.bed
    density = refinement * (2.2 if len(bed.axes) == 1 else 0.9)
    edges = {"across": np.array(bed.span), "bed": np.array([0.0, bed.length])}
    for axis in bed.axes:
        edges["across" if axis == "x" else "bed"] = _edges(sizes.grading(axis), sizes.units(axis, density))
    system = _Equations(sizes, Mesh(edges, bed.axes))
    changes, times, parts, step = 0 * system.initial, [0.0], [], sizes.shortest
    tolerances = system.tolerances(sizes.rise) / refinement
    for start, end in itertools.pairwise(sizes.course.breaks):
        with np.errstate(all="ignore"):
            found = scipy.integrate.solve_ivp(
                system.rates,
                (start, end),
                system.start_piece(start, end, changes),
                "Radau",
                jac=system.jacobian,
                dense_output=True,
                first_step=min(step, end - start),
                atol=tolerances,
                rtol=_TOLERANCE / refinement,
            )
        if not found.success:
            raise UntrustedError(
                f"the finite-element model failed at {found.t[-1]:.6g} s: check the case's values"
            )
        changes, step = found.y[:, -1], 2 * np.diff(found.t)[-2:].max()
        times += [*found.sol.ts[1:]]
        parts += found.sol.interpolants
    return Integrated(system.mesh, system.fields, scipy.integrate.OdeSolution(times, parts), system.initial)
