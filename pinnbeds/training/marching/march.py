"""A march through all the slabs, and the fields that it leaves."""

import itertools
import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from pinnbeds.errors import UntrustedError
from pinnbeds.io.arrays import prefixed, under
from pinnbeds.training.marching.slab import Evolution, Newton, Parameters, Slab, end_of, settled
from pinnbeds.training.marching.units import FIRST, NODES, TIME, Line, Space
from pinnbeds.training.network import Points

NUDGE = 1e-5
"""The later members of a batch differ from its first by about this much, to give slopes."""
_SETTLED = 3e-6
"""The error that Newton's method may leave in a slab, as a share of the fields' range."""
_HALVINGS = 40
_CHUNK = 2**21


@dataclass(frozen=True)
class Slabs:
    """Trained networks, one for each slab of time."""

    space: Space
    fields: tuple[str, ...]
    edges: np.ndarray
    initial: np.ndarray
    weights: np.ndarray
    """Shape (slabs, batch, 4, weights)."""

    def batch_at(self, points: Points, field: str) -> np.ndarray:
        """Shape (batch, points). A time on an edge belongs to the slab that ends there."""
        t, number = np.clip(points["t"], *self.edges[[0, -1]]), self.fields.index(field)
        slab = np.searchsorted(self.edges, t) - 1
        in_time = TIME([((t - self.edges[slab]) / np.diff(self.edges)[slab])[:, None]], np)
        tables = []
        for axis, line in self.space.lines.items():
            places, which = np.unique(points[axis], return_inverse=True)
            tables.append((line.layer([places[:, None]], np), which))
        found = np.empty((self.weights.shape[1], len(t)))
        order = np.argsort(slab, kind="stable")
        cuts = np.r_[np.flatnonzero(np.diff(slab[order])) + 1, 0 : len(t) : _CHUNK // self.initial[0].size]
        for rows in np.split(order, np.unique(cuts))[1:]:
            units = np.ones((len(rows), 1))
            for table, which in tables:
                units = (units[:, :, None] * table[which[rows], None, :]).reshape(len(rows), -1)
            if slab[rows[0]] < 0:
                found[:, rows] = units @ self.initial[number].ravel()
            else:
                own = self.weights[slab[rows[0]]].reshape(len(found), len(NODES), len(self.fields), -1)
                found[:, rows] = (own[:, :, number] @ units.T * in_time[rows].T).sum(axis=1)
        return found

    def at(self, points: Points, field: str) -> np.ndarray:
        return self.batch_at(points, field)[0]

    def befores(self) -> np.ndarray:
        """For the batch's first, the weights that each slab starts from; shape (slabs, 1, weights)."""
        return np.concatenate([self.initial.reshape(1, 1, -1), end_of(self.weights[:-1, 0])])

    def arrays(self) -> dict[str, np.ndarray]:
        lines = {f"{n}{axis}": line.array() for n, (axis, line) in enumerate(self.space.lines.items())}
        initial = {f"{n}{field}": self.initial[n] for n, field in enumerate(self.fields)}
        whole = {"edges": self.edges, "weights": self.weights[:, :1]}
        return whole | prefixed("lines", lines) | prefixed("initial", initial)

    @classmethod
    def restore(cls, arrays: Mapping[str, np.ndarray]) -> "Slabs":
        lines, initial = (
            {name[1:]: array for name, array in sorted(under(group, arrays).items())}
            for group in ("lines", "initial")
        )
        space = Space({axis: Line.restore(array) for axis, array in lines.items()})
        return cls(space, tuple(initial), arrays["edges"], np.stack([*initial.values()]), arrays["weights"])


def slab_of(evolution: Evolution, start: Any, length: Any, before: Any, parameters: Parameters) -> Slab:
    """``start`` and ``length`` are numbers, or have the shape (slabs, 1)."""
    forms = evolution.forms(evolution.spatial(start + length * NODES))
    return Slab(evolution, forms, length if np.isscalar(length) else length[:, None], before, parameters)


def tested(
    evolution: Evolution, edges: np.ndarray, weights: Any, parameters: Parameters, xp: Any = np
) -> Any:
    """The residuals of every slab, for ``weights`` of the shape (slabs, 4, weights)."""
    befores = [evolution.initial.reshape(1, 1, -1), end_of(weights[:-1])]
    befores, found = xp.concat(befores, axis=0), []
    starts, lengths = edges[:-1, None], np.diff(edges)[:, None]
    count = math.ceil(_CHUNK / 8 / evolution.space.rules[None].measure.size / len(NODES))
    for rows in (slice(first, first + count) for first in range(0, len(starts), count)):
        slab = slab_of(evolution, starts[rows], lengths[rows], befores[rows], parameters)
        found.append(slab.residuals(weights[rows], xp))
    return xp.concat(found, axis=0)


@dataclass(frozen=True)
class March:
    evolution: Evolution
    parameters: Parameters
    """Those of the batch's first."""
    slabs: Slabs
    newton: Newton
    """The matrix that the first slab was solved with."""

    @cached_property
    def residuals(self) -> np.ndarray:
        return tested(self.evolution, self.slabs.edges, self.slabs.weights[:, 0], self.parameters)

    def error(self, residuals: np.ndarray) -> float:
        """About the error that such residuals leave in the fields, as a share of their range."""
        steps = self.newton.step(residuals, np.diff(self.slabs.edges).max())
        return float(np.abs(steps).max()) / self.evolution.scale

    def nearby(self, evolution: Evolution, parameters: Parameters) -> Slabs:
        """The fields of slightly different equations, in the same space and slabs.

        They are left with the same residuals as these, so the difference is accurate however small it is.
        """
        slabs, newton, floor = self.slabs, self.newton, 1e-9 * evolution.scale
        before, found = evolution.initial.reshape(1, 1, -1), []
        for start, length, old, old_before, target in zip(
            slabs.edges,
            np.diff(slabs.edges),
            slabs.weights[:, :1],
            slabs.befores(),
            self.residuals,
            strict=False,
        ):

            def size(step: np.ndarray, weights: np.ndarray, old: np.ndarray = old) -> float:
                return float(np.abs(step).max() / (3e-4 * np.abs(weights - old).max() + floor))

            slab = slab_of(evolution, start, length, before, parameters)
            with np.errstate(all="ignore"):
                weights, newton = settled(slab, old + (before - old_before), newton, size, target)
            if weights is None:
                raise _unsolved(start)
            found.append(weights)
            before = end_of(weights)
        return replace(slabs, space=evolution.space, initial=evolution.initial, weights=np.array(found))


def _unsolved(time: float) -> UntrustedError:
    return UntrustedError(f"the equations have no solution at {time:.6g} s: check the case's values")


class _Marcher:
    def __init__(self, evolution: Evolution, parameters: Parameters) -> None:
        self.evolution = evolution
        batch = max(map(np.size, parameters.values()), default=1)
        self.parameters = {
            name: evolution.spatial(value[:, None]) if np.ndim(value) else value
            for name, value in parameters.items()
        }
        self.before = np.tile(evolution.initial.reshape(1, 1, -1), (batch, 1, 1))
        self.edges, self.weights = [float(evolution.breaks[0])], list[np.ndarray]()
        self.newtons: list[Newton] = []

    def _size(self, step: np.ndarray, weights: np.ndarray) -> float:
        slopes = np.abs(step[1:] - step[0]).max(initial=0) / NUDGE
        return float(np.max([np.abs(step[0]).max(), slopes / 10]) / (_SETTLED * self.evolution.scale))

    def attempt(self, end: float) -> tuple[np.ndarray | None, float]:
        """The next slab's weights, and its error as a share of the range.

        The error is the jump at its start, where it is largest. Each field counts by its share of what is
        stored, since one that stores next to nothing follows the others at once, and may well jump.
        """
        evolution = self.evolution
        slab = slab_of(evolution, self.edges[-1], end - self.edges[-1], self.before, self.parameters)
        start = np.repeat(self.before, len(NODES), axis=1)
        with np.errstate(all="ignore"):
            newton = self.newtons[-1] if self.newtons else Newton(slab, start)
            weights, newton = settled(slab, start, newton, self._size)
        self.newtons = [(self.newtons or [newton])[0], newton]
        if weights is None:
            return None, math.inf
        jump = (FIRST @ weights[0] - self.before[0, 0]).reshape(evolution.initial.shape)
        jumps = np.tensordot(newton.shares, np.abs(evolution.space.rules[None].field(jump)), 1)
        return weights, float(jumps.max()) / evolution.scale

    def accept(self, end: float, weights: np.ndarray) -> None:
        self.edges.append(end)
        self.weights.append(weights)
        self.before = end_of(weights)

    def cross(self, end: float, length: float, tolerance: float) -> float:
        """On to ``end`` in halves, quarters and so on, so that lengths recur. Returns the next length."""
        start, done = self.edges[-1], 0.0
        while done < 1:
            share = 2.0 ** math.floor(math.log2(min(length / (end - start), 1 - done)) + 1e-9)
            stop = end if done + share >= 1 else start + (done + share) * (end - start)
            tried = stop - self.edges[-1]
            weights, error = self.attempt(stop)
            # The error goes as the fourth power of the length.
            wanted = max(0.9 * tried * (tolerance / (error + 1e-300)) ** 0.25, self.evolution.shortest)
            if weights is None:
                if share < 2.0**-_HALVINGS or tried < self.evolution.shortest / 2**8:
                    raise _unsolved(stop)
                length = tried / 2
            elif error > tolerance and tried > self.evolution.shortest:
                length = max(wanted, tried / 8)
            else:
                self.accept(stop, weights)
                done, length = done + share, max(min(wanted, max(4 * tried, length)), tried)
        return length


def march(
    evolution: Evolution, parameters: Parameters, tolerance: float = 1e-4, edges: np.ndarray | None = None
) -> March:
    """Train each slab in turn. A parameter is a number, or an array with a value for each of a batch.

    The slabs are as long as the ``tolerance``, a share of the fields' range, allows. Given the ``edges`` of
    an earlier march, they are kept, so that the fields change smoothly with the parameters.
    """
    marcher = _Marcher(evolution, parameters)
    if edges is None:
        length = 8 * evolution.shortest
        for end in evolution.breaks[1:]:
            length = marcher.cross(float(end), length, tolerance)
    else:
        for start, end in itertools.pairwise(edges):
            marcher.cross(float(end), end - start, math.inf)
    slabs = Slabs(
        evolution.space,
        evolution.fields,
        np.array(marcher.edges),
        evolution.initial,
        np.array(marcher.weights),
    )
    first = {name: float(np.ravel(value)[0]) for name, value in parameters.items()}
    return March(evolution, first, slabs, marcher.newtons[0])
