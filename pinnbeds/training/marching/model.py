"""A marched evolution as a ``dde.Model``, which holds its weights and unknowns and has the last word."""

from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np

from pinnbeds.errors import UntrustedError
from pinnbeds.physics import jet
from pinnbeds.physics.jet import Jet
from pinnbeds.training.backend import dde, precision, tf
from pinnbeds.training.formulation import Term, Unknown
from pinnbeds.training.marching.march import NUDGE, March, Slabs, march, slab_of, tested
from pinnbeds.training.marching.slab import Evolution, Newton
from pinnbeds.training.marching.units import NODES, TIME
from pinnbeds.training.model import new_variables
from pinnbeds.training.trainable import Linearisation

_PHYSICS_WEIGHT = 100.0
_REPLAN = 0.4
"""Once an unknown's ``theta`` has moved this far, the slabs are chosen again."""


def _plain(value: Any) -> Jet:
    return jet.constant(lambda: value)


class SlabNet(dde.nn.NN):
    """From a column for each axis of space and one for time, to a column for each field."""

    def __init__(self, evolution: Evolution) -> None:
        super().__init__()
        self.lines, self.count = tuple(evolution.space.lines.values()), len(evolution.fields)
        # The number of slabs is found in training.
        self.edges = tf.Variable(evolution.breaks, trainable=False, shape=[None])
        self.slabs = tf.Variable(np.zeros((0, len(NODES), 0)), shape=[None, len(NODES), None])

    def call(self, inputs: Any, training: bool = False) -> Any:
        t = inputs[:, -1]
        slab = tf.searchsorted(self.edges[1:-1], t)
        start, end = tf.gather(self.edges, slab), tf.gather(self.edges, slab + 1)
        in_time = TIME([((t - start) / (end - start))[:, None]], tf.math)
        left = tf.einsum("nq,nqw->nw", in_time, tf.gather(self.slabs, slab))
        for n, line in reversed(list(enumerate(self.lines))):
            left = tf.reshape(left, (tf.shape(t)[0], -1, len(line.layer)))
            left = tf.einsum("nwu,nu->nw", left, line.layer([inputs[:, n : n + 1]], tf.math))
        return tf.reshape(left, (-1, self.count))


class MarchingModel(dde.Model):
    """Given the unknowns it finds its own weights, so the optimiser sees only the observations.

    The ``terms`` are observations of the fields' values, at points along the axes of space and then ``t``.
    """

    def __init__(
        self,
        evolution: Evolution,
        terms: Sequence[Term],
        unknowns: Sequence[Unknown],
        given: Mapping[str, float],
        variables: Mapping[str, Any] | None = None,
        tolerance: float = 1e-4,
    ) -> None:
        self.evolution, self.terms, self.unknowns = evolution, list(terms), list(unknowns)
        self.given, self.tolerance, self.weights = given, tolerance, np.zeros(0)
        variables = variables or new_variables(unknowns)
        self.variables = {unknown.name: variables[unknown.name] for unknown in unknowns}
        self._plan: tuple[np.ndarray, np.ndarray] | None = None
        self._last: tuple[np.ndarray, March] | None = None
        starts, ends = np.array([(n.grading.start, n.grading.end) for n in evolution.space.lines.values()]).T
        with precision("float64"):
            space = (
                dde.geometry.Rectangle(starts, ends)
                if len(ends) > 1
                else dde.geometry.Interval(*starts, *ends)
            )
            domain = dde.geometry.GeometryXTime(space, dde.geometry.TimeDomain(*evolution.breaks[[0, -1]]))
            # The residuals are integrals, so the one anchor only stands for their own points.
            anchor = np.r_[starts, evolution.breaks[0]][None]
            data = dde.data.TimePDE(domain, lambda x, y: self._losses(), [], anchors=anchor)
            super().__init__(data, SlabNet(evolution))

    def hold(self, slabs: Slabs) -> None:
        self._slabs = slabs
        self.net.edges.assign(slabs.edges)
        self.net.slabs.assign(slabs.weights[:, 0])

    def _parameters(self) -> dict[str, Any]:
        return {**self.given} | {u.name: u.value(self.variables[u.name]) for u in self.unknowns}

    def residuals(self) -> Any:
        """Those of the physics in every slab, by TensorFlow, at the weights and variables that it holds."""
        weights = tf.reshape(self.net.slabs, self._slabs.weights[:, 0].shape)
        return tested(self.evolution, self._slabs.edges, weights, self._parameters(), tf)

    @cached_property
    def _scaling(self) -> np.ndarray:
        """From residuals to about the error that they leave in the fields, as a share of their range."""
        slabs, length = self._slabs, float(np.median(np.diff(self._slabs.edges)))
        slab = slab_of(self.evolution, slabs.edges[0], length, slabs.befores()[:1], self.given)
        return Newton(slab, slabs.weights[0, :1]).into / self.evolution.scale

    @tf.autograph.experimental.do_not_convert
    def _losses(self) -> list[Any]:
        """DeepXDE's ``pde``, for its own optimisers. ``given`` must then hold a value of each unknown too."""
        found = [self.residuals() @ self._scaling * (_PHYSICS_WEIGHT * self.evolution.initial.size) ** 0.5]
        parameters = {name: _plain(value) for name, value in self._parameters().items()}
        for term in self.terms:
            outputs = tf.unstack(self.net(np.column_stack([*term.points.values()])), axis=1)
            fields = {name: _plain(own) for name, own in zip(self.evolution.fields, outputs, strict=True)}
            residuals = term.residuals(*jet.coordinates(**term.points).values(), fields, parameters)
            found += [residual.value * term.weight for residual in residuals]
        return [tf.reshape(part, (-1, 1)) for part in found]

    def _values(self, theta: np.ndarray) -> dict[str, Any]:
        """A batch: these values, then the same with each unknown nudged."""
        batch = theta[:, None] + NUDGE * np.eye(len(theta), len(theta) + 1, 1)
        return {**self.given} | {u.name: u.value(row) for u, row in zip(self.unknowns, batch, strict=True)}

    def marched(self, theta: np.ndarray | None = None) -> March:
        """The march at ``theta``, by default that of the variables. The network takes its weights."""
        theta = np.array([float(v.numpy()) for v in self.variables.values()]) if theta is None else theta
        if self._last is None or not np.array_equal(self._last[0], theta):
            if self._plan and np.abs(theta - self._plan[0]).max(initial=0) < _REPLAN:
                found = march(self.evolution, self._values(theta), edges=self._plan[1])
            else:
                found = march(self.evolution, self._values(theta), self.tolerance)
                self._plan = theta.copy(), found.slabs.edges
            self._last = theta.copy(), found
            self.hold(found.slabs)
        return self._last[1]

    def linearise(self, weights: np.ndarray, theta: np.ndarray, final: bool = False) -> Linearisation | None:
        try:
            found = self.marched(theta)
        except UntrustedError:
            return None
        if final:
            for variable, value in zip(self.variables.values(), theta, strict=True):
                variable.assign(value)
        left = found.error(self.residuals().numpy() if final else found.residuals)
        values = {
            name: jet.constant(partial(np.reshape, v, (-1, 1))) for name, v in self._values(theta).items()
        }
        terms, blocks = [], []
        for term in self.terms:
            fields = {
                name: jet.constant(partial(found.slabs.batch_at, term.points, name))
                for name in found.slabs.fields
            }
            for residual in term.residuals(*jet.coordinates(**term.points).values(), fields, values):
                first, *nudged = residual.value * term.weight
                terms.append(term)
                blocks.append(np.column_stack([first, *((row - first) / NUDGE for row in nudged)]))
        return Linearisation(terms, blocks, physics_loss=left**2, defect=left if final else 0.0)
