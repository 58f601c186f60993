"""What the model misses of one quantity, beyond the instruments' errors.

It is either nothing or a Gaussian process of unknown size, and of unknown length in space and over runs.
Each such hypothesis is weighed by the likelihood of the residuals' cell means, less what the unknowns
could absorb (restricted likelihood). One eigendecomposition for each length serves every size.
"""

from itertools import compress, product

import numpy as np
import scipy.linalg
from scipy.spatial.distance import cdist
from scipy.special import logsumexp, ndtr, softmax

from pinnbeds.inference.estimate import Estimator
from pinnbeds.inference.quantity import Quantity, cells

_CELLS = 128
_LENGTHS = (0.06, 0.13, 0.3, 0.7)
"""As shares of the extent. Over runs, every other one is tried."""
_SIZES = np.geomspace(0.01, 2, 14)
"""As multiples of the misfit's root mean square, or of the accuracy if that is larger."""
_CHANCE = 0.75
"""That there is a discrepancy, before the data is seen."""


class Discrepancy:
    def __init__(self, quantity: Quantity, estimator: Estimator, left: np.ndarray) -> None:
        """``left`` is what the fit leaves of the residuals."""
        rows, errors = quantity.rows, estimator.errors
        variance = np.maximum(errors.noise[rows] ** 2 + errors.private[rows], left[rows] ** 2)
        self._sizes = _SIZES * np.sqrt(np.mean(variance / quantity.scale**2))
        total, self.cells = len(estimator.slopes), cells(quantity, _CELLS)
        self._averages = self.cells.averages(total)
        lower = np.linalg.cholesky(estimator.errors.of_sums(self._averages))
        whitening = scipy.linalg.solve_triangular(lower, np.eye(len(lower)), lower=True)
        directions, leverage, _ = np.linalg.svd(
            whitening @ (self._averages @ estimator.slopes) @ estimator.root
        )
        # Unknowns that other quantities determine absorb next to nothing of this one.
        contrasts = directions[:, np.sum(leverage > 0.1) :].T @ whitening
        # What the unknowns would absorb whole, no misfit could show, so nothing is claimed for it.
        seen, whole = contrasts.T @ contrasts, whitening.T @ whitening
        kernels = self._correlations(quantity)
        shown = np.array([np.sum(seen * kernel) / np.sum(whole * kernel) for kernel in kernels])
        self._kernels = list(compress(kernels, shown > 1e-4)) or [0 * whole]
        self._shown = np.outer(
            np.sqrt(shown[shown > 1e-4] if shown.max() > 1e-4 else 1e-4), self._sizes
        ).ravel()
        spectra = [np.linalg.eigh(contrasts @ kernel @ contrasts.T) for kernel in self._kernels]
        self._contrasts = contrasts
        self._rotations = np.array([vectors.T for _, vectors in spectra])
        self._variances = np.array(
            [1 + np.outer(self._sizes**2, np.maximum(values, 0)) for values, _ in spectra]
        )

    def _correlations(self, quantity: Quantity) -> list[np.ndarray]:
        places = np.column_stack([self.cells.mean(axis) for axis in quantity.places.T])
        run, site = self.cells.mean(quantity.run)[:, None], self.cells.site
        across, along = [1.0 * (site[:, None] == site)], [np.ones((len(site),) * 2)]
        if np.ptp(places, axis=0).max() > 1e-9:
            across += [_matern(cdist(places, places) / length) for length in _LENGTHS]
        if np.ptp(run):
            along += [np.eye(len(site)), *(_matern(cdist(run, run) / length) for length in _LENGTHS[::2])]
        return [a * b for a, b in product(across, along)]

    def _log_posterior(self, residuals: np.ndarray) -> np.ndarray:
        """Not normalised. Shape (hypotheses, columns of ``residuals``); the first is no discrepancy."""
        white = self._contrasts @ (self._averages @ residuals)
        some = (1 / self._variances) @ (self._rotations @ white) ** 2
        some = (some + np.log(self._variances).sum(axis=2)[..., None]).reshape(-1, white.shape[1])
        return np.vstack(
            [np.log(1 - _CHANCE) - np.sum(white**2, axis=0) / 2, np.log(_CHANCE / len(some)) - some / 2]
        )

    def log_evidence(self, residuals: np.ndarray) -> np.ndarray:
        """For each column, up to one constant, with or without a discrepancy."""
        return logsumexp(self._log_posterior(residuals), axis=0)

    def significance(self, residual: np.ndarray) -> tuple[float, float]:
        """A p-value for there being none, and the likely size of the part that the unknowns do not absorb.

        By Markov's inequality, a Bayes factor exceeds 1 / p with a chance of at most p.
        """
        none, *some = self._log_posterior(residual[:, None])[:, 0]
        log_factor = logsumexp(some) - none + np.log((1 - _CHANCE) / _CHANCE)
        size = np.exp(softmax(some) @ np.log(self._shown))
        return float(np.exp(-max(log_factor, 0))), float(size)

    def covariance(self, residual: np.ndarray, gain: np.ndarray, variance: np.ndarray) -> np.ndarray:
        """What to add to the unknowns' ``variance`` for 1.96 errors to hold 95 % over all hypotheses."""
        weights = softmax(self._log_posterior(residual[:, None])[:, 0])
        moves = gain @ self.cells.spread(len(residual))
        each = np.array([moves @ kernel @ moves.T for kernel in self._kernels])
        added = np.abs(np.diagonal(each, axis1=1, axis2=2))[:, None] * self._sizes[:, None] ** 2
        stds = np.sqrt(variance + np.vstack([0 * variance, *added]))
        low, high = stds.min(axis=0), stds.max(axis=0)
        for _ in range(24):
            middle = np.sqrt(low * high)
            short = weights @ ndtr(-1.96 * middle / stds) > ndtr(-1.96)
            low, high = np.where(short, middle, low), np.where(short, high, middle)
        shape = np.tensordot(weights[1:].reshape(len(each), -1) @ self._sizes**2, each, 1)
        factor = np.sqrt(np.maximum(low**2 - variance, 0) / (np.abs(np.diag(shape)) + 1e-200))
        return shape * np.outer(factor, factor)


def _matern(distance: np.ndarray) -> np.ndarray:
    """The correlation of a field with two derivatives (Matern's, of order 5/2)."""
    return (1 + 5**0.5 * distance + 5 / 3 * distance**2) * np.exp(-(5**0.5) * distance)
