"""Standard errors of the unknowns, allowing for misfit that is correlated between observations."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.special

from pinnbeds.training.misfit import Misfit

Partition = Sequence[np.ndarray | None]
"""For each term, the cluster that each of its points is in, or None if they are independent."""
_MODEL_ERROR = 1e-4
"""The share of a field's range that the network cannot resolve."""
_RIDGE = 1e-4
"""A prior so wide that it only keeps the error of an undetermined unknown finite."""


@dataclass(frozen=True)
class Uncertainty:
    """In the units of the trained variables."""

    std: np.ndarray
    correlation: np.ndarray
    fragility: np.ndarray
    """How far an unknown could move if the model's own error were shaped to move it."""
    gains: list[np.ndarray]
    """For each term, shape (unknowns, points): how the unknowns respond to its residuals."""

    def shift(self, changes: Sequence[np.ndarray]) -> np.ndarray:
        return -np.sum([gain @ change for gain, change in zip(self.gains, changes, strict=True)], axis=0)


def estimate(misfit: Misfit, partitions: Sequence[Partition]) -> Uncertainty:
    """Take for each unknown the largest of the classical error and a jackknife over each partition."""
    scatter, groups = misfit.scatter(), misfit.groups
    blocks = [block / scatter[group] for group, block in zip(groups, misfit.blocks, strict=True)]
    forms = [block.T @ block for block in blocks]
    information = np.sum(forms, axis=0)[1:, 1:]
    inverse = _inverse(information)
    shares = [inverse @ form[1:, 1:] @ inverse for form in forms]

    inflation, fragility = {}, np.zeros(len(inverse))
    for group, (count, rows) in misfit.pooled.items():
        form = rows.T @ rows / scatter[group] ** 2
        freedom = count - np.sum(inverse * form[1:, 1:])
        widened = form[0, 0] / freedom * _student(freedom) ** 2 if freedom > 0.5 else 0
        inflation[group] = max(widened, 1.0)
        share = np.abs(np.diag(inverse @ form[1:, 1:] @ inverse))
        fragility += _MODEL_ERROR * group.signal / scatter[group] * np.sqrt(count * share)

    def independent(terms: Sequence[int]) -> np.ndarray:
        """What the data leave open, plus the noise of these terms."""
        return inverse @ inverse * _RIDGE + sum(inflation[groups[n]] * shares[n] for n in terms)

    covariances = [independent(range(len(blocks)))]
    for partition in partitions:
        alone = [n for n, labels in enumerate(partition) if labels is None]
        covariances.append(independent(alone) + _jackknife(blocks, partition, information))
    std = np.sqrt(np.max([np.abs(np.diag(covariance)) for covariance in covariances], axis=0))
    pooled = np.sum(covariances, axis=0)
    norm = np.sqrt(np.abs(np.diag(pooled)))
    gains = [inverse @ block[:, 1:].T / scatter[group] for group, block in zip(groups, blocks, strict=True)]
    return Uncertainty(std, np.clip(pooled / np.outer(norm, norm), -1, 1), fragility, gains)


def _inverse(information: np.ndarray) -> np.ndarray:
    padded = information + np.diag(_RIDGE + 1e-13 * np.abs(np.diag(information)))
    scale = np.sqrt(np.abs(np.diag(padded)))
    return np.linalg.inv(padded / np.outer(scale, scale)) / np.outer(scale, scale)


def _jackknife(blocks: list[np.ndarray], partition: Partition, information: np.ndarray) -> np.ndarray:
    """The covariance shown by refitting without each cluster in turn."""
    forms: dict[int, np.ndarray] = {}
    for block, labels in zip(blocks, partition, strict=True):
        for label in () if labels is None else np.unique(labels):
            rows = block[labels == label]
            forms[label] = forms.get(label, 0) + rows.T @ rows
    if len(forms) < 3:
        return np.zeros_like(information)
    moves = np.array([_inverse(information - form[1:, 1:]) @ form[1:, 0] for form in forms.values()])
    # Few clusters may hold most of what is known about an unknown, and then their scatter says little.
    inverse = _inverse(information)
    shares = np.array(
        [np.abs(np.sum(inverse @ form[1:, 1:] * inverse, axis=1)) + 1e-100 for form in forms.values()]
    )
    moves *= _student(np.maximum(shares.sum(axis=0) ** 2 / (shares**2).sum(axis=0) - 1, 2))
    return moves.T @ moves * (len(moves) - 1) / len(moves)


def _student(freedom: Any) -> Any:
    """The factor that makes 1.96 errors a 95 % interval when the error itself is only an estimate."""
    return scipy.special.stdtrit(freedom, 0.975) / 1.96
