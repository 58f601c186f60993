"""Physics-informed inversion for packed beds and supercritical channels."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pinnbeds.api.examples import new
    from pinnbeds.api.fitting import fit
    from pinnbeds.api.forecasting import forecast
    from pinnbeds.api.planning import plan
    from pinnbeds.api.predicting import predict
    from pinnbeds.api.ranking import features
    from pinnbeds.api.results import Results, load
    from pinnbeds.api.running import check, run
    from pinnbeds.api.simulating import simulate_bed
    from pinnbeds.api.sweeping import sweep
    from pinnbeds.problems import register
    from pinnbeds.problems.ordinary import register_model

__version__ = "0.2.0"
__all__ = [
    "Results",
    "check",
    "features",
    "fit",
    "forecast",
    "load",
    "new",
    "plan",
    "predict",
    "register",
    "register_model",
    "run",
    "simulate_bed",
    "sweep",
]

_HOMES = {
    "Results": "api.results",
    "check": "api.running",
    "features": "api.ranking",
    "forecast": "api.forecasting",
    "fit": "api.fitting",
    "load": "api.results",
    "new": "api.examples",
    "plan": "api.planning",
    "predict": "api.predicting",
    "register": "problems",
    "register_model": "problems.ordinary",
    "run": "api.running",
    "simulate_bed": "api.simulating",
    "sweep": "api.sweeping",
}


def __getattr__(name: str) -> Any:
    """Import a verb on first use, so that ``pinnbeds --help`` loads no numerical library."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
