"""A trained model is stored as one flat dictionary of arrays, whose parts have dotted names."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike


def prefixed(prefix: str, arrays: Mapping[str, ArrayLike]) -> dict[str, np.ndarray]:
    return {f"{prefix}.{name}": np.asarray(array) for name, array in arrays.items()}


def under(prefix: str, arrays: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """The inverse of ``prefixed``."""
    return {name.removeprefix(f"{prefix}."): a for name, a in arrays.items() if name.startswith(f"{prefix}.")}
