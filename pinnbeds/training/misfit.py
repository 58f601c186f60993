"""The observations' residuals as a linear function of the unknowns, weighted by their own scatter."""

from dataclasses import dataclass, replace

import numpy as np
import scipy.optimize

from pinnbeds.training.formulation import Group, Term


@dataclass(frozen=True)
class Misfit:
    terms: list[Term]
    blocks: list[np.ndarray]
    """For each term, shape (points, 1 + unknowns): the residual, then its slopes."""
    models: list[int]
    """For each term, the number of the model that it belongs to."""

    @property
    def groups(self) -> list[Group]:
        return [term.group for term in self.terms if term.group]

    def scatter(self) -> dict[Group, float]:
        """Each group's root mean square, or its least scatter if that is more."""
        pooled: dict[Group, list[np.ndarray]] = {}
        for group, block in zip(self.groups, self.blocks, strict=True):
            pooled.setdefault(group, []).append(block[:, 0])
        return {
            group: max(float(np.sqrt(np.mean(np.concatenate(parts) ** 2))), group.least_scatter)
            for group, parts in pooled.items()
        }

    def form(self, scatter: dict[Group, float]) -> np.ndarray:
        """The matrix of chi-squared as a quadratic form in ``[1, d_theta]``."""
        return np.sum(
            [b.T @ b / scatter[g] ** 2 for g, b in zip(self.groups, self.blocks, strict=True)], axis=0
        )

    def after(self, step: np.ndarray) -> "Misfit":
        return replace(self, blocks=[np.column_stack([b @ np.r_[1, step], b[:, 1:]]) for b in self.blocks])


def damped_step(form: np.ndarray, bounds: np.ndarray, radius: np.ndarray) -> np.ndarray:
    """Levenberg's step: within ``bounds``, shape (2, unknowns), and damped until within the ``radius``."""
    curvature, gradient = form[1:, 1:], form[1:, 0]
    if not gradient.size:
        return gradient
    # Unit diagonal, since the groups' precisions can differ by ten orders of magnitude.
    scale = np.sqrt(np.abs(np.diag(curvature)) + 1e-4)
    values, vectors = np.linalg.eigh((curvature + 1e-4 * np.eye(len(scale))) / np.outer(scale, scale))
    root = np.sqrt(np.maximum(values, 1e-13))
    matrix, target = root[:, None] * vectors.T, -(vectors.T @ (gradient / scale)) / root
    damping = 0.0
    while True:
        step = (
            scipy.optimize.lsq_linear(
                np.vstack([matrix, np.diag(damping / (radius * scale))]),
                np.r_[target, np.zeros_like(target)],
                tuple(bounds * scale),
                method="bvls",
            ).x
            / scale
        )
        if np.all(np.abs(step) <= radius):
            return step
        damping = max(2 * damping, 1e-3 * float(np.linalg.norm(target)))
