"""The step of the unknowns: the least of a quadratic form, within bounds and a radius."""

import numpy as np
import scipy.optimize


def damped_step(form: np.ndarray, bounds: np.ndarray, radius: np.ndarray) -> np.ndarray:
    """Levenberg's step, within ``bounds`` of shape (2, unknowns).

    Chi-squared after a step s is ``[1, s] form [1, s] = c + 2 g.s + s.H s``. With ``H = A'A`` and
    ``g = -A'b`` that is ``|A s - b|^2`` plus a constant: linear least squares, which takes bounds. Adding
    ``|damping * s / radius|^2`` shortens the step and turns it downhill, and bisection finds the damping
    that brings it just within the ``radius``. A prior of 100 keeps an undetermined unknown where it is.
    """
    curvature, gradient = form[1:, 1:] + 1e-4 * np.eye(len(radius)), form[1:, 0]
    if not gradient.size:
        return gradient
    # Unit diagonal, since the groups' precisions can differ by ten orders of magnitude.
    scale = np.sqrt(np.abs(np.diag(curvature)))
    values, vectors = np.linalg.eigh(curvature / np.outer(scale, scale))
    root = np.sqrt(np.maximum(values, 1e-13))
    matrix, target = root[:, None] * vectors.T, -(vectors.T @ (gradient / scale)) / root

    def step(damping: float) -> np.ndarray:
        damped = np.vstack([matrix, np.diag(damping / (radius * scale))])
        found = scipy.optimize.lsq_linear(damped, np.r_[target, 0 * target], tuple(bounds * scale), "bvls")
        return found.x / scale

    if np.all(np.abs(found := step(0.0)) <= radius):
        return found
    # At the highest damping the penalty on a step to the radius outweighs all that there is to gain.
    low, high = np.array([1e-8, 1.0]) * np.linalg.norm(target)
    for _ in range(12):
        length = np.abs((found := step(middle := (low * high) ** 0.5)) / radius).max()
        if 0.7 <= length <= 1:
            return found
        low, high = (middle, high) if length > 1 else (low, middle)
    return step(high)


def gain(form: np.ndarray, step: np.ndarray) -> float:
    """The fall in chi-squared that the form promises."""
    return float(-step @ (2 * form[1:, 0] + form[1:, 1:] @ step))
