"""Levenberg-Marquardt on a dense network's weights, and on the unknowns with them, at one physics weight."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from pinnbeds.training.ordinary.dense import Dense
from pinnbeds.training.ordinary.parts import Part
from pinnbeds.training.ordinary.system import Ridge, Scales, System
from pinnbeds.training.step import damped_step

_PATIENCE = 5


@dataclass
class Descent:
    """Unlike a separable network, a dense one is not linear in its weights, so their steps are damped too."""

    dense: Dense
    variables: Sequence[Any]
    parts: list[Part]
    scatter: list[float]
    weights: np.ndarray
    values: np.ndarray
    weight: float = 1.0
    damping: float = 0.1
    least: np.ndarray = field(default_factory=lambda: np.zeros(0))
    """For each unknown, the size that it is taken to have when it is nearer to zero."""

    @property
    def sizes(self) -> np.ndarray:
        return np.maximum(np.abs(self.values), self.least)

    def assign(self, values: np.ndarray) -> None:
        for variable, value in zip(self.variables, values, strict=True):
            variable.assign(np.full(variable.shape, value))

    def system(self, parts: Sequence[Part] | None = None) -> System:
        self.assign(self.values)
        return System(parts or self.parts, self.weights)

    def steps(self, most: int, move_unknowns: bool) -> Iterator[tuple[float, float]]:
        """Yield the physics' and the data's loss before each step, until a few gain less than a fifth."""
        losses: list[float] = []
        for number in range(most):
            system = self.system()
            if number % _PATIENCE == 0:
                scales = system.scales(self.dense, self.scatter)
            squares = (system.own[:, 0] * scales.rows) ** 2
            yield float(squares[~scales.observed].sum()), float(squares[scales.observed].sum())
            before = self.values, self.sizes
            share = self._step(system, scales, move_unknowns)
            if share is None:
                return
            # An unknown that is still on its way counts as progress.
            travelling = np.any(np.abs(self.values - before[0]) > 0.2 * before[1])
            losses.append(min(share, 0.9) if travelling else share)
            if len(losses) >= _PATIENCE and np.prod(losses[-_PATIENCE:]) > 0.8:
                return

    def _step(self, system: System, scales: Scales, move_unknowns: bool) -> float | None:
        """Take a step, and return the share of the loss that is left. None if no damping finds one.

        With the weights eliminated the loss is a quadratic form in the unknowns, as for any model. Each
        moves by at most half its size, so that one in a denominator does not leap through zero. The damping
        falls while the loss does as the linearisation promised, and rises when it does not.
        """
        factors = scales.at(self.weight)
        own = system.own * factors[:, None] * np.r_[1, self.sizes]
        ridge, loss = Ridge(system, factors, scales.sizes), own[:, 0] @ own[:, 0]
        if not (0 < loss < np.inf and np.isfinite(own).all() and np.isfinite(ridge.gram).all()):
            return None
        radius = np.full(len(self.values), 0.5)
        for trial in range(8):
            solve = ridge.solver(self.damping)
            response = solve(own)
            left = own + ridge.jacobian @ response
            form = (left.T @ left + self.damping * response.T @ response) * (1e8 / loss)
            step = (
                damped_step(form, np.outer([-np.inf, np.inf], radius), radius)
                if move_unknowns
                else 0 * radius
            )
            move, promised = response @ np.r_[1, step], left @ np.r_[1, step]
            self.assign(values := self.values + step * self.sizes)
            # The valleys are curved. Solving again for what the promise missed bends the step along them,
            # and costs no new Jacobian.
            best, weights = np.inf, self.weights
            for _ in range(4):
                found = system.residuals(self.weights + move * scales.sizes) * factors
                if not found @ found < best:
                    break
                best, weights = found @ found, self.weights + move * scales.sizes
                move = move + solve(found - promised)
            gained, hoped = loss - best, loss - promised @ promised
            if gained > 0.01 * abs(hoped):
                self.weights, self.values = weights, values
                self.damping *= 0.2 if gained > 0.7 * hoped else 1 if gained > 0.3 * hoped else 2
                return float(best / loss)
            self.damping *= 5
            radius /= 2 if trial > 1 else 1
        self.damping /= 5**8
        return None
