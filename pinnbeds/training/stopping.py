"""When a fit has settled, and why one has not."""

from enum import StrEnum

import numpy as np

from pinnbeds.training.step import gain


class Unsettled(StrEnum):
    STEPS = "the parameters were still moving at the last step: start them nearer, or fix some"
    STALLED = "the fit has stalled short of the best parameters: look for a jump or a kink in a law"
    PHYSICS = "the equations could not be solved at these parameters: check the values that were given"


def negligible(form: np.ndarray, step: np.ndarray, tolerance: float, errors: float = 0.05) -> bool:
    """Whether a step moves no unknown by more than the ``tolerance`` or so many standard ``errors``.

    The unknowns' covariance is the inverse of the curvature H. A step s to the least chi-squared gains
    ``s.H s``, and by Cauchy and Schwarz ``s_i^2 <= (s.H s) inv(H)_ii``. So the root of the gain bounds
    every unknown's move in its own standard errors, however they are correlated.
    """
    return bool(np.abs(step).max(initial=0) < tolerance or gain(form, step) < errors**2)


def stalled(form: np.ndarray, free_step: np.ndarray, tolerance: float) -> bool:
    """Whether steps are negligible only because failures have shrunk the trust region.

    The step in the whole region tells. It gets more room than a step that is taken: the network's own
    error makes chi-squared rough on a small scale, and half a standard error changes no conclusion.
    """
    return not negligible(form, free_step, 3 * tolerance, errors=0.5)
