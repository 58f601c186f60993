"""A model handed over to its user, who trains it on with DeepXDE's own optimisers."""

from collections.abc import Iterable
from functools import partial
from typing import Any

from pinnbeds.training.backend import precision


def live(model: Any, variables: Iterable[Any], **defaults: Any) -> Any:
    """Compiled, so that it predicts. It keeps its variables and float64 under any settings."""
    model.compile = partial(model.compile, external_trainable_variables=list(variables), **defaults)
    for method in ("compile", "train", "predict"):
        setattr(model, method, precision("float64")(getattr(model, method)))
    model.compile("adam", lr=1e-4, verbose=0)
    return model
