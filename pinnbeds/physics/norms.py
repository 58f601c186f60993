"""The size of an error."""

import numpy as np
from numpy.typing import ArrayLike


def rms(values: ArrayLike) -> float:
    return float(np.sqrt(np.mean(np.square(values))))
