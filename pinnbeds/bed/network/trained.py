"""One condition's trained network and parameters: evaluated anywhere, and stored as plain arrays."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from pinnbeds.bed.model import Bed
from pinnbeds.bed.network.fields import inside, observable
from pinnbeds.bed.network.layout import Layout
from pinnbeds.io.arrays import prefixed, under
from pinnbeds.physics import jet
from pinnbeds.physics.jet import Jet
from pinnbeds.training.network import Features, Network

_CHUNK = 20_000


@dataclass(frozen=True)
class Trained:
    layout: Layout
    network: Network
    weights: np.ndarray
    parameters: dict[str, float]

    def jets(self, x: np.ndarray, y: np.ndarray) -> tuple[Jet, dict[str, Jet]]:
        """The coordinate ``x`` and the fields, at points in the bed."""
        x, y = inside(self.layout.bed, x, y)
        raw = Features(self.network, {"x": x, "y": y}).outputs(self.weights)
        across, along = jet.coordinates(x=x, y=y).values()
        return across, self.layout.transform(across, along, raw, self.parameters)

    def at(self, x: np.ndarray, y: np.ndarray, *kinds: str) -> dict[str, np.ndarray]:
        found = {kind: np.empty(len(x)) for kind in kinds}
        for start in range(0, len(x), _CHUNK):
            part = slice(start, start + _CHUNK)
            jets = self.jets(x[part], y[part])
            for kind in kinds:
                found[kind][part] = observable(kind, self.layout.bed, *jets, self.parameters).value
        return found

    def arrays(self) -> dict[str, np.ndarray]:
        layout = self.layout
        arrays = prefixed("hidden", self.network.hidden()) | prefixed("parameters", self.parameters)
        arrays |= prefixed("estimate", layout.estimate)
        return arrays | {
            "weights": self.weights,
            "layout": np.array([layout.temperature_scale, layout.resolution]),
        }

    @classmethod
    def restore(cls, bed: Bed, arrays: Mapping[str, np.ndarray]) -> "Trained":
        parameters, estimate = (
            {name: float(value) for name, value in under(group, arrays).items()}
            for group in ("parameters", "estimate")
        )
        layout = Layout(bed, estimate, *map(float, arrays["layout"]))
        network = layout.network(np.random.default_rng(0)).with_hidden(under("hidden", arrays))
        return cls(layout, network, arrays["weights"], parameters)
