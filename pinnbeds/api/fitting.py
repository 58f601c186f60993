"""An ordinary DeepXDE model in the user's hands."""

import warnings
from collections.abc import Mapping
from typing import Any

from pinnbeds.api import UntrustedWarning
from pinnbeds.api.results import Results
from pinnbeds.api.running import check_seed
from pinnbeds.errors import InputError
from pinnbeds.problems.fitting import fitted
from pinnbeds.progress import Progress, silent


class Fitted(Results):
    """What ``fit`` returns. The trained fields are the model's own."""

    @property
    def problem(self) -> Any:
        raise InputError("use the fitted dde.Model itself, or register_model for stored results and reports")


def fit(
    model: Any, unknowns: Mapping[str, Any], *, seed: int = 0, progress: Progress | None = None
) -> Fitted:
    """Train an ordinary ``dde.Model`` and its ``unknowns``, ``{"name": dde.Variable}``, in place.

    Its ``PointSetBC`` are the observations, and the rest is physics. The result has ``converged``,
    ``reasons``, ``history`` and ``parameters``, each with its ``value`` and ``std``. One that cannot be
    trusted comes with an ``UntrustedWarning``. A model that cannot be handled raises ``InputError``.
    """
    check_seed(seed)
    found = fitted(model, unknowns, int(seed), progress or silent, {})
    found.summary.update(name="model", problem="DeepXDE")
    results = Fitted(**vars(found))
    if not results.converged:
        warnings.warn(results.distrust(), UntrustedWarning, stacklevel=2)
    return results
