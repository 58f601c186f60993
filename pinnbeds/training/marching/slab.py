"""The residuals of one slab of time, and the weights that make them vanish.

The equations are in weak form: each is multiplied by every unit in space and integrated, at each of four
times. That gives as many residuals as weights, so their sum of squares has the minimum zero, no term needs
a weight of its own, and what the equations conserve is conserved, since the constant is one of the units.

A slab starts from the last one's end only softly. The jump there counts as a rate of change, concentrated
at the start (the discontinuous Galerkin method). With ``W`` the weights at the four times, ``h`` the slab's
length and ``w`` the last one's end, the rates are ``(D W - l w) / h``. Changes far faster than a slab then
die out within it, and do not ring.

Where the residuals' slopes by the rates, ``M``, and by the weights, ``K``, are the same at all four times,
Newton's matrix is ``D / h (x) M + I (x) K``. In the eigenvectors of ``D`` it falls apart into
``e M / h + K`` for each eigenvalue ``e``: two complex pairs, so two systems a quarter of its size.
"""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

import numpy as np
from scipy.linalg import hessenberg
from scipy.linalg.lapack import dgesv, zgbtrf, zgbtrs

from pinnbeds.physics.jet import Jet, Order
from pinnbeds.training.marching.units import FIRST, LAST, NODES, SHARES, TIME, Face, Rule, Space, tabulated
from pinnbeds.training.network import Points

Parameters = Mapping[str, Any]
Integrands = Mapping[tuple[str, Order], Any]
"""For a field's equation and a derivative of the unit that tests it, what multiplies that derivative."""
Form = Callable[[Points, Mapping[str, Jet], Parameters], Integrands]
"""Of the points, the fields with their first derivatives, and the parameters.

Arrays broadcast to the shape (batch, times, *points), and may be NumPy's or TensorFlow's.
"""

_LIFT = (FIRST / SHARES)[:, None]
_RATES = tabulated(TIME, NODES)[1] + _LIFT * FIRST
_VALUES, _VECTORS = np.linalg.eig(_RATES)
_UPPER = _VALUES.imag > 0
_INTO, _BACK = np.linalg.inv(_VECTORS)[_UPPER], 2 * _VECTORS[:, _UPPER]


@dataclass(frozen=True)
class Evolution:
    """Fields in a space, and the equations that carry them on from their initial state."""

    space: Space
    fields: tuple[str, ...]
    forms: Callable[[np.ndarray], Mapping[Face | None, Form]]
    """At some times, the form on each face that has one, and under None that of the interior."""
    initial: np.ndarray
    """Weights, shape (fields, *units)."""
    breaks: np.ndarray
    """The first time, the last, and those between at which the equations change abruptly."""
    scale: float
    """The range of the fields."""
    shortest: float
    """Changes quicker than this need not be followed."""

    def spatial(self, array: Any) -> Any:
        """With a dimension of length one for each axis of space."""
        return array[(..., *[None] * len(self.space.lines))]


@dataclass(frozen=True)
class Slab:
    """One slab for a batch of parameters, or a batch of slabs. Weights have the shape (batch, 4, weights)."""

    evolution: Evolution
    forms: Mapping[Face | None, Form]
    length: Any
    before: Any
    """The weights at the last slab's end, shape (batch, 1, weights)."""
    parameters: Parameters

    def _inputs(self, weights: Any, xp: Any) -> Callable[[Rule, str, Order], Any]:
        evolution = self.evolution
        shape = (-1, len(NODES), *evolution.initial.shape)
        rates = xp.reshape((_RATES @ weights - _LIFT * self.before) / self.length, shape)
        weights = xp.reshape(weights, shape)

        def derivative(rule: Rule, name: str, order: Order) -> Any:
            if order == ("t",):
                return rule.field(rates[:, :, evolution.fields.index(name)])
            if set(order) <= rule.tables.keys():
                return rule.field(weights[:, :, evolution.fields.index(name)], order)
            return None

        return derivative

    def residuals(self, weights: Any, xp: Any = np) -> Any:
        evolution, derivative = self.evolution, self._inputs(weights, xp)
        totals = dict.fromkeys(evolution.fields, 0.0)
        for face, form in self.forms.items():
            rule = evolution.space.rules[face]
            fields = {name: Jet(partial(derivative, rule, name)) for name in evolution.fields}
            for (name, order), integrand in form(rule.points, fields, self.parameters).items():
                totals[name] = totals[name] + rule.tested(integrand, order)
        return xp.reshape(xp.stack(list(totals.values()), axis=2), weights.shape)

    def slopes(self, weights: np.ndarray) -> Iterator[tuple[Rule, str, Order, str, Order, np.ndarray]]:
        """Of each integrand by each derivative of each field, shape (4, *points), for the batch's first."""
        evolution, derivative = self.evolution, self._inputs(weights, np)
        nudge = 1e-6 * evolution.scale
        for face, form in self.forms.items():
            rule = evolution.space.rules[face]
            orders: list[Order] = [(), ("t",), *((axis,) for axis in rule.tables)]
            known = {f: {order: derivative(rule, f, order) for order in orders} for f in evolution.fields}
            base = form(rule.points, {f: Jet(own.get) for f, own in known.items()}, self.parameters)
            shape = (*weights.shape[:2], *rule.measure.shape)
            for field in known:
                for trial in orders:
                    # The forms are all but linear in the derivatives, whose size is not known.
                    step = evolution.scale if trial else nudge
                    moved = known | {field: known[field] | {trial: known[field][trial] + step}}
                    found = form(rule.points, {f: Jet(own.get) for f, own in moved.items()}, self.parameters)
                    for (name, test), integrand in found.items():
                        slope = np.broadcast_to((integrand - base[name, test]) / step, shape)[0]
                        if slope.any():
                            yield rule, name, test, field, trial, slope

    def matrices(self, weights: np.ndarray, mixes: np.ndarray) -> np.ndarray:
        """``M`` and ``K`` for each row of ``mixes``, which averages over the four times."""
        fields, size = self.evolution.fields, math.prod(self.evolution.space.shape)
        found = np.zeros((len(mixes), 2, len(fields), size, len(fields), size))
        for rule, name, test, field, trial, slope in self.slopes(weights):
            for own, mixed in zip(found, np.tensordot(mixes, slope, 1), strict=True):
                own[int(trial != ("t",)), fields.index(name), :, fields.index(field)] += rule.matrix(
                    mixed, test, trial
                )
        return found.reshape(len(mixes), 2, weights.shape[2], -1)


class Newton:
    """Newton's matrix as one slab had it on average, factorised once for slabs of every length.

    With ``B = s M + K`` at any one shift ``s``, ``z M + K = B (I + (z - s) B^-1 M)``. Rotating ``B^-1 M``
    into Hessenberg's form, triangular but for one diagonal, leaves next to nothing to do for each ``z``.
    """

    def __init__(self, slab: Slab, weights: np.ndarray) -> None:
        storage, stiffness = slab.matrices(weights, SHARES[None])[0]
        held = np.abs(np.diag(storage)).reshape(len(slab.evolution.fields), -1).sum(axis=1)
        self.shares = held / held.sum()
        """Of each field in what is stored."""
        shift, size = 1 / slab.length, len(storage)
        inverse = dgesv(shift * storage + stiffness, np.eye(size))[2]
        reduced, self._rotation = hessenberg(np.nan_to_num(inverse @ storage), calc_q=True)
        self.into = inverse.T @ self._rotation
        """Turns residuals into about the change of the weights that would remove them, but for a rotation."""
        band = np.zeros((size + 2, size), order="F")  # as LAPACK stores one, with the diagonal in row `size`
        for column in range(size):
            band[size - column :, column][:size] = reduced[: column + 2, column]

        @lru_cache(2)
        def factors(length: float) -> list[tuple[np.ndarray, np.ndarray]]:
            matrices = [(value / length - shift) * band for value in _VALUES[_UPPER]]
            for matrix in matrices:
                matrix[size] += 1
            return [zgbtrf(matrix, 1, size - 1, overwrite_ab=True)[:2] for matrix in matrices]

        self._factors = factors

    def step(self, residuals: np.ndarray, length: float) -> np.ndarray:
        size = residuals.shape[2]
        parts = _INTO @ (residuals.reshape(-1, size) @ self.into).reshape(residuals.shape)
        for k, (factors, pivots) in enumerate(self._factors(float(f"{length:.9g}"))):
            parts[:, k] = zgbtrs(factors, 1, size - 1, parts[:, k].T, pivots)[0].T
        return -((_BACK @ parts).real.reshape(-1, size) @ self._rotation.T).reshape(residuals.shape)


def _exact_step(slab: Slab, weights: np.ndarray, residuals: np.ndarray) -> np.ndarray:
    """With the slopes at each of the four times: for a flow that stops or turns within the slab."""
    matrix = np.zeros((*weights.shape[1:], *weights.shape[1:]))
    for k, (storage, stiffness) in enumerate(slab.matrices(weights, np.eye(len(NODES)))):
        matrix[k] = storage[:, None, :] * (_RATES[k] / slab.length)[:, None]
        matrix[k, :, k] += stiffness
    steps = dgesv(matrix.reshape(weights[0].size, -1), -residuals.reshape(len(weights), -1).T)[2]
    return steps.T.reshape(weights.shape)


def settled(
    slab: Slab,
    start: np.ndarray,
    newton: Newton,
    size: Callable[[np.ndarray, np.ndarray], float],
    target: np.ndarray | float = 0.0,
) -> tuple[np.ndarray | None, Newton]:
    """The weights whose residuals are ``target``, or None, and the matrix for the next slab.

    ``size(step, weights)`` is below 1 when the step no longer matters. An old matrix serves for as long as
    it converges quickly. Then comes a new one, and then the exact matrix at every step.
    """
    for attempt, most in enumerate((0.25, 0.4, math.inf)):
        weights, last = start, math.nan
        if attempt == 1:
            newton = Newton(slab, start)
        for _ in range(12):
            residuals = slab.residuals(weights) - target
            exact = attempt == 2
            step = _exact_step(slab, weights, residuals) if exact else newton.step(residuals, slab.length)
            weights = weights + step
            now = size(step, weights)
            ratio = now / last
            if now < 1e-2 or (ratio < 1 and now * ratio / (1 - ratio) < 1):
                return weights, newton
            if ratio > most or not math.isfinite(now):
                break
            start, last = weights if ratio < 1 else start, now
    return None, newton


def end_of(weights: np.ndarray) -> np.ndarray:
    return LAST[None] @ weights
