"""One condition's marched networks and parameters: evaluated anywhere, and stored as plain arrays."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from pinnbeds.bed.model import Bed, Points
from pinnbeds.bed.transient.solution import phase, within
from pinnbeds.io.arrays import prefixed, under
from pinnbeds.training.marching.march import Slabs


@dataclass(frozen=True)
class Marched:
    bed: Bed
    slabs: Slabs
    parameters: dict[str, float]

    def at(self, points: Points, *kinds: str) -> dict[str, np.ndarray]:
        """Temperatures, at points that have a time ``t``."""
        at = within(self.bed, points)
        return {kind: self.slabs.at(at, phase(self.bed, self.parameters, kind)) for kind in kinds}

    def arrays(self) -> dict[str, np.ndarray]:
        return prefixed("slabs", self.slabs.arrays()) | prefixed("parameters", self.parameters)

    @classmethod
    def restore(cls, bed: Bed, arrays: Mapping[str, np.ndarray]) -> "Marched":
        parameters = {name: float(value) for name, value in under("parameters", arrays).items()}
        return cls(bed, Slabs.restore(under("slabs", arrays)), parameters)
