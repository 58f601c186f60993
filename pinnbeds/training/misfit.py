"""The observations' residuals as a linear function of the unknowns, weighted by their own scatter."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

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
        """Each group's number of points, and a few rows with the same sums of squares as all of its own."""
        members: dict[Group, list[np.ndarray]] = {}
        for group, block in zip(self.groups, self.blocks, strict=True):
            members.setdefault(group, []).append(block)
        pooled = {}
        for group, blocks in members.items():
            rows = np.vstack(blocks)
            used = rows.any(axis=0)
            triangle = np.zeros((min(len(rows), used.sum()), 1 + self.size))
            triangle[:, used] = np.linalg.qr(rows[:, used], "r")
            pooled[group] = len(rows), triangle
        return pooled

    def scatter(self, step: np.ndarray | None = None) -> dict[Group, float]:
        """Each group's root mean square, now or after a ``step``, or its least scatter if that is more."""
        full = np.r_[1, np.zeros(self.size) if step is None else step]
        return {
            group: max(float(np.linalg.norm(rows @ full)) / count**0.5, group.least_scatter)
            for group, (count, rows) in self.pooled.items()
        }

    def form(self, scatter: dict[Group, float]) -> np.ndarray:
        """Chi-squared as a quadratic form in ``[1, d_theta]``."""
        parts = [rows / scatter[group] for group, (_, rows) in self.pooled.items()]
        rows = np.vstack([np.zeros(1 + self.size), *parts])
        return rows.T @ rows

    def consistent_scatter(self, step: Callable[[np.ndarray], np.ndarray]) -> dict[Group, float]:
        """The scatter left by the ``step`` of the form that it weights. It costs no linearisation."""
        scatter = self.scatter()
        for _ in range(30):
            before, scatter = scatter, self.scatter(step(self.form(scatter)))
            if all(abs(scatter[group] / before[group] - 1) < 1e-3 for group in scatter):
                break
        return scatter

    def after(self, step: np.ndarray) -> "Misfit":
        return replace(self, blocks=[np.column_stack([b @ np.r_[1, step], b[:, 1:]]) for b in self.blocks])
