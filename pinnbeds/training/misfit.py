"""The observations' residuals as a linear function of the unknowns, weighted by their own scatter."""

from dataclasses import dataclass, replace
from functools import cached_property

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
    size: int
    """The number of unknowns."""

    @property
    def groups(self) -> list[Group]:
        return [term.group for term in self.terms if term.group]

    @cached_property
    def pooled(self) -> dict[Group, tuple[int, np.ndarray]]:
        """Each group's number of points, and its sum of squares as a quadratic form in ``[1, d_theta]``."""
        pooled: dict[Group, tuple[int, np.ndarray]] = {}
        for group, block in zip(self.groups, self.blocks, strict=True):
            count, form = pooled.get(group, (0, 0))
            pooled[group] = count + len(block), form + block.T @ block
        return pooled

    def scatter(self, step: np.ndarray | None = None) -> dict[Group, float]:
        """Each group's root mean square, now or after a ``step``, or its least scatter if that is more."""
        full = np.r_[1, np.zeros(self.size) if step is None else step]
        return {
            g: max(abs(full @ form @ full / count) ** 0.5, g.least_scatter)
            for g, (count, form) in self.pooled.items()
        }

    def form(self, scatter: dict[Group, float]) -> np.ndarray:
        """Chi-squared as a quadratic form in ``[1, d_theta]``."""
        forms = (form / scatter[group] ** 2 for group, (_, form) in self.pooled.items())
        return sum(forms, np.zeros((1 + self.size,) * 2))

    def consistent_scatter(self, bounds: np.ndarray, radius: np.ndarray) -> dict[Group, float]:
        """The scatter left by the step that it weights. Found here, it costs no further linearisations."""
        scatter = self.scatter()
        for _ in range(30):
            before, scatter = scatter, self.scatter(damped_step(self.form(scatter), bounds, radius))
            if all(abs(scatter[group] / before[group] - 1) < 1e-3 for group in scatter):
                break
        return scatter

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
