"""A coordinate that stretches the thin layers at the ends of an interval."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

_NEAR = np.geomspace(1e-9, 0.5, 400)
_TABLE = np.r_[0, _NEAR, 1 - _NEAR[-2::-1], 1]


@dataclass(frozen=True)
class Grading:
    """Maps [start, end] to [-1, 1], logarithmically down to lengths ``first`` and ``last`` at its ends."""

    start: float
    end: float
    first: float = math.inf
    last: float = math.inf

    @cached_property
    def extent(self) -> float:
        """The stretched length: 2 with no layers, and 1 more for each e-fold of scale that they add."""
        return float(self._stretched(self.end, np)) - self._origin

    def _stretched(self, x: Any, xp: Any) -> Any:
        s = 2 * (x - self.start) / (self.end - self.start)
        # Squared, so that the map stays finite outside the interval.
        if self.first < math.inf:
            s = s + xp.log((1 + (x - self.start) / self.first) ** 2) / 2
        if self.last < math.inf:
            s = s - xp.log((1 + (self.end - x) / self.last) ** 2) / 2
        return s

    @cached_property
    def _origin(self) -> float:
        return float(self._stretched(self.start, np))

    def __call__(self, x: Any, xp: Any = np) -> Any:
        """``xp`` is the module that has the ``log`` for ``x``."""
        return (self._stretched(x, xp) - self._origin) * (2 / self.extent) - 1

    def nearness(self, x: np.ndarray) -> np.ndarray:
        """The inverse of the length that the map resolves at ``x``."""
        return (
            1 / (self.end - self.start) + 1 / (self.first + x - self.start) + 1 / (self.last + self.end - x)
        )

    def inverse(self, s: np.ndarray) -> np.ndarray:
        x = self.start + (self.end - self.start) * _TABLE
        return np.interp(s, self(x), x)
