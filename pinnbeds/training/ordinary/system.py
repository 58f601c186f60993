"""All the residuals of an ordinary model, weighted, and linearised with its weights eliminated."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.linalg

from pinnbeds.training.ordinary.dense import Dense
from pinnbeds.training.ordinary.parts import Part


@dataclass(frozen=True)
class Scales:
    """What makes residuals of any units comparable.

    Readings count as shares of their range. A physics residual is divided by how much a typical change
    of the weights changes it, over how much that changes the readings. It is then about the relative
    error of the fields that would cause it.
    """

    rows: np.ndarray
    """Each row's factor at a physics weight of one."""
    owner: np.ndarray
    """Each row's part."""
    observed: np.ndarray
    sizes: np.ndarray
    """What counts as a step of one in each weight."""

    def at(self, weight: float) -> np.ndarray:
        """The conditions never count for less than the readings, since like them they are about values."""
        physics = np.where(self.owner == 0, weight, max(weight, 1.0))
        return self.rows * np.where(self.observed, 1.0, physics**0.5)


class System:
    def __init__(self, parts: Sequence[Part], weights: np.ndarray) -> None:
        self.parts, self.weights = parts, weights
        self.pieces = [part.residuals.rows(weights, *part.points) for part in parts]
        self.own = np.vstack([own.reshape(-1, own.shape[2]) for own, _ in self.pieces])
        """Shape (rows, 1 + unknowns): the residual, then its slopes."""

    def scales(self, dense: Dense, scatter: Sequence[float]) -> Scales:
        """With each part's readings weighted by their ``scatter``, of which only the ratios matter."""
        sizes, inner = dense.sizes(self.weights)
        norms = [
            np.sqrt(np.einsum("rnw,rnw->rw", j, j, dtype=float) @ (sizes * inner) ** 2)
            for _, j in self.pieces
        ]
        seen = [(p, norm, s) for p, norm, s in zip(self.parts, norms, scatter, strict=True) if p.signal]
        total = sum(part.count * (part.signal / s) ** 2 for part, _, s in seen) ** 0.5
        reference = sum(np.sum((norm / s / total) ** 2) for _, norm, s in seen) ** 0.5 or 1.0
        factors = [
            np.full(len(norm), 1 / (s * total))
            if part.signal
            else reference / np.where(norm > 0, norm, np.inf)
            for part, norm, s in zip(self.parts, norms, scatter, strict=True)
        ]
        rows = [
            np.repeat(factor, own.shape[1]) for factor, (own, _) in zip(factors, self.pieces, strict=True)
        ]
        owner = np.repeat(np.arange(len(rows)), list(map(len, rows)))
        observed = np.array([bool(part.signal) for part in self.parts])[owner]
        return Scales(np.concatenate(rows), owner, observed, sizes / reference)

    def residuals(self, weights: np.ndarray) -> np.ndarray:
        """At other weights, and the variables' present values."""
        return np.concatenate([part.residuals.values(weights, *part.points).ravel() for part in self.parts])


class Ridge:
    """The steps ``dw`` that minimise ``|b + J dw|^2 + damping |dw|^2``.

    They are ``-inv(J'J + damping) J' b``, which equals ``-J' inv(J J' + damping) b``. The smaller is used.
    """

    def __init__(self, system: System, factors: np.ndarray, sizes: np.ndarray) -> None:
        self.jacobian = np.vstack([rows.reshape(-1, len(sizes)) for _, rows in system.pieces], dtype=float)
        self.jacobian *= factors[:, None]
        self.jacobian *= sizes
        self.wide = len(factors) < len(sizes)
        self.gram = self.jacobian @ self.jacobian.T if self.wide else self.jacobian.T @ self.jacobian

    def solver(self, damping: float) -> Callable[[np.ndarray], np.ndarray]:
        padded = self.gram.copy()
        padded.flat[:: len(padded) + 1] += damping + 1e-15 * np.trace(padded)
        factor: Any = scipy.linalg.cho_factor(padded.T, overwrite_a=True, check_finite=False)

        def solve(b: np.ndarray) -> np.ndarray:
            found = scipy.linalg.cho_solve(
                factor, b if self.wide else self.jacobian.T @ b, check_finite=False
            )
            return -(self.jacobian.T @ found) if self.wide else -found

        return solve
