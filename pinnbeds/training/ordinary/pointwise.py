"""Each point's own row of the Jacobian, from TensorFlow, at a cost linear in the points.

A pass back from the sum of a residual adds up all the points' gradients, but only in its very last
products. Wherever the graph computes ``out = a @ W``, in the network or in its derivatives by ``dde.grad``,
point n contributes ``outer(a[n], d sum / d out[n])`` to the gradient by ``W``. So the pass is stopped just
short, at each ``out``. This needs each residual to depend on its own point alone, which is checked.
"""

import math
from collections.abc import Callable, Sequence
from itertools import chain
from typing import Any

import numpy as np

from pinnbeds.errors import InputError
from pinnbeds.training.backend import dde, tf

Function = Callable[..., Any]
"""From a network's inputs and outputs, and any auxiliary variables, to one or more residuals."""
_LINEAR = ("MatMul", "BiasAdd", "AddV2")


class Pointwise:
    """Residuals of a network, traced once for any weights and any number of points."""

    def __init__(
        self, name: str, function: Function, net: Any, variables: Sequence[Any], example: Sequence[np.ndarray]
    ) -> None:
        self.name, self.function, self.net, self.variables = name, function, net, list(variables)
        self.shapes = [tuple(weight.shape) for weight in net.trainable_variables]
        self.sizes = [math.prod(shape) for shape in self.shapes]
        self.dtype = net.trainable_variables[0].dtype
        self.used: set[int] = set()
        """Which of the variables the residuals depend on."""
        specs = [tf.TensorSpec((sum(self.sizes),), self.dtype)]
        specs += [tf.TensorSpec((None, *array.shape[1:]), self.dtype) for array in example]
        try:
            self._all = tf.function(self._traced, autograph=False).get_concrete_function(*specs)
        finally:
            dde.grad.clear()
        values = tf.function(lambda *arrays: self._all(*arrays)[0], autograph=False)
        self._values = values.get_concrete_function(*specs)

    def _traced(self, flat: Any, inputs: Any, *auxiliary: Any) -> tuple[list[Any], list[Any], list[Any]]:
        weights = [tf.reshape(w, s) for w, s in zip(tf.split(flat, self.sizes), self.shapes, strict=True)]
        with tf.keras.StatelessScope(list(zip(self.net.trainable_variables, weights, strict=True))):
            found = self.function(inputs, self.net(inputs, training=False), *auxiliary)
        columns = [column for residual in tf.nest.flatten(found) for column in self._columns(residual)]
        uses = [sorted(weight.consumers(), key=lambda op: op.name) for weight in weights]
        uses = [[op for op in own if op.type != "Shape"] for own in uses]
        for op in chain(*uses):
            if op.type not in _LINEAR:
                raise InputError(
                    f"{self.name}: puts the weights through {op.type}: only dense layers can be fitted"
                )
        return columns, [self._by_variables(c) for c in columns], [_factors(c, uses) for c in columns]

    def _columns(self, residual: Any) -> list[Any]:
        if residual.shape.rank == 1:
            return [residual]
        if residual.shape.rank != 2 or (residual.shape[1] or math.inf) > 9:
            raise InputError(
                f"{self.name}: a residual has the shape {residual.shape}: give it one row for each point, "
                "and slice columns as y[:, 0:1] so that they do not broadcast"
            )
        return tf.unstack(residual, axis=1)

    def _by_variables(self, column: Any) -> list[Any]:
        """A gradient is linear in its seed, so differentiating it by the seed gives each point's slope."""
        seed = tf.ones_like(column)
        totals = tf.gradients(column, self.variables, seed) if self.variables else []
        self.used |= {n for n, total in enumerate(totals) if total is not None}
        return [0 * seed if total is None else tf.gradients(total, seed)[0] for total in totals]

    def _tensors(self, *arrays: np.ndarray) -> list[Any]:
        return [tf.constant(array.astype(self.dtype)) for array in arrays]

    def values(self, weights: np.ndarray, *points: np.ndarray) -> np.ndarray:
        """Shape (residuals, points)."""
        return np.array(self._values(*self._tensors(weights, *points)), float)

    def require_local(self, weights: np.ndarray, places: np.ndarray, *auxiliary: np.ndarray) -> None:
        """Moving every other point must leave the residuals of the rest as they were."""
        before = self.values(weights, places, *auxiliary)
        count = before.shape[1]
        moved = np.arange(len(places)) % count % 2 == 1
        after = self.values(weights, np.where(moved[:, None], places[0], places), *auxiliary)
        change = np.abs(after - before)[:, ::2].max(axis=1)
        if len(places) not in (count, 2 * count) or np.any(change > 1e-4 * np.abs(before).max(axis=1)):
            raise InputError(
                f"{self.name}: mixes points, as a mean or an integral does: use pointwise residuals"
            )

    def rows(self, weights: np.ndarray, *points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each residual with its slopes by the variables, and its slopes by the weights.

        The shapes are (residuals, points, 1 + variables) and (residuals, points, weights).
        """
        values, slopes, factors = self._all(*self._tensors(weights, *points))
        own = np.array([[value, *slope] for value, slope in zip(values, slopes, strict=True)], float)
        count = len(points[0])
        jacobian = np.zeros((len(values), count, len(weights)), self.dtype)
        for rows, arrays in zip(jacobian, factors, strict=True):
            for part, uses in zip(np.split(rows, np.cumsum(self.sizes)[:-1], axis=1), arrays, strict=True):
                sides = [np.stack(side, axis=1) for side in zip(*uses, strict=True)]
                if len(sides) == 2:
                    part[:] = (sides[0].transpose(0, 2, 1) @ sides[1]).reshape(count, -1)
                elif sides:
                    part[:] = sides[0].sum(axis=1)
        if count > own.shape[2]:  # a periodic condition compares two points
            jacobian = jacobian.reshape(len(values), 2, -1, len(weights)).sum(axis=1)
        return own.transpose(0, 2, 1), jacobian


def _factors(column: Any, uses: list[list[Any]]) -> list[list[tuple[Any, ...]]]:
    """For each array of weights and each use of it, the factors of what a point adds to its gradient."""
    ops = list(chain(*uses))
    back = dict(zip(ops, tf.gradients(column, [op.outputs[0] for op in ops]), strict=True))

    def factors(op: Any) -> tuple[Any, ...]:
        if op.type != "MatMul":
            return (back[op],)
        return (back[op], op.inputs[0]) if op.get_attr("transpose_b") else (op.inputs[0], back[op])

    return [[factors(op) for op in own if back[op] is not None] for own in uses]
